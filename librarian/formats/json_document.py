"""A JSON document, read one item at a time so that a huge list needs little memory."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import ijson

from librarian.domain.errors import BadInput
from librarian.formats.charset import MAX_RECORD_CHARS, TOO_LONG
from librarian.formats.json_values import TOO_DEEP, WRAPPER_KEYS, rows_in
from librarian.formats.rows import TEXT_KEYS, Problem, Row, field_key
from librarian.limits import MAX_NESTING

Event = tuple[str, Any]
"""One of ijson's, such as `("start_map", None)` or `("string", "Use pnpm")`."""

_PARSER = ijson.get_backend("python")  # the C parser silently turns half of an emoji into "?"
_LONGEST_STRING = 4 * MAX_RECORD_CHARS  # the parser holds a string whole, so a longer one ends the reading
_STOPPED = "nothing from here on was read"
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"?'
_COMMENT = r"(?<![^\r\n,\[\]{}])[ \t]*+(?://|#|```)[^\r\n]*"  # or a code fence
_LAST_COMMA = rf",(?=(?:{_COMMENT}|\s)*[\]}}])"
# What people and Python add to JSON. A string is matched too, so that nothing is found inside one.
_ADDED = re.compile(rf"({_STRING})|NaN|-?Infinity|{_COMMENT}|{_LAST_COMMA}|[\ufeff\x1a]")
_IN_JSON = {"NaN": "null", "Infinity": '"Infinity"', "-Infinity": '"-Infinity"'}  # to pandas, NaN is missing
_COMMAS = re.compile(rf"{_STRING}|{_COMMENT}|(,)")


def read(chunks: Iterable[str]) -> Iterator[Row | Problem]:
    document = _Document(chunks)
    try:
        yield from document.rows()
    except ijson.IncompleteJSONError:
        if document.size and not document.too_long:
            yield Problem(document.line, "the file ends before its JSON does, so it may have been cut short")
    except (ijson.JSONError, ValueError) as error:
        cause = re.sub(r" at \d+$| at: line .*|: line .*", "", str(error))[:80]  # less ijson's own place
        yield Problem(document.line, f"it is not valid JSON: {cause}; {_STOPPED}")
    except BadInput as error:
        yield Problem(document.line, f"{error.message}; {_STOPPED}")
    if document.too_long:
        yield Problem(document.line, f"{TOO_LONG}; {_STOPPED}")


class _Document:
    """Finds the records among the parser's events. The parser gets a line at a time, so `line` is theirs."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self.line = 1
        self.size = 0  # of the events so far, roughly in characters
        self.too_long = False  # the text was ended early, at a string past the limit
        self._events = self._parse(chunks)

    def rows(self) -> Iterator[Row | Problem]:
        for kind, _ in self._events:
            if kind not in ("start_array", "start_map"):
                raise BadInput("it is not valid JSON: a list or an object should start here")
            yield from self._list() if kind == "start_array" else self._object(depth=1)

    def _list(self) -> Iterator[Row | Problem]:
        while True:
            start, event = self.size, next(self._events)
            if event[0] == "end_array":
                return
            line = self.line
            item, fault = self._value(event, start)
            yield from [Problem(line, fault)] if fault else rows_in(item, line, listed=True)

    def _object(self, depth: int) -> Iterator[Row | Problem]:
        """A wrapper, whose lists are streamed, or else a single record."""
        if depth > MAX_NESTING:
            raise BadInput(TOO_DEEP)
        line, start, members, fault = self.line, self.size, {}, None
        is_record = is_wrapper = False
        while (name := next(self._events)[1]) is not None:
            event = next(self._events)
            is_record |= field_key(name) in TEXT_KEYS
            if field_key(name) in WRAPPER_KEYS and not is_record and event[0] in _DEPTH_CHANGE:
                is_wrapper = True
                yield from self._list() if event[0] == "start_array" else self._object(depth + 1)
            else:
                value, its_fault = self._value(event, start, depth=1)
                if not (fault := fault or its_fault):
                    members[name] = value
        if is_record or not is_wrapper:
            yield from [Problem(line, fault)] if fault else rows_in(members, line)

    def _value(self, event: Event, start: int, depth: int = 0) -> tuple[object, str | None]:
        """The value that this event opens, or else the limit broken by its record, which began at `start`."""
        builder, outside, fault = ijson.ObjectBuilder(), depth, None
        while True:
            kind, value = event
            depth += _DEPTH_CHANGE.get(kind, 0)
            if depth > MAX_RECORD_CHARS:  # the parser remembers each level, even of a value that is skipped
                raise BadInput(TOO_DEEP)
            if depth > MAX_NESTING or self.size - start > MAX_RECORD_CHARS:
                fault = fault or (TOO_DEEP if depth > MAX_NESTING else TOO_LONG)
            if not fault:
                builder.event(kind, value)
            if depth == outside:
                return builder.value, fault
            event = next(self._events)

    def _parse(self, chunks: Iterable[str]) -> Iterator[Event]:
        source = ijson.from_iter(self._lines(chunks))
        for kind, value in _PARSER.basic_parse(source, multiple_values=True):
            self.size += 1 + (len(value) if isinstance(value, str) else 0)
            yield kind, float(value) if isinstance(value, Decimal) else value  # `use_float` refuses 1e999

    def _lines(self, chunks: Iterable[str]) -> Iterator[bytes]:
        for block in self._blocks(chunks):
            data = _ADDED.sub(_as_json, block).encode(errors="backslashreplace")
            for line in data.splitlines(keepends=True):
                yield line
                self.line += line.endswith((b"\r", b"\n"))

    def _blocks(self, chunks: Iterable[str]) -> Iterator[str]:
        """The same text, cut before commas so that no block ends inside a string, comment, NaN or CRLF."""
        held = ""
        for chunk in chunks:
            held += chunk
            cut = max((found.start() for found in _COMMAS.finditer(held) if found[1]), default=0)
            if len(held) - cut > _LONGEST_STRING:
                self.too_long = True  # raising here would leave the parser open, to complain when collected
                break
            yield held[:cut]
            held = held[cut:]
        yield held


def _as_json(found: re.Match[str]) -> str:
    return found[1].replace("\t", r"\t") if found[1] else _IN_JSON.get(found[0], "")
