"""Records as files that import back without loss."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import datetime
from typing import TextIO

from librarian.domain.errors import BadInput
from librarian.domain.memory import Record
from librarian.domain.times import iso
from librarian.formats import csv_table
from librarian.formats.rows import EXPORT_KEY
from librarian.text.strings import one_line

WRITE_FORMATS = ("jsonl", "json", "csv")

_RENAMED = {"external_id": "id", "uid": EXPORT_KEY}
_STORED = [field.name for field in fields(Record) if field.name != "first_created_at"]
_COLUMNS = {_RENAMED.get(name, name): name for name in _STORED}
_ESCAPES = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
}


def write_records(records: Iterable[Record], stream: TextIO, format: str, *, escaped: bool = False) -> int:
    """Write the records and count them. Open a file for this with `newline=""`.

    `escaped` keeps control characters out of CSV, for a stream that may reach a terminal. JSON has none.
    """
    count = 0

    def rows() -> Iterator[dict[str, object]]:
        nonlocal count
        for record in records:
            count += 1
            yield _row(record)

    match format.lower():
        case "jsonl":
            stream.writelines(f"{_json_line(row)}\n" for row in rows())
        case "json":
            stream.write("[")
            stream.writelines(f"{',' if at else ''}\n  {_json_line(row)}" for at, row in enumerate(rows()))
            stream.write("\n]\n")
        case "csv":
            csv_table.write(rows(), stream, list(_COLUMNS), escaped=escaped)
        case _:
            raise BadInput(f"the format '{one_line(format, 40)}' is not one of {', '.join(WRITE_FORMATS)}")
    return count


def _row(record: Record) -> dict[str, object]:
    values = ((column, getattr(record, name)) for column, name in _COLUMNS.items())
    return {
        column: iso(value) if isinstance(value, datetime) else value
        for column, value in values
        if value is not None or column == EXPORT_KEY
    }


def _json_line(row: dict[str, object]) -> str:
    """Readable in every script, with nothing left raw that a terminal obeys or a reader splits lines at."""
    return json.dumps(row, ensure_ascii=False).translate(_ESCAPES)
