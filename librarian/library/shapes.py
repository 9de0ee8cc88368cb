"""Values as JSON. Scripts rely on these names: add freely, and rename none."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import Any

from librarian.domain.recalled import Hit
from librarian.domain.times import iso

_DIGITS = 4  # of a score, a weight or a strength; more would only be noise
_ROUNDED = frozenset({"score", "weight", "strength", "priority"})


def to_json(value: Any) -> Any:
    """Any value that the API returns, as plain lists and dicts. A field keeps its Python name."""
    if isinstance(value, Enum):
        return value.value
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, datetime):
        return iso(value)
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, Hit):  # a memory, with what the recall adds
        added = {name: getattr(value, name) for name in ("score", "disputed", "disputed_by", "disproved_by")}
        return to_json(value.memory) | to_json(added)
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return {
            key: round(item, _DIGITS) if key in _ROUNDED and isinstance(item, float) else to_json(item)
            for key, item in value.items()
        }
    return [to_json(item) for item in value]
