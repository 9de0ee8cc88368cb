"""Reads the decisions that stand, on the proposals that the judge made."""

from typing import NamedTuple

from sqlalchemy import func, select

from librarian.domain.change import ChangeAction
from librarian.domain.proposal import Action, Proposal, ProposalState
from librarian.store.queue import QueueReader
from librarian.store.tables import changes, members, proposals


class Decided(NamedTuple):
    proposal: Proposal  # its memories are as they now are
    change: int
    spared: frozenset[str]  # left out when it was accepted


def decided(queue: QueueReader, *, not_by: str, limit: int) -> list[Decided]:
    """The latest first. A decision that was undone and then redone belongs to whoever first made it."""
    p, c = proposals.c, changes.c
    deciding = (
        select(func.max(c.id))
        .join_from(changes, proposals, c.proposal_id == p.id)
        .where(c.proposal_after == p.state, c.action != ChangeAction.ROLLBACK)
        .where(p.state.in_([ProposalState.ACCEPTED, ProposalState.REJECTED]), p.dream_id.is_not(None))
        .where(p.action.in_([Action.MERGE, Action.SUPERSEDE, Action.RESOLVE]))
        .group_by(p.id)
        .correlate(None)
    )
    latest = select(c.proposal_id, c.id).where(c.id.in_(deciding), c.actor != not_by).order_by(c.id.desc())
    change = dict(queue.connection.execute(latest.limit(limit)).all())
    spared = set(
        queue.connection.execute(select(*members.c["proposal_id", "memory_id"]).filter_by(spared=True))
    )
    return [
        Decided(proposal, change[id], frozenset(m for m in proposal.members if (id, int(m[1:])) in spared))
        for id, proposal in zip(change, queue.by_number(change), strict=True)
    ]
