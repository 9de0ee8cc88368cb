"""The dreaming librarian: `from librarian import Library`."""

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import Any

    from librarian.library import Library

__all__ = ["Library"]
__version__ = "0.1.0"


def __getattr__(name: str) -> "Any":
    """The API brings SQLAlchemy with it, which `librarian --help` should not wait for."""
    if name == "Library":
        from librarian.library import Library

        return Library
    raise AttributeError(f"module 'librarian' has no attribute '{name}'")
