"""One file, read as a stream of records."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from librarian.domain.errors import BadInput
from librarian.domain.memory import Record, Skipped
from librarian.formats import csv_table, json_document
from librarian.formats.charset import MAX_RECORD_CHARS, TOO_LONG, decode, split_lines
from librarian.formats.folders import why_unreadable
from librarian.formats.foreign import databases
from librarian.formats.json_values import read_jsonl
from librarian.formats.markdown import records
from librarian.formats.rows import Problem, Row, to_records
from librarian.formats.which_format import SUFFIXES, sniff
from librarian.limits import MAX_IMPORT_BYTES
from librarian.text.strings import one_line

READ_FORMATS = ("jsonl", "json", "csv", "markdown", "text")

_BLOCK_BYTES = 256 * 1024
_TOO_BIG = f"it is larger than {MAX_IMPORT_BYTES // 1024**3} GB, the limit for an import; split it"


def _read_plain_lines(chunks: Iterable[str]) -> Iterator[Row | Problem]:
    for number, line in enumerate(split_lines(chunks), 1):
        if len(line) > MAX_RECORD_CHARS:
            yield Problem(number, TOO_LONG)
        elif line.strip():
            yield Row(number, {"text": line})


_READERS = {"jsonl": read_jsonl, "json": json_document.read, "csv": csv_table.read, "text": _read_plain_lines}


def read_records(path: Path, format: str | None = None) -> Iterator[Record | Skipped]:
    """The file's records in order, with a `Skipped` in place of whatever cannot be read."""
    if format is not None:
        asked = format.strip().lower()
        asked = SUFFIXES.get(f".{asked}", asked)
        if asked not in READ_FORMATS:
            raise BadInput(f"the format '{one_line(format, 40)}' is not one of {', '.join(READ_FORMATS)}")
        format = asked
    return to_records(_rows(path, format), str(path))


def _rows(path: Path, format: str | None) -> Iterator[Row | Problem]:
    try:
        with path.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size > MAX_IMPORT_BYTES:
                raise BadInput(_TOO_BIG)
            blocks = _blocks(stream)
            first = next(blocks, b"")
            if first.startswith(databases.SQLITE_MAGIC):
                yield from databases.read(path)
                return
            chunks = decode(chain([first], blocks))
            if not (head := next(chunks, "")):
                return
            format = sniff(head, path.suffix, format)
            chunks = chain([head], chunks)
            yield from records.read(chunks, path.name) if format == "markdown" else _READERS[format](chunks)
    except OSError as error:
        yield Problem(None, why_unreadable(error))
    except (BadInput, _PastLimit) as error:
        yield Problem(None, str(error))


class _PastLimit(Exception):
    """Not a `BadInput`, which a format would take for a fault in one record."""


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    """A pipe has no size to ask for, so the bytes are counted too."""
    size = 0
    while block := stream.read(_BLOCK_BYTES):
        if (size := size + len(block)) > MAX_IMPORT_BYTES:
            raise _PastLimit(_TOO_BIG)
        yield block
