"""Gathers the operator's decisions, each with its scope as it was when the proposal was filed."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import func, select

from librarian.domain.change import ChangeAction
from librarian.domain.memory import Memory, MemoryFilter
from librarian.domain.proposal import Action, Proposal, ProposalState
from librarian.dream.tuning.votes import Scene, Vote, votes_of
from librarian.services.context import Context
from librarian.services.timeline import reading
from librarian.store.queue.reader import QueueReader
from librarian.store.tables import changes, members, proposals

_AGENT = "agent"  # the actor of whatever comes over MCP
# Each night's scopes are rebuilt and judged again, so these bound the time. The latest are taken.
_MOST_PROPOSALS, _MOST_NIGHTS = 2_000, 90


class Decided(NamedTuple):
    proposal: Proposal  # its memories are as they now are
    change: int
    spared: frozenset[str]  # left out when it was accepted


def _decided(queue: QueueReader) -> list[Decided]:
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
    latest = select(c.proposal_id, c.id).where(c.id.in_(deciding), c.actor != _AGENT).order_by(c.id.desc())
    change = dict(queue.connection.execute(latest.limit(_MOST_PROPOSALS)).all())
    left_out = select(members.c.proposal_id, members.c.memory_id).where(members.c.spared)
    spared = set(queue.connection.execute(left_out))
    return [
        Decided(proposal, change[id], frozenset(m for m in proposal.members if (id, int(m[1:])) in spared))
        for id, proposal in zip(change, queue.by_number(change), strict=True)
    ]


def gather_votes(context: Context) -> list[Vote]:
    with context.read() as reader:
        found = _decided(QueueReader(reader))
    nights: dict[str, list[Decided]] = defaultdict(list)
    for decision in found:
        nights[str(decision.proposal.dream)].append(decision)
    votes: list[Vote] = []
    shared: dict[Memory, Memory] = {}  # most memories are the same night after night
    for night, decisions in list(nights.items())[:_MOST_NIGHTS]:
        with reading(context, night) as reader:
            memories = [shared.setdefault(m, m) for m in map(_as_judged, reader.matching(MemoryFilter()))]
        scopes: dict[str, dict[str, Memory]] = defaultdict(dict)
        for memory in memories:
            scopes[memory.scope][memory.id] = memory
        scenes = {scope: Scene(members) for scope, members in scopes.items()}
        where = {memory.id: scenes[memory.scope] for memory in memories}
        for proposal, change, spared in decisions:
            if scene := where.get(proposal.memories[0].id):
                votes += votes_of(proposal, spared, change, scene)
    return votes


def _as_judged(memory: Memory) -> Memory:
    """Only what the judge reads, so that a use or a tag does not make it another memory."""
    return Memory(
        id=memory.id,
        text=memory.text,
        scope=memory.scope,
        type=memory.type,
        created_at=memory.created_at,
        heading=memory.heading,
        key=memory.key,
        recorded_at=memory.recorded_at,
        source=memory.source,
        line=memory.line,
        tracking=memory.tracking,
    )
