"""The store's side of a dream: the snapshot that goes out, and the plan that comes back."""

from dataclasses import asdict
from itertools import combinations
from typing import Any

from sqlalchemy import Connection, select

from librarian.domain.change import Change, ChangeAction
from librarian.domain.errors import Refused
from librarian.domain.ids import number
from librarian.domain.memory import Memory, MemoryFilter, State
from librarian.domain.pairs import Evidence, Label, Link, Tier, Verdict
from librarian.domain.plan import Filing, Plan, Snapshot
from librarian.domain.proposal import DRAFT, Proposal, ProposalState, QueueFilter, Refusal, refusal
from librarian.domain.text import exact_digest
from librarian.store import filing
from librarian.store.queue import QueueReader
from librarian.store.sql import batches, insert_all, insert_missing
from librarian.store.tables import holds, links, marks, members, proposals
from librarian.store.writer import Writer

_WHOLE_QUEUE = QueueFilter(tier=None, snoozed=None)


def take_snapshot(queue: QueueReader) -> Snapshot:
    connection = queue.connection
    held = connection.execute(select(holds)).all()
    return Snapshot(
        memories=queue.reader.matching(MemoryFilter()),
        pending=queue.by_number(queue.numbers(_WHOLE_QUEUE)),
        refusals=queue.refusals(),
        held_from_merge={f"m{id}" for id, action in held if action == ChangeAction.MERGE},
        held_from_decay={f"m{id}" for id, action in held if action == ChangeAction.DECAY},
        links=[
            Link(f"m{a}", f"m{b}", _verdict(stored)) for a, b, stored in connection.execute(select(links))
        ],
        marks={f"m{id}": mark for id, mark in connection.execute(select(marks))},
    )


def _verdict(stored: dict[str, Any]) -> Verdict:
    return Verdict(
        label=Label(stored["label"]),
        score=stored["score"],
        evidence=tuple(Evidence(**reason) for reason in stored["evidence"]),
        tier=Tier(stored["tier"]),
        substitution=stored["substitution"],
    )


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
    applied, warnings = [], []
    for merge in (change for change in unchanged if change.action is ChangeAction.MERGE):
        try:
            applied.append(writer.apply_unasked(merge, dream))
        except Refused as refused:
            warnings.append(
                f"the exact copies {', '.join(m.id for m in merge.memories[:5])} stay: {refused.message}"
            )

    current = reader.by_number(
        number(id, "m") for each in plan.filings for id in each.proposal.members - {DRAFT}
    )
    refusals = queue.refusals()
    filings = [each for each in plan.filings if _still_holds(each, current, refusals)]
    filed = filing.file_proposals(queue.connection, filings, dream, writer.now)
    filing.withdraw(queue.connection, plan.withdrawn)
    filing.rescore(queue.connection, plan.rescored)

    # A use or a reopened proposal leaves no revision, and either one saves a memory from decay.
    decays = {number(c.memories[0].id, "m"): c for c in unchanged if c.action is not ChangeAction.MERGE}
    pending = select(members.c.memory_id).join(proposals).where(proposals.c.state == ProposalState.PENDING)
    current = reader.by_number(decays.keys() - set(queue.connection.scalars(pending)))
    faded = {id for id, memory in current.items() if reader.policy.has_faded(memory)}
    applied += [writer.apply_unasked(change, dream) for id, change in decays.items() if id in faded]

    remember(queue.connection, plan)
    return applied, queue.by_number(number(str(proposal.id), "p") for proposal in filed), warnings


def _is_as_seen(memory: Memory, seen: Memory) -> bool:
    return (memory.revision, memory.tracking) == (seen.revision, seen.tracking)


def _still_holds(filing: Filing, current: dict[int, Memory], refusals: set[Refusal]) -> bool:
    proposal = filing.proposal
    if DRAFT in proposal.members:
        return True
    for seen in proposal.memories:
        now = current[number(seen.id, "m")]
        if (now.state, now.text, now.scope, now.created_at) != (
            State.ACTIVE,
            seen.text,
            seen.scope,
            seen.created_at,
        ):
            return False
    names = {exact_digest(memory.text) for memory in proposal.memories} if refusals else set()
    return not any(refusal(proposal.scope, *pair) in refusals for pair in combinations(names, 2))


def remember(connection: Connection, plan: Plan) -> None:
    """Keep what was judged, so that the next night need not judge it again."""
    for batch in batches((number(id, "m") for id in plan.forget), 450):
        connection.execute(marks.delete().where(marks.c.memory_id.in_(batch)))
        connection.execute(links.delete().where(links.c.loser_id.in_(batch) | links.c.winner_id.in_(batch)))
    insert_all(
        connection, marks, [{"memory_id": number(id, "m"), "mark": mark} for id, mark in plan.marks.items()]
    )
    rows = [
        {
            "loser_id": number(link.loser, "m"),
            "winner_id": number(link.winner, "m"),
            "verdict": asdict(link.verdict),
        }
        for link in plan.links
    ]
    insert_missing(connection, links, rows)
