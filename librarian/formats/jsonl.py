"""JSON Lines: one object a line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import TextIO

from librarian.domain.errors import BadInput
from librarian.formats.charset import MAX_RECORD_CHARS, TOO_LONG, split_lines
from librarian.formats.json_values import parse_json, rows_in
from librarian.formats.rows import Problem, Row


def read(chunks: Iterable[str]) -> Iterator[Row | Problem]:
    for number, line in enumerate(split_lines(chunks), 1):
        if len(line) > MAX_RECORD_CHARS:
            yield Problem(number, TOO_LONG)
            continue
        # Files joined with `cat` keep their byte-order marks, and DOS tools end a file with Ctrl-Z.
        text = line.strip().strip("\ufeff\x1a").removesuffix(",")
        if text and not text.startswith(("#", "//", "```")):
            try:
                yield from rows_in(parse_json(text), number)
            except BadInput as error:
                yield Problem(number, error.message)


def write(rows: Iterable[Mapping[str, object]], stream: TextIO) -> None:
    for row in rows:
        stream.write(json_line(row) + "\n")


def json_line(row: Mapping[str, object]) -> str:
    """Readable in every script, with nothing left raw that a terminal obeys or a reader splits lines at."""
    return json.dumps(row, ensure_ascii=False).translate(_ESCAPES)


_ESCAPES = {
    code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
}
