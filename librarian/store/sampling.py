"""A sample of the active memories, for figures that must not cost a read of the whole store."""

from random import Random

from sqlalchemy import select

from librarian.domain.memory import Memory, MemoryFilter
from librarian.store.memories import MemoryReader
from librarian.store.memory_queries import conditions
from librarian.store.tables import memories


def sample(reader: MemoryReader, where: MemoryFilter, most: int) -> tuple[list[Memory], int]:
    """At most so many of the memories that match, and the number that do."""
    query = select(memories.c.id).where(*conditions(where)).order_by(memories.c.id)
    numbers = reader.connection.scalars(query).all()
    # Not every nth, which would be of one kind wherever kinds take turns. The seed keeps a chart still.
    chosen = Random(0).sample(numbers, min(most, len(numbers)))
    return list(reader.by_number(chosen).values()), len(numbers)
