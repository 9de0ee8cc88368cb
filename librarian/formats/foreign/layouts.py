"""How other memory tools lay out their SQLite tables, and what their columns mean here."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_scope
from librarian.domain.memory import MemoryType
from librarian.formats.dates import times_of_rewritten
from librarian.formats.rows import type_if_known
from librarian.formats.spellings import parse_list

Columns = Mapping[str, Any]  # a column that this version of the tool lacks reads as None

_TYPES = {
    "procedural": MemoryType.PROCEDURE,
    "pattern": MemoryType.PROCEDURE,
    "learning": MemoryType.LESSON,
    "todo": MemoryType.TASK,
}


class Entry(NamedTuple):
    key: object  # what the tool's own chains call this row
    fields: dict[str, object]
    retired: bool = False
    successor: object = None


class Layout(NamedTuple):
    tool: str
    table: str
    marks: set[str]  # columns that tell it from other tools' tables of the same name
    entry: Callable[[Columns], Entry]
    joins: Mapping[str, str] = {}  # by table: a selection from it, whose `owner` is a rowid of this one


def _leptin(row: Columns) -> Entry:
    fields = {
        "id": row["id"],
        "text": row["content"],
        "type": _type(row["mtype"]),
        "tags": [row["subject"]],
        "created_at": row["created_at"],
        "last_used_at": row["last_accessed_at"] if row["access_count"] else None,
        "use_count": row["access_count"],
    }
    return Entry(row["id"], fields, row["status"] != "active", row["superseded_by"])


def _lethe(row: Columns) -> Entry:
    meta = _object(row["meta"])
    fields = {
        "id": row["rowid"],
        "text": row["text"],
        "type": _type(meta.get("type")),
        "tags": meta.get("tags"),
        "pinned": row["depth"] == math.inf,
        "created_at": row["created_at"],
        "last_used_at": row["last_access"] if row["access_count"] else None,
        "use_count": row["access_count"],
    }
    hidden = row["depth"] == 0
    return Entry(row["rowid"], fields, hidden, row["successor"] if hidden else None)


def _limen_reflection(row: Columns) -> Entry:
    tags = _tags(row["tags"])
    fields = {
        "id": row["id"],
        "text": row["content"],
        "type": _type(row["type"], *tags),
        "tags": [row["category"], *tags],
        "pinned": row["pinned"],
        "created_at": row["timestamp"],
    }
    return Entry(row["id"], fields, bool(row["deprecated"]), row["superseded_by"])


def _limen_fact(row: Columns) -> Entry:
    fields = {
        "id": row["id"],
        "text": f"{row['key']}: {row['value']}",
        "type": _type(row["category"]),
        "tags": [row["category"]],
        "created_at": row["first_observed"],
        **times_of_rewritten(row["first_observed"], row["last_verified"]),
    }
    return Entry(row["id"], fields, bool(row["deprecated"]))


def _mcp_memory_service(row: Columns) -> Entry:
    tags, metadata = _tags(row["tags"]), _object(row["metadata"])
    fields = {
        "id": row["id"],
        "text": row["content"],
        "type": _type(row["memory_type"], *tags),
        "tags": tags,
        "confidence": row["confidence"],
        "created_at": row["created_at"] or row["created_at_iso"],
        "last_used_at": row["last_accessed"] or metadata.get("last_accessed_at") or None,
        "use_count": metadata.get("access_count"),
    }
    return Entry(row["content_hash"], fields, bool(row["deleted_at"]), row["superseded_by"])


def _kopeng(row: Columns) -> Entry:
    # KOPENG's own nights leave all three alone. Its `updated_at` also moves with a new vector, so is no date.
    pinned = (
        bool(row["is_locked"]) or row["confidence"] == 1 or _object(row["metadata"]).get("pinned") is True
    )
    fields = {
        "id": row["id"],
        "text": row["content"],
        "type": _type(row["type"]),
        "scope": _scope(row["scope"]),
        "tags": row["tag_list"],
        "pinned": pinned,
        "confidence": row["confidence"],
        "created_at": row["created_at"],
        "last_used_at": row["last_seen"],
        "valid_from": row["valid_from"],
        "deprecated_at": row["deprecated_at"],
    }
    return Entry(row["id"], fields, bool(row["is_archived"] or row["deprecated_at"]))


def _type(*names: object) -> MemoryType | None:
    """The first of the tool's words that names a type."""
    return next(filter(None, (type_if_known(name) or _TYPES.get(str(name).lower()) for name in names)), None)


def _scope(scope: object) -> object:
    """A bare name is a project's: as `global` it would mix with every other."""
    try:
        return scope and check_scope(str(scope))
    except BadInput:
        return f"project:{scope}"


def _tags(cell: object) -> list[str]:
    try:
        return parse_list(cell, "tags")
    except BadInput:
        return []


def _object(cell: Any) -> dict[str, object]:
    try:
        value = json.loads(cell)
    except (TypeError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


_LETHE_SUCCESSOR = "max(new_id) AS successor, old_id AS owner FROM supersession GROUP BY old_id"
_KOPENG_TAGS = "json_group_array(tag) AS tag_list, memory_id AS owner FROM memory_tags GROUP BY memory_id"

LAYOUTS = (
    Layout("Leptin", "memories", {"content", "status", "last_accessed_at"}, _leptin),
    Layout("Lethe", "memory", {"text", "depth"}, _lethe, {"supersession": _LETHE_SUCCESSOR}),
    Layout("Limen-memory", "memory_reflections", {"content", "deprecated"}, _limen_reflection),
    Layout("Limen-memory", "user_facts", {"category", "key", "value"}, _limen_fact),
    Layout("KOPENG", "memories", {"content", "scope", "is_archived"}, _kopeng, {"memory_tags": _KOPENG_TAGS}),
    Layout("mcp-memory-service", "memories", {"content_hash", "memory_type"}, _mcp_memory_service),
)
