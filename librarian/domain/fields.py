"""The rules for a memory's fields, whichever way the memory arrives."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

from librarian.domain.errors import BadInput
from librarian.domain.memory import GLOBAL, MemoryType, Record
from librarian.domain.times import as_utc
from librarian.limits import MAX_MEMORY_BYTES, MAX_NAME_CHARS, MAX_TAGS, MAX_USE_COUNT
from librarian.text.strings import one_line

_TYPE_ALIASES = {"user": MemoryType.PREFERENCE, "feedback": MemoryType.PREFERENCE, "project": MemoryType.FACT}
_TIMES = [f.name for f in fields(Record) if f.type == datetime | None and f.name != "first_created_at"]
_SCOPE = re.compile(r"(project|client)\s*:\s*(\S.*)", re.IGNORECASE)


def check_storable(value: str, what: str) -> str:
    """Refuse what no database can hold as text."""
    if "\x00" in value:
        raise BadInput(f"{what} holds a NUL character")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise BadInput(f"{what} is not valid Unicode") from None
    return value


def check_text(text: str) -> str:
    text = check_storable(text.strip(), "the text")
    if not text:
        raise BadInput("the text is empty")
    if (size := len(text.encode())) > MAX_MEMORY_BYTES:
        raise BadInput(f"the text is {size:,} bytes; the limit for a memory is {MAX_MEMORY_BYTES // 1024} KB")
    return text


def check_name(name: str, what: str, limit: int = MAX_NAME_CHARS) -> str:
    name = check_storable(name.strip(), what)
    if len(name) > limit:
        raise BadInput(f"{what} is longer than {limit:,} characters")
    return name


def check_key(key: str) -> str | None:
    """`Time zone` and `time_zone` are one key."""
    key = unicodedata.normalize("NFC", check_name(key, "the key")).lower()
    return re.sub(r"[\s_-]+", "-", key) or None


def check_scope(scope: str) -> str:
    scope = unicodedata.normalize("NFC", check_name(scope, "the scope"))
    if scope.lower() == GLOBAL:
        return GLOBAL
    if match := _SCOPE.fullmatch(scope):
        return f"{match[1].lower()}:{match[2]}"
    raise BadInput(f"the scope '{one_line(scope, 40)}' is not global, project:<name> or client:<name>")


def check_type(name: str) -> MemoryType:
    key = name.strip().lower()
    try:
        return _TYPE_ALIASES.get(key) or MemoryType(key)
    except ValueError:
        known = ", ".join(sorted(MemoryType))
        raise BadInput(f"the type '{one_line(name, 40)}' is not one of {known}") from None


def check_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """The tags in their given order, without blanks or repeats."""
    kept = tuple(dict.fromkeys(filter(None, (check_name(tag, "a tag") for tag in tags))))
    if len(kept) > MAX_TAGS:
        raise BadInput(f"there are {len(kept)} tags; the limit is {MAX_TAGS}")
    return kept


def check_record(record: Record) -> Record:
    """A record that a program made, held to the rules that a file's records meet."""
    if not 0 <= record.confidence <= 1:
        raise BadInput(f"the confidence {record.confidence} is not between 0 and 1")
    if not 0 <= record.use_count <= MAX_USE_COUNT:
        raise BadInput(f"the use count {record.use_count} is not between 0 and {MAX_USE_COUNT:,}")
    times: dict[str, Any] = {
        name: as_utc(moment) for name in _TIMES if (moment := getattr(record, name)) is not None
    }
    return replace(
        record,
        text=check_text(record.text),
        scope=check_scope(record.scope or GLOBAL),
        type=check_type(record.type),
        tags=check_tags(record.tags),
        external_id=record.external_id and check_name(record.external_id, "the id"),
        key=record.key and check_key(record.key),
        heading=record.heading and check_storable(record.heading, "the heading"),
        **times,
    )
