"""A memory's state, which is its `Stored` fields: as columns, as a revision's JSON, and as a digest.

The hooks read through this too, so it needs no SQLAlchemy.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from datetime import UTC, datetime
from enum import EnumType
from typing import Any, get_args

from librarian.domain.ids import optional_number
from librarian.domain.memory import Memory, Stored
from librarian.domain.times import iso

# By name, each field's type and its mark.
_FIELDS = {
    f.name: args for f in fields(Memory) if (args := get_args(f.type)) and isinstance(args[-1], Stored)
}
COLUMNS = tuple(_FIELDS)
TIMES = tuple(name for name, (kind, _) in _FIELDS.items() if kind == datetime | None)
LISTS = tuple(name for name, (kind, _) in _FIELDS.items() if kind == tuple[str, ...])


def instant(stored: str | datetime) -> datetime:
    """SQLite holds UTC as text with no offset."""
    if isinstance(stored, datetime):
        return stored.astimezone(UTC)
    return datetime.fromisoformat(stored if stored.endswith(("Z", "+00")) else stored + "Z")


def _strings(stored: str | list[str]) -> tuple[str, ...]:
    return tuple(json.loads(stored) if isinstance(stored, str) else stored)


def _decoder(kind: Any) -> Callable[[Any], Any] | None:
    if isinstance(kind, EnumType):
        return kind
    return {bool: bool, datetime | None: instant, tuple[str, ...]: _strings}.get(kind)


_DECODERS = [(name, decode) for name, (kind, _) in _FIELDS.items() if (decode := _decoder(kind))]
_DECODERS.append(("superseded_by", "m{}".format))


def decoded(values: dict[str, Any]) -> dict[str, Any]:
    """Turns the state among these values, from a driver or a revision, into a memory's fields, in place."""
    for name, decode in _DECODERS:
        if (value := values.get(name)) is not None:
            values[name] = decode(value)
    return values


def columns_of(memory: Memory) -> dict[str, Any]:
    """The state as values for the `memories` table."""
    values = {name: getattr(memory, name) for name in COLUMNS}
    values |= {name: list(values[name]) for name in LISTS}
    values["confidence"] += 0.0  # not -0.0, which SQLite would give back as 0.0
    values["superseded_by"] = optional_number(memory.superseded_by, "m")
    return values


_BLANK = columns_of(Memory(id="", text=""))
_LATER_DEFAULTS = {name: _BLANK[name] for name, (_, mark) in _FIELDS.items() if mark.version > 1}


def stored_form(columns: Mapping[Any, Any]) -> dict[str, Any]:
    """The state as the JSON that a revision holds, and that the audit log has a digest of."""
    names = (n for n in COLUMNS if n not in _LATER_DEFAULTS or columns[n] != _LATER_DEFAULTS[n])
    return {name: iso(value) if isinstance(value := columns[name], datetime) else value for name in names}


def stored_columns(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `stored_form`."""
    values = {name: stored.get(name, _LATER_DEFAULTS.get(name)) for name in COLUMNS}
    return values | {name: instant(values[name]) for name in TIMES if values[name]}


def with_state(memory: Memory, stored: Mapping[str, Any]) -> Memory:
    """The memory as a revision had it."""
    return replace(memory, **decoded(stored_columns(stored)))


def keyed_digest(stored: Any, salt: bytes) -> str:
    return hashlib.blake2b(json.dumps(stored, sort_keys=True).encode(), key=salt, digest_size=16).hexdigest()
