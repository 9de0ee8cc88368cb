"""From the proofs to proposals, one a section, and those set against the queue."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import replace
from datetime import datetime

from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Tier
from librarian.domain.plan import Filing, Plan, Snapshot, Waiting
from librarian.domain.proposal import FINISHED, Action, Proposal, Refusal, archiving_together, refusal
from librarian.dream.finished.by_dates import last_day
from librarian.dream.finished.by_notes import Reports, describe_report, replaced_plans
from librarian.dream.finished.open_work import OpenWork
from librarian.dream.priority import ranked
from librarian.text.strings import exact_digest

_SCORE = 0.8  # what such proposals are held to; no proof gives a probability of its own


def finished_work(
    memories: Sequence[Memory],
    works: Sequence[OpenWork],
    from_repository: Mapping[str, str],
    now: datetime,
    *,
    ticked: Collection[str] = (),
    excused: Collection[str] = (),
    refusals: AbstractSet[Refusal] = frozenset(),
) -> list[Proposal]:
    """For one scope's memories, and the open work among them."""

    def is_refused(*notes: Memory) -> bool:
        names = (exact_digest(note.text) for note in notes)
        return bool(refusals) and refusal(notes[0].scope, *names) in refusals

    proofs = {w: Evidence("repository", why, 2.0) for w in works if (why := from_repository.get(w.name))}
    reports = Reports(memories if works else (), ticked)
    for work in works:
        notes = (note for note in reports.finishing(work) if not is_refused(work.lines[0], note))
        if work not in proofs and (note := next(notes, None)):
            proofs[work] = Evidence("later_note", describe_report(note, work), 1.5)
    for work, why in replaced_plans(works, (memory for memory in memories if memory.tracking)):
        proofs.setdefault(work, Evidence("later_plan", why, 1.5))
    proven = [(work, proofs[work]) for work in works if work in proofs] + list(_gone_by(memories, now))

    sections: dict[str, dict[Memory, Evidence]] = defaultdict(dict)
    taken: set[str] = set()
    for work, proof in proven:
        if not any(line.id in excused or line.id in taken or is_refused(line) for line in work.lines):
            sections[work.section] |= dict.fromkeys(work.lines, proof)
            taken.update(line.id for line in work.lines)
    found = (archiving_together([*own], FINISHED, dict.fromkeys(own.values())) for own in sections.values())
    return [ranked(replace(proposal, score=_SCORE)) for proposal in found]


def _gone_by(memories: Iterable[Memory], now: datetime) -> Iterator[tuple[OpenWork, Evidence]]:
    for memory in memories:
        if (until := last_day(memory)) and until < now.date():
            why = Evidence("date_gone_by", f"it holds until {until}, and that day has gone by", 2.0)
            yield OpenWork(memory.text, (memory,), section=memory.id), why


def with_finished(
    plan: Plan,
    snapshot: Snapshot,
    found: Sequence[Proposal],
    unchecked: AbstractSet[str],
    kept: AbstractSet[str],
) -> Plan:
    """One that waits is withdrawn unless it is found again, or its memories are `unchecked` or `kept`.

    Nothing is filed about the `unchecked`.
    """
    waiting = [each for each in snapshot.pending if each.kind == FINISHED]
    if not (found or waiting):
        return plan
    spoken_for = _spoken_for(plan, snapshot)
    wanted = {p.members: p for p in found if not p.members <= spoken_for and unchecked.isdisjoint(p.members)}
    withdrawn, rescored = set(), []
    for each in waiting:
        if again := wanted.pop(frozenset(each.members), None):
            rescored.append(replace(again, id=each.id))
        elif unchecked.isdisjoint(each.members) and kept.isdisjoint(each.members):
            withdrawn.add(each.id)
    new = sorted(wanted.values(), key=lambda p: (-p.priority, [(m.source or "", m.text) for m in p.memories]))
    return replace(
        plan,
        filings=[*plan.filings, *map(Filing, new)],
        rescored=[*plan.rescored, *rescored],
        withdrawn=plan.withdrawn | withdrawn,
    )


def _spoken_for(plan: Plan, snapshot: Snapshot) -> set[str]:
    """The memories that another proposal of the morning would retire as outdated."""
    gone = {id for filing in plan.filings for id in filing.replaces}.union(plan.withdrawn)
    others = [each for each in (*snapshot.pending, *snapshot.suggested) if each.id not in gone]
    others += [Waiting.of(filing.proposal) for filing in plan.filings]
    return {
        id
        for each in others
        if each.action in (Action.SUPERSEDE, Action.ARCHIVE)
        and each.tier is Tier.LIKELY
        and each.kind != FINISHED
        for id in each.members
        if id != each.keep
    }
