"""One pass, decided: collapse exact copies, judge what is new, queue the rest, and let the idle fade."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import fields, replace
from datetime import datetime
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Protocol

from librarian.domain.change import ChangeAction, Reason
from librarian.domain.decay import ARCHIVE_BELOW, DecayPolicy
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Link, Tier
from librarian.domain.plan import Automatic, Filing, Plan, Snapshot, Waiting
from librarian.domain.proposal import Action, Operation, Proposal, archiving, refusal
from librarian.dream.excuses import NOTICE, excused_proposals, is_excused, link_is_excused
from librarian.dream.file_rules import can_stand_in, hidden_by, placing
from librarian.dream.keys import key_links
from librarian.dream.order import said_order
from librarian.dream.pairs.roles import only_tells
from librarian.dream.priority import ranked
from librarian.dream.procedures import not_worth_judging
from librarian.dream.proposals.build import route
from librarian.dream.proposals.chains import outmatched
from librarian.dream.proposals.copies import collapse
from librarian.dream.proposals.entries import by_whole_entries
from librarian.dream.proposals.expiry import plan_expiry
from librarian.dream.proposals.notices import examine_across, notice
from librarian.dream.proposals.skip_unchanged import Webs
from librarian.operations import apply_operations
from librarian.text.strings import counted, digest, exact_digest

if TYPE_CHECKING:
    from librarian.dream.pairs.examiner import Examination, Examiner
    from librarian.dream.second_reader.adviser import Adviser


class WhenToAsk(Protocol):
    """The `[dream]` settings that a plan depends on. Each is "apply" or "ask"."""

    @property
    def duplicates(self) -> str: ...
    @property
    def decay(self) -> str: ...


def plan_dream(
    snapshot: Snapshot,
    examiner: "Examiner",
    settings: WhenToAsk,
    policy: DecayPolicy,
    now: datetime,
    adviser: "Adviser | None" = None,
    executor: Executor | None = None,
) -> "tuple[Plan, Examination]":
    """With an `executor`, its workers embed, search and judge. The plan is the same."""
    snapshot, decays, expiring = plan_expiry(snapshot, now, ask=settings.decay == "ask")
    merges, merge_questions = collapse(snapshot, now, ask=settings.duplicates == "ask")
    active = {memory.id: memory for memory in snapshot.memories}
    for merge in merges:
        active.update(apply_operations(merge.memories, merge.operations, now))
    for id in {op.memory for merge in merges for op in merge.operations}:
        del active[id]

    waiting_copies = {op.memory for question in merge_questions for op in question.operations}
    left_out = waiting_copies | not_worth_judging(active.values())
    judged = {id: memory for id, memory in active.items() if id not in left_out}
    judge = examiner.fingerprint
    marks = {id: _mark(memory, judge) for id, memory in judged.items()}
    fresh = {id: mark for id, mark in marks.items() if snapshot.marks.get(id) != mark}
    examination = _examine(examiner, judged, fresh.keys(), snapshot.roots, executor)
    settled = judged.keys() - fresh.keys()
    standing = [pair for pair in snapshot.links if settled.issuperset(pair)]

    @cache
    def name(id: str) -> str:
        return exact_digest(active[id].text)

    def apart(a: str, b: str) -> bool:
        return bool(snapshot.refusals) and refusal(active[a].scope, name(a), name(b)) in snapshot.refusals

    within, notices = list(key_links(judged.values())), []
    pending = [proposal for proposal in snapshot.pending if all(map(active.__contains__, proposal.members))]
    excused = excused_proposals(snapshot, pending) if snapshot.excused else set()
    excused |= _now_hiding(pending, active)
    pending = [proposal for proposal in pending if proposal.id not in excused]
    found = [(link.loser, link.winner) for link in (*within, *examination.links)]
    webs = Webs([*standing, *found], judged, snapshot.refusals)
    sealing = not adviser and not examination.skipped  # no seal covers a reasoner's opinions, or half a look
    at_rest = webs.at_rest(snapshot.seals, chain(fresh, *found), pending) if sealing else set()
    astir = [Link(*pair, snapshot.links[pair]) for pair in standing if pair[0] not in at_rest]
    for link in (*astir, *examination.links):
        if active[link.loser].key and active[link.winner].key:
            continue  # their keys say more than their wording can
        loser, winner = active[link.loser], active[link.winner]
        if loser.scope == winner.scope and not only_tells(link, loser, winner):
            within.append(link)
        elif link.verdict.tier is Tier.LIKELY and not (
            apart(loser.id, winner.id) or is_excused(snapshot, NOTICE, (loser.id, winner.id))
        ):
            notices.append(notice(loser, winner, link))
    doubted = outmatched(within)
    within = by_whole_entries([doubted.get((link.loser, link.winner), link) for link in within], judged)
    reading = None
    if adviser:
        from librarian.dream.second_reader.questions import SecondReading

        reading = SecondReading(adviser, judged, snapshot, pending, apart)
        within = reading.revised(within, notices)
        examination = replace(
            examination, llm_calls=adviser.calls, warnings=(*examination.warnings, *adviser.warnings)
        )
    if snapshot.excused:
        within = [link for link in within if not link_is_excused(snapshot, link)]
    routed = list(map(ranked, filter(_leaves_no_reader_short, route(judged, within, apart))))
    routed = reading.beside(routed) if reading else routed
    wanted = [*map(ranked, merge_questions), *routed, *map(ranked, notices)]
    filings, rescored = _reconcile(wanted, (p for p in pending if p.labelled and p.members[0] not in at_rest))
    seals = dict.fromkeys(snapshot.seals.keys() - at_rest, "")
    seals |= webs.seal(at_rest, map(Waiting.of, routed)) if sealing else {}

    # A memory that has moved, or that another judge now sees, may no longer be what a proposal took it for.
    rejudged = set() if examination.skipped else fresh.keys() & snapshot.marks.keys()
    withdrawn = excused | (_no_longer_found(pending, wanted, rejudged) if rejudged else set())
    withdrawn |= reading.taken_back(wanted) if reading else set()
    replaced = {id for filing in filings for id in filing.replaces} | withdrawn
    queued = {memory.id for proposal in wanted for memory in proposal.memories}.union(snapshot.under_edit)
    queued.update(*(proposal.members for proposal in pending if proposal.id not in replaced))
    fading = [
        memory
        for memory in active.values()
        if policy.has_faded(memory)
        and memory.id not in queued
        and refusal(memory.scope, name(memory.id)) not in snapshot.refusals
    ]
    filings += expiring
    for memory in sorted(fading, key=said_order):
        archive = (Operation(Action.ARCHIVE, memory.id),)
        if settings.decay == "ask" or memory.id in snapshot.held_from_decay:
            filings.append(Filing(ranked(archiving(memory, faded(memory)))))
        else:
            decays.append(Automatic(ChangeAction.DECAY, Reason.FADED, (memory,), archive))

    plan = Plan(
        automatic=[*merges, *decays],
        filings=sorted(
            filings, key=lambda f: (-f.proposal.priority, [said_order(m) for m in f.proposal.memories])
        ),
        rescored=rescored,
        withdrawn=withdrawn,
        forget=(snapshot.marks.keys() | {id for pair in snapshot.links for id in pair}) - settled,
        # Kept as doubted, or accepting the likelier update would bring its rivals into the queue.
        links=[doubted.get((link.loser, link.winner), link) for link in examination.links],
        # After a skipped stage the memories stay fresh, so the next pass examines them in full.
        marks={} if examination.skipped else fresh,
        seals=seals,
    )
    return plan, examination


def _mark(memory: Memory, judge: str) -> str:
    """Changes whenever the judge might answer differently about this memory."""
    said = memory.created_at.timestamp().hex() if memory.created_at else ""  # a datetime is slow to print
    return digest(judge, memory.text, memory.scope, memory.heading or "", said, placing(memory))


def _examine(
    examiner: "Examiner",
    judged: Mapping[str, Memory],
    fresh: Collection[str],
    roots: Mapping[str, str],
    executor: Executor | None,
) -> "Examination":
    found = examiner.examine(list(judged.values()), fresh, executor)
    across = examine_across(judged.values(), fresh, roots, examiner, executor, found.nli_pairs)
    for more in () if found.skipped else across:
        totals = {part.name: getattr(found, part.name) + getattr(more, part.name) for part in fields(found)}
        found = replace(found, **totals)
    return found


def _leaves_no_reader_short(proposal: Proposal) -> bool:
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


def faded(memory: Memory) -> Evidence:
    detail = f"its strength is below {ARCHIVE_BELOW} after {counted(memory.idle_days, 'active day')} unused"
    return Evidence("faded", detail, 1.0)


def _shape(proposal: Proposal | Waiting) -> tuple[object, ...]:
    return proposal.action, frozenset(proposal.members), proposal.keep, proposal.kind


def _no_longer_found(pending: Iterable[Waiting], wanted: Iterable[Proposal], rejudged: set[str]) -> set[str]:
    shapes = set(map(_shape, wanted))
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
