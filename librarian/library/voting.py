"""Gathers the operator's decisions, each with its scope as it was when the proposal was filed."""

from collections import defaultdict

from librarian.domain.memory import Memory, MemoryFilter
from librarian.dream.votes import Scene, Vote, votes_of
from librarian.library.context import Context
from librarian.library.timeline import reading
from librarian.store.decided import Decided, decided
from librarian.store.queue import QueueReader

_AGENT = "agent"  # the actor of whatever comes over MCP
# Each night's scopes are rebuilt and judged again, so these bound the time. The latest are taken.
_MOST_PROPOSALS, _MOST_NIGHTS = 2_000, 90


def gather_votes(context: Context) -> list[Vote]:
    with context.read() as reader:
        found = decided(QueueReader(reader), not_by=_AGENT, limit=_MOST_PROPOSALS)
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
