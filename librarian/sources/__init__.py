"""Files and other tools' stores, read as records; and records, written as files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from librarian.sources.folders import find_files
    from librarian.sources.reading import READ_FORMATS, read_records
    from librarian.sources.writing import WRITE_FORMATS, write_records

__all__ = ["READ_FORMATS", "WRITE_FORMATS", "find_files", "read_records", "write_records"]

_MODULES = dict(zip(__all__, ("reading", "writing", "folders", "reading", "writing"), strict=True))


def __getattr__(name: str) -> Any:
    """A hook needs two small modules of this package, and cannot wait for every parser."""
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
