"""The store's side of a dream: the snapshot that goes out, and the plan that comes back."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from librarian.domain.change import Change, ChangeAction, Reason
from librarian.domain.errors import Refused
from librarian.domain.ids import number, optional_id
from librarian.domain.memory import Memory, MemoryFilter, State
from librarian.domain.pairs import Evidence, Label, Link, Tier, Verdict
from librarian.domain.plan import Filing, Plan, Snapshot, Waiting
from librarian.domain.proposal import DRAFT, Action, Proposal, ProposalState, Refusal, refusal
from librarian.store.files import tracked
from librarian.store.queue import enqueue
from librarian.store.queue.reader import QueueReader
from librarian.store.sql import delete_in, insert_all, insert_missing, select_in
from librarian.store.tables import holds, links, marks, members, memories, proposals
from librarian.store.writer import Writer
from librarian.text.strings import exact_digest


def take_snapshot(queue: QueueReader) -> Snapshot:
    connection = queue.connection
    held = connection.execute(select(holds)).all()
    return Snapshot(
        memories=queue.reader.matching(MemoryFilter()),
        pending=_waiting(connection, proposals.c.filed_by.is_(None) & (proposals.c.action != Action.EDIT)),
        suggested=suggested(connection),
        refusals=queue.refusals(),
        held_from_merge={f"m{id}" for id, action in held if action == ChangeAction.MERGE},
        held_from_decay={f"m{id}" for id, action in held if action == ChangeAction.DECAY},
        links=[_link(*row) for row in connection.execute(select(links))],
        marks={f"m{id}": mark for id, mark in connection.execute(select(marks.c.memory_id, marks.c.mark))},
        roots=tracked.project_roots(connection),
    )


def suggested(connection: Connection) -> list[Waiting]:
    return _waiting(connection, proposals.c.filed_by.is_not(None))


def _waiting(connection: Connection, which: ColumnElement[bool]) -> list[Waiting]:
    p = proposals.c
    pending, held = (p.state == ProposalState.PENDING) & which, defaultdict(list)
    places = select(members.c.proposal_id, members.c.memory_id).join(proposals).where(pending)
    for proposal, memory in connection.execute(places.order_by(members.c.position)).all():
        held[proposal].append(f"m{memory}")
    query = select(p.id, p.action, p.keep_id, p.label, p.priority, p.tier, p.group_name, p.kind)
    rows = connection.execute(query.where(pending).order_by(p.priority.desc(), p.id)).all()
    return [
        Waiting(
            f"p{id}", Action(action), held[id], optional_id("m", keep), bool(label), rank, Tier(tier), *rest
        )
        for id, action, keep, label, rank, tier, *rest in rows
        if id in held
    ]


def _link(loser: int, winner: int, stored: Mapping[str, Any]) -> Link:
    verdict = Verdict(
        label=Label(stored["label"]),
        score=stored["score"],
        evidence=tuple(Evidence(**reason) for reason in stored["evidence"]),
        tier=Tier(stored["tier"]),
        substitution=stored["substitution"],
    )
    return Link(f"m{loser}", f"m{winner}", verdict)


def _row(link: Link) -> dict[str, Any]:
    verdict = link.verdict
    stored = {
        "label": verdict.label,
        "score": verdict.score,
        "evidence": enqueue.stored_evidence(verdict.evidence),
        "tier": verdict.tier,
        "substitution": verdict.substitution,
    }
    return {"loser_id": number(link.loser, "m"), "winner_id": number(link.winner, "m"), "verdict": stored}


def carry_out(
    plan: Plan, queue: QueueReader, writer: Writer, dream: int
) -> tuple[list[Change], list[Proposal], list[str]]:
    """Apply the plan, less the parts whose memories have changed since its snapshot. Those wait a night.

    Returns the changes, the proposals, and why any file could not be edited.
    """
    reader = queue.reader
    current = reader.by_number(number(m.id, "m") for change in plan.automatic for m in change.memories)
    unchanged = [
        change
        for change in plan.automatic
        if all(_is_as_seen(current[number(m.id, "m")], m) for m in change.memories)
    ]
    warnings = []
    applied = [writer.apply_unasked(change, dream) for change in unchanged if change.reason is Reason.EXPIRED]
    for merge in (change for change in unchanged if change.action is ChangeAction.MERGE):
        try:
            applied.append(writer.apply_unasked(merge, dream))
        except Refused as refused:
            copies = ", ".join(memory.id for memory in merge.memories[:5])
            warnings.append(f"the exact copies {copies} stay: {refused.message}")
    named = {id for each in plan.filings for id in each.proposal.members} - {DRAFT}
    wordings, refusals = _wordings(queue.connection, named), queue.refusals()
    filings = [each for each in plan.filings if _still_holds(each, wordings, refusals)]
    filed = enqueue.file_proposals(queue.connection, filings, dream, writer.now)
    enqueue.withdraw(queue.connection, plan.withdrawn)
    enqueue.rescore(queue.connection, plan.rescored)

    # A use or a reopened proposal leaves no revision, and either one saves a memory from decay.
    decays = {number(c.memories[0].id, "m"): c for c in unchanged if c.reason is Reason.FADED}
    pending = select(members.c.memory_id).join(proposals).where(proposals.c.state == ProposalState.PENDING)
    current = reader.by_number(decays.keys() - set(queue.connection.scalars(pending))) if decays else {}
    faded = {id for id, memory in current.items() if reader.policy.has_faded(memory)}
    applied += [writer.apply_unasked(change, dream) for id, change in decays.items() if id in faded]

    remember(queue.connection, plan)
    return applied, queue.by_number(number(str(proposal.id), "p") for proposal in filed), warnings


def _is_as_seen(memory: Memory, seen: Memory) -> bool:
    return (memory.revision, memory.tracking) == (seen.revision, seen.tracking)


def _wordings(connection: Connection, ids: Iterable[str]) -> dict[str, tuple[Any, ...]]:
    """The text, scope and time said of those that are active."""
    m = memories.c
    query = select(m.id, m.state, m.text, m.scope, m.created_at)
    rows = select_in(connection, query, m.id, sorted(number(id, "m") for id in ids))
    return {f"m{id}": tuple(wording) for id, state, *wording in rows if state == State.ACTIVE}


def _still_holds(filing: Filing, wordings: dict[str, tuple[Any, ...]], refusals: set[Refusal]) -> bool:
    proposal = filing.proposal
    if DRAFT in proposal.members:
        return True
    if any(wordings.get(seen.id) != (seen.text, seen.scope, seen.created_at) for seen in proposal.memories):
        return False
    paired = refusals and proposal.action is not Action.ARCHIVE
    names = {exact_digest(memory.text) for memory in proposal.memories} if paired else set()
    return not any(refusal(proposal.scope, *pair) in refusals for pair in combinations(names, 2))


def remember(connection: Connection, plan: Plan) -> None:
    """Keep what was judged, so that the next night need not judge it again."""
    forgotten = [number(id, "m") for id in plan.forget]
    for column in (marks.c.memory_id, links.c.loser_id, links.c.winner_id):
        delete_in(connection, column, forgotten)
    marked = [{"memory_id": number(id, "m"), "mark": mark} for id, mark in plan.marks.items()]
    insert_all(connection, marks, marked)
    insert_missing(connection, links, [*map(_row, plan.links)])
