"""One pass, decided: collapse exact copies, judge what is new, queue the rest, and let the idle fade."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from librarian.domain.memory import DecayPolicy, Memory
from librarian.domain.pairs import Link, Tier
from librarian.domain.plan import Automatic, Filing, Plan, Snapshot, Waiting
from librarian.domain.proposal import Action, Proposal, Refusal, refusal
from librarian.dream.excuses import NOTICE, excused_proposals, is_excused, link_is_excused
from librarian.dream.file_rules import can_stand_in, hidden_by, placing
from librarian.dream.keys import key_links
from librarian.dream.order import said_order
from librarian.dream.pairs.examiner import Examination, Examiner
from librarian.dream.pairs.roles import only_tells
from librarian.dream.priority import ranked
from librarian.dream.procedures import not_worth_judging
from librarian.dream.proposals.build import Apart, route
from librarian.dream.proposals.chains import outmatched
from librarian.dream.proposals.copies import collapse
from librarian.dream.proposals.decay import plan_expiry, plan_fading
from librarian.dream.proposals.entries import by_whole_entries
from librarian.dream.proposals.notices import examine_across, notice
from librarian.operations import apply_operations
from librarian.text.strings import digest, exact_digest

if TYPE_CHECKING:
    from librarian.dream.second_reader.adviser import Adviser
    from librarian.dream.second_reader.questions import SecondOpinions


class WhenToAsk(Protocol):
    """The `[dream]` settings that a plan depends on. Each is "apply" or "ask"."""

    @property
    def duplicates(self) -> str: ...
    @property
    def decay(self) -> str: ...


class _Judged(NamedTuple):
    memories: Mapping[str, Memory]
    fresh: Mapping[str, str]  # the marks of those that were examined tonight
    settled: set[str]  # the others, whose links still hold
    again: set[str]  # the fresh ones that an earlier night had examined too
    examination: Examination


class _Routing(NamedTuple):
    proposals: list[Proposal]
    links: list[Link]  # tonight's, to be stored
    opinions: "SecondOpinions | None"


def plan_dream(
    snapshot: Snapshot,
    examiner: Examiner,
    settings: WhenToAsk,
    policy: DecayPolicy,
    now: datetime,
    adviser: "Adviser | None" = None,
    executor: Executor | None = None,
) -> tuple[Plan, Examination]:
    """With an `executor`, its workers embed, search and judge. The plan is the same."""
    snapshot, expired, expiry_questions = plan_expiry(snapshot, now, ask=settings.decay == "ask")
    merges, merge_questions = collapse(snapshot, now, ask=settings.duplicates == "ask")
    active = _left_after(merges, snapshot.memories, now)
    judged = _judge(snapshot, _worth_judging(active, merge_questions), examiner, executor)
    pending, excused = _still_pending(snapshot, active)
    routing = _route(snapshot, judged, pending, adviser)

    wanted = [*map(ranked, merge_questions), *routing.proposals]
    filings, rescored = _reconcile(wanted, (proposal for proposal in pending if proposal.labelled))
    withdrawn = excused | _no_longer_found(pending, wanted, judged.again)
    examination = judged.examination
    if routing.opinions and adviser:
        withdrawn |= routing.opinions.taken_back(wanted)
        warnings = (*examination.warnings, *adviser.warnings)
        examination = replace(examination, llm_calls=adviser.calls, warnings=warnings)

    gone = withdrawn.union(*(filing.replaces for filing in filings))
    queued = set(snapshot.under_edit).union(*(proposal.members for proposal in wanted))
    queued.update(*(proposal.members for proposal in pending if proposal.id not in gone))
    idle = (memory for memory in active.values() if policy.has_faded(memory) and memory.id not in queued)
    decays, decay_questions = plan_fading(idle, snapshot, ask=settings.decay == "ask")

    linked = {id for link in snapshot.links for id in (link.loser, link.winner)}
    plan = Plan(
        automatic=[*merges, *expired, *decays],
        filings=sorted([*filings, *expiry_questions, *decay_questions], key=_most_useful_first),
        rescored=rescored,
        withdrawn=withdrawn,
        forget=(snapshot.marks.keys() | linked) - judged.settled,
        links=routing.links,
        # After a skipped stage the memories stay fresh, so the next pass examines them in full.
        marks={} if examination.skipped else judged.fresh,
    )
    return plan, examination


def _left_after(merges: Sequence[Automatic], memories: Iterable[Memory], now: datetime) -> dict[str, Memory]:
    active = {memory.id: memory for memory in memories}
    for merge in merges:
        active.update(apply_operations(merge.memories, merge.operations, now))
    for id in {op.memory for merge in merges for op in merge.operations}:
        del active[id]
    return active


def _worth_judging(active: Mapping[str, Memory], merge_questions: Iterable[Proposal]) -> dict[str, Memory]:
    waiting_copies = {op.memory for question in merge_questions for op in question.operations}
    left_out = waiting_copies | not_worth_judging(active.values())
    return {id: memory for id, memory in active.items() if id not in left_out}


def _judge(
    snapshot: Snapshot, memories: Mapping[str, Memory], examiner: Examiner, executor: Executor | None
) -> _Judged:
    """Examine the pairs that hold a new or changed memory: within each scope, and then across scopes."""
    judge = examiner.fingerprint
    marks = {id: _mark(memory, judge) for id, memory in memories.items()}
    fresh = {id: mark for id, mark in marks.items() if snapshot.marks.get(id) != mark}
    found = examiner.examine(list(memories.values()), fresh, executor)
    if not found.skipped:
        roots, spent = snapshot.roots, found.nli_pairs
        found = sum(examine_across(memories.values(), fresh, roots, examiner, executor, spent), found)
    again = set() if found.skipped else fresh.keys() & snapshot.marks.keys()
    return _Judged(memories, fresh, memories.keys() - fresh.keys(), again, found)


def _mark(memory: Memory, judge: str) -> str:
    """Changes whenever the judge might answer differently about this memory."""
    said = memory.created_at.timestamp().hex() if memory.created_at else ""  # a datetime is slow to print
    return digest(judge, memory.text, memory.scope, memory.heading or "", said, placing(memory))


def _still_pending(snapshot: Snapshot, active: Mapping[str, Memory]) -> tuple[list[Waiting], set[str]]:
    """Also gives the ids to withdraw: a line of theirs is now excused, or they would now hide a rule."""
    pending = [proposal for proposal in snapshot.pending if all(id in active for id in proposal.members)]
    excused = excused_proposals(snapshot, pending) | _now_hiding(pending, active)
    return [proposal for proposal in pending if proposal.id not in excused], excused


def _route(
    snapshot: Snapshot, judged: _Judged, pending: Sequence[Waiting], adviser: "Adviser | None"
) -> _Routing:
    """Turn tonight's links, and the earlier ones that still hold, into proposals."""
    memories, examination = judged.memories, judged.examination
    apart, settled = _left_apart(memories, snapshot.refusals), judged.settled
    earlier = [link for link in snapshot.links if link.loser in settled and link.winner in settled]
    links, notices = _split_off_notices([*earlier, *examination.links], memories, snapshot, apart)
    links = [*key_links(memories.values()), *links]
    doubted = outmatched(links)
    links = by_whole_entries([doubted.get((link.loser, link.winner), link) for link in links], memories)
    opinions = None
    if adviser:
        from librarian.dream.second_reader.questions import SecondOpinions

        opinions = SecondOpinions(adviser, memories, snapshot, pending, apart)
        links = opinions.revised(links, notices)
    links = [link for link in links if not link_is_excused(snapshot, link)]
    routed = [ranked(p) for p in route(memories, links, apart) if _hides_no_rule(p)]
    if opinions:
        routed = opinions.beside(routed)

    # Stored as doubted, or accepting the likelier update would bring its rivals into the queue.
    stored = [doubted.get((link.loser, link.winner), link) for link in examination.links]
    return _Routing([*routed, *map(ranked, notices)], stored, opinions)


def _left_apart(memories: Mapping[str, Memory], refusals: Collection[Refusal]) -> Apart:
    name = cache(lambda id: exact_digest(memories[id].text))
    return lambda a, b: bool(refusals) and refusal(memories[a].scope, name(a), name(b)) in refusals


def _split_off_notices(
    links: Iterable[Link], memories: Mapping[str, Memory], snapshot: Snapshot, apart: Apart
) -> tuple[list[Link], list[Proposal]]:
    """The links by which a memory may be retired, and a notice for each likely one of the others."""
    retiring, notices = [], []
    for link in links:
        loser, winner = memories[link.loser], memories[link.winner]
        if loser.key and winner.key:
            continue  # their keys say more than their wording can
        if loser.scope == winner.scope and not only_tells(link, loser, winner):
            retiring.append(link)
        elif link.verdict.tier is Tier.LIKELY and not (
            apart(loser.id, winner.id) or is_excused(snapshot, NOTICE, (loser.id, winner.id))
        ):
            notices.append(notice(loser, winner, link))
    return retiring, notices


def _hides_no_rule(proposal: Proposal) -> bool:
    """Two paraphrases of a third can end in one merge, though different agents read their files."""
    if not any(memory.tracking for memory in proposal.memories):
        return True
    return not hidden_by(proposal.operations, {memory.id: memory for memory in proposal.memories})


def _now_hiding(pending: Iterable[Waiting], active: Mapping[str, Memory]) -> set[str]:
    """The merges whose survivor no longer loads as their other lines do."""
    return {
        p.id
        for p in pending
        if p.action is Action.MERGE
        and not all(can_stand_in(active[str(p.keep)], active[id]) for id in p.members)
    }


def _most_useful_first(filing: Filing) -> tuple[object, ...]:
    return -filing.proposal.priority, [said_order(memory) for memory in filing.proposal.memories]


def _shape(proposal: Proposal | Waiting) -> tuple[object, ...]:
    return proposal.action, frozenset(proposal.members), proposal.keep, proposal.kind


def _no_longer_found(pending: Iterable[Waiting], wanted: Iterable[Proposal], rejudged: set[str]) -> set[str]:
    """A memory that has moved, or that another judge now sees, may not be what a proposal took it for."""
    shapes = set(map(_shape, wanted)) if rejudged else set()
    return {
        p.id for p in pending if p.labelled and not rejudged.isdisjoint(p.members) and _shape(p) not in shapes
    }


def _reconcile(wanted: Sequence[Proposal], pending: Iterable[Waiting]) -> tuple[list[Filing], list[Proposal]]:
    """File what the queue lacks. A pending proposal stays unless a new one covers a pair of its memories."""
    unmatched = {_shape(proposal): proposal for proposal in pending}
    new, rescored = [], []
    for key, proposal in {_shape(proposal): proposal for proposal in wanted}.items():
        if (filed := unmatched.pop(key, None)) is None:
            new.append(proposal)
        elif (filed.priority, filed.tier, filed.group) != (proposal.priority, proposal.tier, proposal.group):
            rescored.append(replace(proposal, id=filed.id))

    holding = defaultdict(list)
    for filed in unmatched.values():
        for id in filed.members:
            holding[id].append(filed)
    filings = []
    for proposal in new:
        members = proposal.members
        covered = {
            old.id for id in members for old in holding[id] if len(members.intersection(old.members)) > 1
        }
        filings.append(Filing(proposal, tuple(sorted(covered))))
    return filings, rescored
