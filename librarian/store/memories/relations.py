"""How memories are tied to one another: by supersession, and by the proposals that wait."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from librarian.domain.memory import State
from librarian.domain.pairs import Tier
from librarian.domain.proposal import ProposalState
from librarian.store.sql import batches, select_in
from librarian.store.tables import members, memories, proposals

_m, _p = memories.c, proposals.c
_KEPT = _m.purged_by.is_(None)


def replaced_by(connection: Connection, numbers: Collection[int], limit: int) -> list[int]:
    """The memories that these directly replaced. Reworded ones come before copies, which say nothing new."""
    query = select(_m.id).where(_KEPT).order_by(_m.merged, _m.id.desc()).limit(limit)
    return [id for (id,) in select_in(connection, query, _m.superseded_by, numbers)][:limit]


def proposals_over(connection: Connection, numbers: Collection[int], limit: int) -> list[int]:
    """The pending proposals that hold any of these memories. Doubtful ones come last."""
    query = select(_p.id).where(_p.state == ProposalState.PENDING).limit(limit)
    query = query.order_by(_p.tier != Tier.LIKELY, _p.priority.desc(), _p.id)
    holding = select(members.c.proposal_id)
    found = (
        id
        for batch in batches(numbers)
        for id in connection.scalars(query.where(_p.id.in_(holding.where(members.c.memory_id.in_(batch)))))
    )
    return list(dict.fromkeys(found))[:limit]


def latest_changed(connection: Connection, state: State, scope: str | None, limit: int) -> list[int]:
    query = select(_m.id).where(_KEPT, _m.state == state).order_by(_m.revision.desc(), _m.id.desc())
    return list(connection.scalars((query.where(_m.scope == scope) if scope else query).limit(limit)))
