"""JSON values, alone or one a line: each is a record, a wrapper around records, or another tool's entry."""

import json
import re
from collections.abc import Iterable, Iterator

from librarian.domain.errors import BadInput
from librarian.formats.charset import MAX_RECORD_CHARS, TOO_LONG, is_damaged, split_lines
from librarian.formats.foreign.exports import foreign_fields
from librarian.formats.rows import NOT_DECODED, Problem, Row, field_key, has_text
from librarian.formats.spellings import shown
from librarian.limits import MAX_NESTING

WRAPPER_KEYS = frozenset(
    {"memories", "results", "data", "items", "records", "entries", "rows", "facts", "entities", "relations"}
)
TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]')
_DECODER = json.JSONDecoder(strict=False)  # a tab typed into a string can only mean a tab


def read_jsonl(chunks: Iterable[str]) -> Iterator[Row | Problem]:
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


def parse_json(text: str) -> object:
    if len(text) > MAX_RECORD_CHARS:
        raise BadInput(TOO_LONG)
    if is_damaged(text):
        raise BadInput(NOT_DECODED)
    if text.count("[") + text.count("{") > MAX_NESTING:
        depth = 0
        for token in _STRING_OR_BRACKET.finditer(text):
            depth += (token[0] in "[{") - (token[0] in "]}")
            if depth > MAX_NESTING:
                raise BadInput(TOO_DEEP)
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        near = text[error.pos : error.pos + 40]
        place = f"at {shown(near)}" if near.strip() else "at its end"
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise BadInput(f"it is not valid JSON: {cause[0].lower()}{cause[1:]} {place}") from None
    except ValueError:
        raise BadInput("it holds a number with thousands of digits") from None


def rows_in(value: object, line: int, *, listed: bool = False) -> Iterator[Row | Problem]:
    """`listed` says that the value is an item of a list, where a bare string is a memory."""
    if isinstance(value, str) and listed:
        yield Row(line, {"text": value})
    elif not isinstance(value, dict):
        yield Problem(line, f"a record must be a JSON object, and this is {shown(value)}")
    elif (entries := foreign_fields(value)) is not None:
        yield from (Row(line, fields) for fields in entries)
    elif listed or has_text(value) or (items := _wrapped(value)) is None:
        yield Row(line, value)
    else:
        for item in items:
            yield from rows_in(item, line, listed=True)


def _wrapped(value: dict[str, object]) -> list[object] | None:
    """The items of a wrapper: lists under a usual name, or any list that starts with a record."""
    found: list[list[object]] = []
    for name, member in value.items():
        usual = field_key(name) in WRAPPER_KEYS
        if usual and isinstance(member, dict):
            member = [member] if has_text(member) else _wrapped(member)
        if isinstance(member, list) and (usual or (member and _is_record(member[0]))):
            found.append(member)
    return [item for items in found for item in items] if found else None


def _is_record(value: object) -> bool:
    return isinstance(value, dict) and has_text(value)
