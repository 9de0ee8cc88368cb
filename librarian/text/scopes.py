"""How a project's folder becomes a scope."""

from collections.abc import Iterable
from pathlib import PurePath

from librarian.limits import MAX_NAME_CHARS
from librarian.text.strings import digest


def free_scope(identity: str, taken: Iterable[str]) -> str:
    """The folder's name, with as much of its path as tells it from a namesake whose scope is `taken`."""
    parts = [part.strip() for part in PurePath(identity.removesuffix(".git")).parts[1:]]
    names = [*("/".join(parts[-depth:]) for depth in range(1, len(parts) + 1)), digest(identity)]
    scopes, taken = (f"project:{name}" for name in names if name), set(taken)
    return next(scope for scope in scopes if scope not in taken and len(scope) <= MAX_NAME_CHARS)
