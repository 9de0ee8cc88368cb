"""What a line's file means for its pairs: who reads it and when, where it applies, and its role."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from librarian.domain.files import Role
from librarian.domain.loads import ANYONE, TEAM, Loading, When
from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link
from librarian.domain.proposal import Action, Operation
from librarian.dream.exact_copies import exact_groups
from librarian.dream.order import is_later
from librarian.dream.procedures import in_procedure

_PARAPHRASE_LENGTH = 0.9  # this near its duplicate's length, either text can stand for the other
_UNKNOWN = Loading()
_AGENTS_FOLDER = re.compile(r"/\.[^/]+/agents/([^/]+)/")


def can_stand_in(survivor: Memory, copy: Memory) -> bool:
    """Whether everyone who loads the copy would still load the survivor, and as early."""
    if copy.tracking is None:
        return not in_procedure(survivor)
    if survivor.tracking is None or not set(survivor.tracking.readers) >= set(copy.tracking.readers):
        return False
    if _of_two_agents(survivor, copy):
        return False
    kept, lost = survivor.tracking.loading, copy.tracking.loading
    if lost.is_procedure:  # it is written to be complete by itself, and so is each of its steps
        return (survivor.source, survivor.heading) == (copy.source, copy.heading)
    # A subagent loads the team's instructions beside its own notes.
    is_shared = TEAM in survivor.tracking.readers and kept.when(ANYONE) is When.START
    if kept.is_procedure or (kept.task != lost.task and (kept.task or not is_shared)):
        return False
    for agent in [load.agent for load in lost.loads] or [ANYONE]:
        needed = lost.when(agent, copy.line)
        if needed is When.NEVER and survivor.source != copy.source:
            needed = When.START  # what this user's settings switch off, a teammate's may not
        if kept.when(agent, survivor.line).rank > needed.rank:
            return False
    return applies_to(survivor) in (None, applies_to(copy))


def _of_two_agents(one: Memory, other: Memory) -> bool:
    """Each member of a team of agents reads its own folder, such as `agents/neo/`, and not the others'."""
    if one.source == other.source:
        return False
    mine, theirs = (_AGENTS_FOLDER.search(memory.source or "") for memory in (one, other))
    return bool(mine and theirs and mine[1] != theirs[1])


def may_merge_into(survivor: Memory, copy: Memory) -> bool:
    """The survivor must also last as long as the copy would. And an index repeats its topics on purpose."""
    if (_role(survivor) is Role.INDEX) != (_role(copy) is Role.INDEX):
        return False
    if is_history(survivor) and not is_history(copy):
        return False
    if is_open_work(survivor) and not (is_open_work(copy) or is_history(copy)):
        return False
    return can_stand_in(survivor, copy)


def is_history(memory: Memory) -> bool:
    return _role(memory) is Role.LOG


def is_open_work(memory: Memory) -> bool:
    return _role(memory) is Role.STATUS


def _role(memory: Memory) -> Role | None:
    return memory.tracking.role if memory.tracking else None


def widest_first(memory: Memory) -> tuple[int, bool, int]:
    """A key that puts each of several copies before those that it can stand in for."""
    loading = _loading(memory)
    readers = len(memory.tracking.readers) if memory.tracking else -1
    return -readers, loading.task is not None, loading.when(ANYONE, memory.line).rank


def hidden_by(operations: Iterable[Operation], members: Mapping[str, Memory]) -> list[Memory]:
    """The lines that these merges would take from someone who loads them."""
    merges = (op for op in operations if op.action is Action.MERGE)
    return [
        members[op.memory] for op in merges if not can_stand_in(members[str(op.into)], members[op.memory])
    ]


def placing(memory: Memory) -> str:
    """Changes whenever the functions here might answer differently about this memory."""
    if memory.tracking is None:
        return ""
    loading = memory.tracking.loading
    times = (load.of_line(memory.line) for load in loading.loads)
    line = memory.tracking
    standing = str((line.role, line.entry and line.entry.title, line.stands_alone, loading.inherited))
    return " ".join(("file", *line.readers, *times, loading.task or "", standing))


def _loading(memory: Memory) -> Loading:
    return memory.tracking.loading if memory.tracking else _UNKNOWN


def applies_to(memory: Memory) -> str | None:
    return memory.tracking.applies_to if memory.tracking else None


def for_each_copy(links: Iterable[Link], memories: Mapping[str, Memory]) -> Iterator[Link]:
    """The links between notes, as they hold for files.

    The judge sees one of several equal notes, but a stale line is stale in each file that has it.
    """
    twins: dict[str, list[Memory]] = defaultdict(list)
    if any(memory.tracking for memory in memories.values()):
        twins |= {memory.id: group for group in exact_groups(memories.values()) for memory in group}
    for link in links:
        losers, winners = (twins[id] or [memories[id]] for id in (link.loser, link.winner))
        if not any(memory.tracking for memory in (*losers, *winners)):
            losers = [memories[link.loser]]
        for loser in losers:
            winner = max(
                winners, key=lambda m: (m.source == loser.source, can_stand_in(m, loser), m.id == link.winner)
            )
            winner = winner if loser.tracking or winner.tracking else memories[link.winner]
            if applies_to(loser) != applies_to(winner):
                continue
            if link.verdict.label is not Label.DUPLICATE or may_merge_into(winner, loser):
                if link.verdict.label is not Label.UPDATE or not is_later(loser, winner):
                    yield Link(loser.id, winner.id, link.verdict)
            elif may_merge_into(loser, winner) and len(loser.text) >= _PARAPHRASE_LENGTH * len(winner.text):
                yield Link(winner.id, loser.id, link.verdict)
