"""The optional parts of the install."""

from importlib.util import find_spec

from librarian.domain.errors import Refused

_MODULES = {"cluster": "distributed", "postgres": "psycopg", "server": "fastapi"}


def require(extra: str, purpose: str) -> None:
    if find_spec(_MODULES[extra]) is None:
        raise Refused(
            f"{purpose} needs the `{extra}` extra, which is not installed",
            hint=f"in a clone of the project: pip install '.[{extra}]'",
        )
