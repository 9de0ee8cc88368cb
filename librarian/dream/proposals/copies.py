"""What becomes of exact copies: a merge that applies itself, or a question."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from librarian.domain.change import ChangeAction, Reason
from librarian.domain.files import label_of
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label
from librarian.domain.plan import Automatic, Snapshot
from librarian.domain.proposal import Action, Operation, Proposal, refusal
from librarian.domain.times import EARLIEST
from librarian.dream.exact_copies import exact_groups
from librarian.dream.excuses import DUPLICATE, is_excused
from librarian.dream.file_rules import is_history, is_open_work, may_merge_into, widest_first
from librarian.dream.order import said_order
from librarian.operations import apply_operations
from librarian.text.strings import exact_digest


def collapse(snapshot: Snapshot, now: datetime, *, ask: bool) -> tuple[list[Automatic], list[Proposal]]:
    merges, questions = [], []
    for group in exact_groups(snapshot.memories):
        name = exact_digest(group[0].text)
        if refusal(group[0].scope, name, name) in snapshot.refusals:
            continue
        group = [memory for memory in group if not is_excused(snapshot, DUPLICATE, [memory.id])]
        for survivor, copies in _by_survivor(group, snapshot, ask):
            asked = [
                c for c in copies if (ask or not _goes_unasked(c, survivor)) and _of_one_day(c, survivor)
            ]
            if unasked := [copy for copy in copies if not ask and _goes_unasked(copy, survivor)]:
                merge = Automatic(ChangeAction.MERGE, Reason.EXACT_DUPLICATE, *_merging(survivor, unasked))
                merges.append(merge)
                survivor = apply_operations(merge.memories, merge.operations, now)[survivor.id]
            if asked:
                questions.append(_question(survivor, asked))
    return merges, questions


def _goes_unasked(copy: Memory, survivor: Memory) -> bool:
    if copy.tracking is None:
        return True
    return copy.tracking.unattended and (_of_one_day(copy, survivor) or not label_of(copy.text))


def _of_one_day(copy: Memory, survivor: Memory) -> bool:
    """A line of a dated entry may be all that says so of that day. Whether it is, the judge decides."""
    entry, other = (memory.tracking and memory.tracking.entry for memory in (copy, survivor))
    return not (entry and entry.is_dated) or entry == other


def _by_survivor(group: list[Memory], snapshot: Snapshot, ask: bool) -> Iterator[tuple[Memory, list[Memory]]]:
    """There is more than one survivor where the copies are in files that different agents read."""
    held = snapshot.held_from_merge
    # The first one said keeps its id, vector and place in the queue. While a merge waits, the judge sees
    # the survivor alone, so there it has to be the last one said.
    if ask or any(memory.tracking for memory in group):
        group = sorted(group, key=lambda memory: memory.created_at or EARLIEST, reverse=True)
    group = sorted(group, key=lambda m: (is_history(m), widest_first(m), is_open_work(m), m.id not in held))
    while group:
        survivor, *rest = group
        yield survivor, [m for m in rest if may_merge_into(survivor, m) and m.id not in held]
        group = [memory for memory in rest if not may_merge_into(survivor, memory)]


def _merging(survivor: Memory, copies: Sequence[Memory]) -> tuple[tuple[Memory, ...], tuple[Operation, ...]]:
    members = tuple(sorted([survivor, *copies], key=said_order))
    return members, tuple(Operation(Action.MERGE, m.id, survivor.id) for m in members if m is not survivor)


def _question(survivor: Memory, copies: Sequence[Memory]) -> Proposal:
    members, operations = _merging(survivor, copies)
    return Proposal(
        action=Action.MERGE,
        label=Label.DUPLICATE,
        score=1.0,
        memories=members,
        keep=survivor.id,
        evidence=(Evidence("exact_duplicate", f"the same text, saved {len(members)} times", 1.0),),
        operations=operations,
    )
