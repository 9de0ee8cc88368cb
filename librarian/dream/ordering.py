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
