"""An even sample of the active memories, for figures that must not cost a read of the whole store."""

from sqlalchemy import select

from librarian.domain.memory import Memory, MemoryFilter
from librarian.store.memories import MemoryReader
from librarian.store.memory_queries import conditions
from librarian.store.tables import memories


def sample(reader: MemoryReader, where: MemoryFilter, most: int) -> tuple[list[Memory], int]:
    """At most so many of the memories that match, and the number that do."""
    numbers = reader.connection.scalars(
        select(memories.c.id).where(*conditions(where)).order_by(memories.c.id)
    ).all()
    size = min(most, len(numbers))
    return list(reader.by_number(numbers[at * len(numbers) // size] for at in range(size)).values()), len(
        numbers
    )
