"""The optional parts of the install."""

from importlib.util import find_spec

from librarian.domain.errors import Refused

_MODULES = {"cluster": "distributed", "fit": "sklearn", "postgres": "psycopg", "server": "fastapi"}
_FULL, _SLIM = "dreaming-librarian", "dreaming-librarian-slim"


def require(extra: str, purpose: str) -> None:
    if find_spec(_MODULES[extra]) is None:
        folder = "./packaging/slim" if distribution() == _SLIM else "."
        raise Refused(
            f"{purpose} needs the `{extra}` extra, which is not installed",
            hint=f"in a clone of the project: pip install '{folder}[{extra}]'",
        )


def has_torch() -> bool:
    """The slim package comes without it."""
    return find_spec("sentence_transformers") is not None


def how_to_get_torch(purpose: str) -> str:
    return (
        f"{purpose} needs torch, which the slim package leaves out. To add it: "
        f"`pip install sentence-transformers`, or `pipx inject {_SLIM} sentence-transformers`, "
        "or `uv tool install` again `--with sentence-transformers`"
    )


def require_torch(purpose: str) -> None:
    if not has_torch():
        raise Refused(how_to_get_torch(purpose))


def distribution() -> str:
    """The name under which this code was installed."""
    from importlib.metadata import distributions

    return _SLIM if any(distributions(name=_SLIM)) else _FULL
