"""A flaw as the JSON that the store holds. The hooks read it too, so this needs no SQLAlchemy."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any

from librarian.domain.flaws import Addition, Flaw, Move, Span
from librarian.domain.times import iso


def to_stored(flaw: Flaw) -> dict[str, Any]:
    return asdict(flaw) | {"changed_at": flaw.changed_at and iso(flaw.changed_at)}


def from_stored(stored: Mapping[str, Any]) -> Flaw:
    parsed = {
        "spans": tuple(Span(**span) for span in stored["spans"]),
        "changed_at": stored["changed_at"] and datetime.fromisoformat(stored["changed_at"]),
        "addition": stored["addition"] and Addition(**stored["addition"]),
        "move": stored.get("move") and Move(**stored["move"]),
    }
    return Flaw(**{**stored, **parsed})
