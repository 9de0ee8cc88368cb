"""Which memory stays, when an agent or the reasoner has only said what a pair is."""

from collections.abc import Sequence

from librarian.domain.memory import Memory
from librarian.dream.file_rules import can_stand_in, is_history, is_open_work
from librarian.dream.order import said_at, said_order
from librarian.text.terms import words_of

_AS_FULL = 0.9  # with this share of the fullest one's words, a duplicate can stand for it


def latest_of(memories: Sequence[Memory]) -> Memory | None:
    """None if nothing shows which was said last."""
    times = [said_at(memory) for memory in memories]
    last = max(filter(None, times), default=None)
    return memories[times.index(last)] if all(times) and times.count(last) == 1 else None


def fullest_of(memories: Sequence[Memory]) -> Memory | None:
    """None if no duplicate that says it all can take the others' places. Of equals, the latest."""
    sizes = {memory.id: len(words_of(memory.text)) for memory in memories}
    able = [
        memory
        for memory in memories
        if sizes[memory.id] >= _AS_FULL * max(sizes.values())
        and all(takes_place_of(memory, other) for other in memories if other is not memory)
    ]
    return max(able, key=lambda memory: (sizes[memory.id], said_order(memory)), default=None)


def takes_place_of(survivor: Memory, other: Memory) -> bool:
    """Whether all who load `other` would load the survivor. History never stands for a lasting line."""
    lasts = not (is_history(other) or is_open_work(other))
    return can_stand_in(survivor, other) and not (is_history(survivor) and lasts)
