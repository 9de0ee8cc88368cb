"""Files proposals, and marks the ones whose memories have changed. Touches no memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, select

from librarian.domain.ids import number, optional_id, optional_number
from librarian.domain.memory import State
from librarian.domain.pairs import Evidence
from librarian.domain.plan import Filing
from librarian.domain.proposal import DRAFT, Action, Proposal, ProposalState
from librarian.store.queue import flaws
from librarian.store.sql import batches, insert_all, next_id, select_in
from librarian.store.tables import members, memories, proposals
from librarian.text.strings import digest, exact_digest

_p = proposals.c
_UPDATE = proposals.update().where(_p.id == bindparam("number"))
_UNDECIDED = _p.state.in_([ProposalState.PENDING, ProposalState.OUTDATED])
_OPEN = select(_p.id, _p.action).join(members).where(_UNDECIDED, _p.replaced_by.is_(None))
_OPEN_FOR_MEMORIES = _OPEN.where(members.c.memory_id.in_(bindparam("numbers", expanding=True)))


def file_proposals(
    connection: Connection, filings: Sequence[Filing], dream: int | None, now: datetime
) -> list[Proposal]:
    filed, rows, held, replaced = [], [], list[dict[str, Any]](), []
    for id, filing in enumerate(filings, next_id(connection, proposals)):
        proposal = filing.proposal
        filed.append(replace(proposal, id=f"p{id}", dream=optional_id("d", dream), filed_at=now))
        rows.append(_row(proposal) | {"id": id, "dream_id": dream, "filed_at": now})
        held += _members(id, proposal)
        replaced += [{"number": number(old, "p"), "replaced_by": id} for old in filing.replaces]
    insert_all(connection, proposals, rows)
    insert_all(connection, members, held)
    if replaced:
        undecided = (_p.state == ProposalState.PENDING) | (_p.state == ProposalState.OUTDATED)
        connection.execute(_UPDATE.where(undecided).values(state=ProposalState.OUTDATED), replaced)
    return filed


def _row(proposal: Proposal) -> dict[str, Any]:
    draft = next((memory for memory in proposal.memories if memory.id == DRAFT), None)
    return _judgement(proposal) | {
        "state": ProposalState.PENDING,
        "action": proposal.action,
        "label": proposal.label,
        "scope": proposal.scope,
        "draft": draft and {"text": draft.text, "type": draft.type, "tags": draft.tags},
        "fingerprint": proposal.fingerprint,
        "kind": None if proposal.flaw else proposal.kind,
        "filed_by": proposal.filed_by,
        "keep_id": optional_number(proposal.keep, "m"),
        "operations": [{"action": o.action, "memory": o.memory, "into": o.into} for o in proposal.operations],
    }


def _members(id: int, proposal: Proposal) -> Iterator[dict[str, Any]]:
    for position, memory in enumerate(proposal.memories):
        if memory.id != DRAFT:
            seen = _seen(memory.text, memory.scope, memory.heading, proposal.memories[0].heading)
            place = {"proposal_id": id, "memory_id": number(memory.id, "m"), "position": position}
            yield place | {"spared": False, "seen": seen, "exact_digest": exact_digest(memory.text)}


def _seen(text: str, scope: str, heading: str | None, first_heading: str | None) -> str:
    """What a member was judged as. It changes if two lines stop sharing a heading, but not on a rename."""
    return digest(text, scope, str(heading == first_heading))


def withdraw(connection: Connection, ids: Collection[str]) -> None:
    if ids:
        pending = _UPDATE.where(_p.state == ProposalState.PENDING).values(state=ProposalState.OUTDATED)
        connection.execute(pending, [{"number": number(id, "p")} for id in ids])


def rescore(connection: Connection, rescored: Sequence[Proposal]) -> None:
    if rescored:
        connection.execute(_UPDATE, [_judgement(p) | {"number": number(str(p.id), "p")} for p in rescored])


def _judgement(proposal: Proposal) -> dict[str, Any]:
    return {
        "score": proposal.score,
        "priority": proposal.priority,
        "tier": proposal.tier,
        "group_name": proposal.group,
        "evidence": stored_evidence(proposal.evidence),
    }


def stored_evidence(evidence: Iterable[Evidence]) -> list[dict[str, Any]]:
    return [
        {"signal": reason.signal, "detail": reason.detail, "weight": reason.weight} for reason in evidence
    ]


def set_state(connection: Connection, proposal: int, state: str) -> None:
    connection.execute(
        _UPDATE, {"number": proposal, "state": state, "snoozed_until": None, "replaced_by": None}
    )


def snooze(connection: Connection, proposal: int, until: datetime | None) -> None:
    connection.execute(_UPDATE, {"number": proposal, "snoozed_until": until})


def spare(connection: Connection, proposal: int, spared: Collection[int]) -> None:
    update = members.update().where(members.c.proposal_id == proposal)
    connection.execute(update.values(spared=members.c.memory_id.in_(spared)))


def review_standing(connection: Connection, changed: Iterable[int], decided: int | None) -> None:
    """An undecided proposal is pending exactly while its memories are active and read as they did.

    So an edit outdates it, and undoing the edit brings it back. An `edit` proposal goes by its line alone.
    """
    reopened = select(_p.id, _p.action).where(_p.id == decided, _UNDECIDED)
    actions: dict[int, str] = dict(connection.execute(reopened).all()) if decided else {}
    for batch in batches(changed):
        actions.update(connection.execute(_OPEN_FOR_MEMORIES, {"numbers": batch}).all())
    edits = {id for id, action in actions.items() if action == Action.EDIT}
    freed = flaws.spread_rejection(connection, decided) if decided else []
    flaws.review_standing(connection, edits.union(freed), deciding=decided is not None)
    m = memories.c
    holds: dict[int, bool] = defaultdict(lambda: True)
    query = select(members.c.proposal_id, members.c.seen, m.text, m.scope, m.heading, m.state).join(memories)
    rows = select_in(
        connection, query.order_by(members.c.position), members.c.proposal_id, actions.keys() - edits
    )
    first: dict[int, str | None] = {}
    for proposal, seen, text, scope, heading, state in rows:
        lead = first.setdefault(proposal, heading)
        holds[proposal] &= state == State.ACTIVE and seen == _seen(text, scope, heading, lead)
    if holds:
        states = {True: ProposalState.PENDING, False: ProposalState.OUTDATED}
        connection.execute(_UPDATE, [{"number": id, "state": states[ok]} for id, ok in holds.items()])
