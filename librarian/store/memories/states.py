"""A memory's state: the part of it that revisions keep, the audit log covers, and a rollback restores.

Released databases hold digests of this form. A field added later must be left out while it has its default.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from librarian.domain.ids import optional_id, optional_number
from librarian.domain.memory import Memory, MemoryType, State
from librarian.domain.times import iso

TIMES = ("created_at", "valid_from", "deprecated_at", "expires_at")
_ADDED_LATER = ("expires_at",)  # in a stored form only when set
_PLAIN = ("text", "scope", "type", "state", "tags", "pinned", "confidence", "heading", "key", "merged")
COLUMNS = (*_PLAIN, *TIMES, "superseded_by")


def columns_of(memory: Memory) -> dict[str, Any]:
    """The state as values for the `memories` table."""
    values = {name: getattr(memory, name) for name in COLUMNS}
    return values | {
        "tags": list(memory.tags),
        "confidence": memory.confidence + 0.0,  # not -0.0, which SQLite would give back as 0.0
        "superseded_by": optional_number(memory.superseded_by, "m"),
    }


def stored_form(columns: Mapping[Any, Any]) -> dict[str, Any]:
    """The state as the JSON that a revision holds."""
    names = (name for name in COLUMNS if name not in _ADDED_LATER or columns[name] is not None)
    return {name: iso(value) if isinstance(value := columns[name], datetime) else value for name in names}


def stored_columns(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `stored_form`."""
    values = {name: stored.get(name) for name in COLUMNS}
    return values | {name: datetime.fromisoformat(stored[name]) for name in TIMES if values[name]}


def with_state(memory: Memory, stored: Mapping[str, Any]) -> Memory:
    """The memory as a revision had it."""
    values = stored_columns(stored)
    values |= {
        "type": MemoryType(stored["type"]),
        "state": State(stored["state"]),
        "tags": tuple(stored["tags"]),
        "superseded_by": optional_id("m", stored["superseded_by"]),
    }
    return replace(memory, **values)


def keyed_digest(stored: Any, salt: bytes) -> str:
    return hashlib.blake2b(json.dumps(stored, sort_keys=True).encode(), key=salt, digest_size=16).hexdigest()
