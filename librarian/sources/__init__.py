"""Files and other tools' stores, read as records; and records, written as files."""

from librarian.sources.folders import find_files
from librarian.sources.reading import READ_FORMATS, read_records
from librarian.sources.writing import WRITE_FORMATS, write_records

__all__ = ["READ_FORMATS", "WRITE_FORMATS", "find_files", "read_records", "write_records"]
