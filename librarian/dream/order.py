"""An order for memories that the order of import cannot affect."""

from datetime import datetime

from librarian.domain.memory import Memory
from librarian.domain.times import EARLIEST


def said_order(memory: Memory) -> tuple[datetime, str, str, str, str, tuple[str, ...], int, str]:
    """Earliest said first, then by content. The id only separates records that nothing else does."""
    return (
        memory.created_at or EARLIEST,
        memory.text,
        memory.scope,
        memory.heading or "",
        memory.external_id or "",
        memory.tags,
        len(memory.id),
        memory.id,
    )


def is_undated(memory: Memory) -> bool:
    """Whether it is a line that was in its file already when that was first tracked."""
    return bool(memory.tracking and memory.tracking.is_undated)


def said_at(memory: Memory) -> datetime | None:
    return None if is_undated(memory) else memory.created_at


def said_by(memory: Memory) -> datetime | None:
    """When it was said or, for an undated line, the latest that this can have been."""
    return memory.recorded_at if is_undated(memory) else memory.created_at


def is_later(memory: Memory, other: Memory) -> bool:
    """Whether it is known to have been said after the other."""
    said, before = said_at(memory), said_by(other)
    return bool(said and before and said > before)
