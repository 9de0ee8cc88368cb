"""A JSON document, read one item at a time so that a huge list needs little memory.

This only finds where each item starts and ends; the standard library parses it. So one broken item
loses nothing else, which a streaming parser, stopping at its first error, could not offer.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TextIO

from librarian.domain.errors import BadInput
from librarian.formats.charset import MAX_RECORD_CHARS, TOO_LONG
from librarian.formats.json_values import TOO_DEEP, WRAPPER_KEYS, parse_json, rows_in
from librarian.formats.jsonl import json_line
from librarian.formats.rows import TEXT_KEYS, Problem, Row, field_key
from librarian.limits import MAX_NESTING

_GAP = re.compile(r"[\s,\ufeff\x1a]*+")
_COLON = re.compile(r"[\s:]*+")
_REST_OF_LINE = re.compile(r"[^\r\n]*+")
_BARE_WORD = re.compile(r'[^,\[\]{}"\r\n]*+')
_INSIDE_STRING = re.compile(r'[^"\\\r\n]*+')
_UP_TO_BRACKET = re.compile(r'(?:[^"\[\]{}]++|"(?:[^"\\\r\n]++|\\.)*+")*+')
_CUT_SHORT = "the file ends before its JSON does, so it may have been cut short"


class _Cursor:
    """A place in a stream of text, which keeps what it passes, up to the limit for a record."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = iter(chunks)
        self._buffer = ""
        self._at = 0
        self._kept: list[str] = []
        self._size = 0
        self._after_return = False
        self.line = 1

    def peek(self) -> str:
        """The next character, or nothing at the end."""
        if self._at == len(self._buffer):
            self._buffer, self._at = next(self._chunks, ""), 0
        return self._buffer[self._at : self._at + 1]

    def step(self) -> None:
        if self.peek():
            self._advance(self._at + 1)

    def run(self, pattern: re.Pattern[str]) -> None:
        while self.peek() and (match := pattern.match(self._buffer, self._at)) and match.end() > self._at:
            self._advance(match.end())

    def next_token(self) -> str:
        """Pass white space, commas, comment lines and code fences."""
        self.run(_GAP)
        while self.peek() in ("/", "#", "`"):
            self.run(_REST_OF_LINE)
            self.run(_GAP)
        return self.peek()

    def value(self) -> str:
        """Pass one value, and give its text."""
        self._kept, self._size = [], 0
        if self.peek() == '"':
            self._string()
        elif self.peek() in ("[", "{"):
            self._brackets()
        else:
            self.step()
            self.run(_BARE_WORD)
        return "".join(self._kept)

    def _string(self) -> None:
        self.step()
        self.run(_INSIDE_STRING)
        while self.peek() == "\\":
            self.step()
            self.step()
            self.run(_INSIDE_STRING)
        self.step()

    def _brackets(self) -> None:
        depth = 0
        while char := self.peek():
            if char == '"':
                self._string()
            else:
                self.step()
                depth += 1 if char in "[{" else -1
                if depth == 0:
                    return
                if depth > MAX_NESTING and self._size > MAX_RECORD_CHARS:
                    raise BadInput(TOO_DEEP)
            self.run(_UP_TO_BRACKET)

    def _advance(self, end: int) -> None:
        piece = self._buffer[self._at : end]
        self._at = end
        self.line += piece.count("\n") + piece.count("\r") - piece.count("\r\n")
        if self._after_return and piece[0] == "\n":  # the second half of a line end that was counted
            self.line -= 1
        self._after_return = piece[-1] == "\r"
        if self._size <= MAX_RECORD_CHARS:
            self._kept.append(piece)
            self._size += len(piece)


def read(chunks: Iterable[str]) -> Iterator[Row | Problem]:
    cursor = _Cursor(chunks)
    try:
        while char := cursor.next_token():
            if char == "[":
                yield from _list(cursor)
            elif char == "{":
                yield from _object(cursor, depth=1)
            else:
                raise BadInput("it is not valid JSON: a list or an object should start here")
    except BadInput as error:
        rest = "; nothing after this line was read" if cursor.peek() else ""
        yield Problem(cursor.line, error.message + rest)


def _list(cursor: _Cursor) -> Iterator[Row | Problem]:
    cursor.step()
    while (char := cursor.next_token()) != "]":
        if not char:
            raise BadInput(_CUT_SHORT)
        line = cursor.line
        text = cursor.value()
        try:
            yield from rows_in(parse_json(text), line, listed=True)
        except BadInput as error:
            span = f" (lines {line} to {cursor.line} were skipped)" if cursor.line > line else ""
            yield Problem(line, error.message + span)
    cursor.step()


def _object(cursor: _Cursor, depth: int) -> Iterator[Row | Problem]:
    """A wrapper, whose lists are streamed, or else a single record."""
    line = cursor.line
    cursor.step()
    members: list[str] = []
    size, is_record, is_wrapper = 0, False, False
    while (char := cursor.next_token()) != "}":
        if char != '"':
            raise BadInput(
                "it is not valid JSON: a name in double quotes should be here" if char else _CUT_SHORT
            )
        name = cursor.value()
        cursor.run(_COLON)
        key = field_key(name)
        is_record |= key in TEXT_KEYS
        if key in WRAPPER_KEYS and not is_record and cursor.peek() in ("[", "{"):
            if depth >= MAX_NESTING:
                raise BadInput(TOO_DEEP)
            is_wrapper = True
            yield from _list(cursor) if cursor.peek() == "[" else _object(cursor, depth + 1)
        else:
            member = f"{name}:{cursor.value()}"
            if (size := size + len(member)) <= MAX_RECORD_CHARS:
                members.append(member)
    cursor.step()
    if is_wrapper and not is_record:
        return
    try:
        if size > MAX_RECORD_CHARS:
            raise BadInput(TOO_LONG)
        yield from rows_in(parse_json("{" + ",".join(members) + "}"), line)
    except BadInput as error:
        yield Problem(line, error.message)


def write(rows: Iterable[Mapping[str, object]], stream: TextIO) -> None:
    stream.write("[")
    for count, row in enumerate(rows):
        stream.write(f"{',' if count else ''}\n  {json_line(row)}")
    stream.write("\n]\n")
