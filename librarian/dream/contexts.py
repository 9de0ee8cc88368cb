"""What a line's file means for its pairs: who reads it, and where it applies."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link
from librarian.dream.duplicates import exact_groups

_PARAPHRASE_LENGTH = 0.9  # this near its duplicate's length, either text can stand for the other


def can_stand_in(survivor: Memory, copy: Memory) -> bool:
    """Whether everyone who reads the copy would still read the survivor."""
    if copy.tracking is None:
        return True
    return survivor.tracking is not None and set(survivor.tracking.readers) >= set(copy.tracking.readers)


def applies_to(memory: Memory) -> str | None:
    return memory.tracking.applies_to if memory.tracking else None


def in_context(links: Iterable[Link], memories: Mapping[str, Memory]) -> Iterator[Link]:
    """The judge's links, as they hold for files.

    The judge sees one of several equal texts, but a stale line is stale in each file that has it.
    """
    twins: dict[str, list[Memory]] = defaultdict(list)
    if any(memory.tracking for memory in memories.values()):
        twins |= {memory.id: group for group in exact_groups(memories.values()) for memory in group}
    for link in links:
        losers, winners = (twins[id] or [memories[id]] for id in (link.loser, link.winner))
        for loser in (
            losers if any(memory.tracking for memory in (*losers, *winners)) else [memories[link.loser]]
        ):
            winner = max(
                winners, key=lambda m: (m.source == loser.source, can_stand_in(m, loser), m.id == link.winner)
            )
            winner = winner if loser.tracking or winner.tracking else memories[link.winner]
            if applies_to(loser) != applies_to(winner):
                continue
            if link.verdict.label is not Label.DUPLICATE or can_stand_in(winner, loser):
                if link.verdict.label is not Label.UPDATE or not _is_later(loser, winner):
                    yield Link(loser.id, winner.id, link.verdict)
            elif can_stand_in(loser, winner) and len(loser.text) >= _PARAPHRASE_LENGTH * len(winner.text):
                yield Link(winner.id, loser.id, link.verdict)


def _is_later(memory: Memory, other: Memory) -> bool:
    return bool(memory.created_at and other.created_at and memory.created_at > other.created_at)
