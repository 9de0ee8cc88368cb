"""Plain text: one line a memory."""

from collections.abc import Iterable, Iterator

from librarian.sources.encoding import MAX_RECORD_CHARS, TOO_LONG, split_lines
from librarian.sources.rows import Problem, Row


def read(chunks: Iterable[str]) -> Iterator[Row | Problem]:
    for number, line in enumerate(split_lines(chunks), 1):
        if len(line) > MAX_RECORD_CHARS:
            yield Problem(number, TOO_LONG)
        elif line.strip():
            yield Row(number, {"text": line})
