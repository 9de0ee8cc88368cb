"""A part of the store as a graph. Its size is bounded, so its cost does not grow with the store's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain, pairwise

from librarian.domain.errors import ModelUnavailable, StoreError
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, Memory, State
from librarian.domain.pairs import Tier
from librarian.domain.proposal import Action, Proposal, QueueFilter
from librarian.domain.recalled import Mode
from librarian.recall.search import Question
from librarian.services.context import Context
from librarian.services.memories.names import catch_up_names
from librarian.services.recall.ask import Recaller
from librarian.store import names
from librarian.store.db.model_cache import StoredCache
from librarian.store.memories import relations
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue.reader import QueueReader
from librarian.text.names import plain_name, spellings
from librarian.text.strings import digest

_NEIGHBOURS, _SECOND_NEIGHBOURS = 6, 3
_NEAR = 0.35  # the cosine below which the default embedder's neighbours rarely share a subject
_CLOSE, _CLOSE_EACH = 0.45, 3  # the least cosine and the most edges; beyond them a graph is unreadable
_MOST_TO_EMBED = 64  # of the memories that no dream has seen yet
_LONGEST_CHAIN = 12


class Tie(StrEnum):
    SUPERSEDED = "superseded"
    MERGED = "merged"
    CONFLICT = "conflict"  # in a pending proposal, as is a duplicate
    DUPLICATE = "duplicate"
    NEAR = "near"
    NAME = "name"  # both name one file or symbol


@dataclass(frozen=True, kw_only=True)
class Edge:
    kind: Tie
    source: str
    target: str
    directed: bool = False  # the target replaced the source, or would
    proposal: str | None = None
    doubtful: bool = False
    similarity: float | None = None
    name: str | None = None


@dataclass(frozen=True, kw_only=True)
class Graph:
    focus: str | None
    memories: tuple[Memory, ...]
    edges: tuple[Edge, ...]
    warnings: tuple[str, ...] = ()
    # By memory, the files and symbols that it names.
    names: dict[str, list[str]] = field(default_factory=dict)


class _Selection:
    """Memories in the order found. Each stage may fill the graph `up_to` its own size."""

    def __init__(self) -> None:
        self.found: dict[str, Memory] = {}
        self.neighbours: set[frozenset[str]] = set()  # the pairs by which a search brought some in

    def add(self, memories: Iterable[Memory], up_to: int) -> list[Memory]:
        new = []
        for memory in memories:
            if len(self.found) < up_to and memory.id not in self.found and not memory.purged:
                self.found[memory.id] = memory
                new.append(memory)
        return new

    def follow(self, reader: MemoryReader, level: Sequence[Memory], up_to: int) -> None:
        """Take in the chains and the rivals of these, the closest first."""
        for _ in range(_LONGEST_CHAIN):
            if not level:
                return
            numbers = [number(memory.id, "m") for memory in level]
            later = [number(m.superseded_by, "m") for m in level if m.superseded_by]
            over = relations.proposals_over(reader.connection, numbers, up_to)
            waiting = QueueReader(reader).by_number(over)
            earlier = relations.replaced_by(reader.connection, numbers, up_to)
            rivals = [memory for proposal in waiting for memory in proposal.memories[-_LONGEST_CHAIN:]]
            level = self.add([*_in_order(reader, later), *rivals, *_in_order(reader, earlier)], up_to)


def overview(context: Context, scope: str | None, limit: int) -> Graph:
    """The most useful proposals, the latest chains, and then the latest memories."""
    selection, warnings = _Selection(), _try_for_names(context)
    with context.read() as reader:
        queue = QueueReader(reader)
        for proposal in queue.by_number(queue.numbers(QueueFilter(scope=scope), limit=limit // 4)):
            if len(proposal.memories) > 1 and len(selection.found) < limit // 2:
                selection.add(proposal.memories[-_LONGEST_CHAIN:], limit)
        retired = relations.latest_changed(reader.connection, State.SUPERSEDED, scope, limit // 8)
        selection.follow(reader, selection.add(_in_order(reader, retired), limit), limit * 7 // 8)
        latest = relations.latest_changed(reader.connection, State.ACTIVE, scope, limit)
        selection.add(_in_order(reader, latest), limit)
    return _drawn(context, selection, None, warnings)


def _try_for_names(context: Context) -> list[str]:
    """Gives a warning if the store cannot be written. The rest of a graph needs only to read it."""
    try:
        catch_up_names(context)
    except StoreError as error:
        return [f"the ties by name may be out of date: {error.message}"]
    return []


def named(context: Context, name: str, scope: str | None, limit: int) -> Graph:
    """The memories that name a file or symbol, with their chains and rivals."""
    selection = _Selection()
    catch_up_names(context)
    with context.read() as reader:
        naming = names.naming(reader.connection, plain_name(name), [scope] if scope else None, limit)
        selection.follow(reader, selection.add(_in_order(reader, naming), limit), limit)
    return _drawn(context, selection, None, ())


def around(context: Context, recaller: Recaller, id: str, limit: int) -> Graph:
    """A memory, its chain and rivals, those that share a name, its neighbours in meaning, and theirs."""
    selection, warnings = _Selection(), _try_for_names(context)
    with context.read() as reader:
        focus = reader.get(id)
        selection.found[focus.id] = focus
        selection.follow(reader, [focus], min(limit, max(2, limit // 2)))
        for name in chain(*names.of_memories(reader.connection, [number(focus.id, "m")]).values()):
            naming = names.naming(reader.connection, name, {focus.scope, GLOBAL}, limit)
            selection.add(_in_order(reader, naming), limit * 2 // 3)
    pairs: list[tuple[Memory, Memory]] = []
    try:
        first = [] if focus.purged else _neighbours(recaller, focus, _NEIGHBOURS, selection.found)
        pairs += [(focus, close) for close in first]
        pairs += [(a, b) for a in first for b in _neighbours(recaller, a, _SECOND_NEIGHBOURS, {})]
    except ModelUnavailable as error:
        warnings.append(f"neighbours are left out: {error.message}")
    selection.neighbours = {frozenset((a.id, b.id)) for a, b in pairs}
    near = [number(memory.id, "m") for _, memory in pairs]
    with context.read() as reader:
        selection.follow(reader, selection.add(_in_order(reader, near), limit), limit)
    return _drawn(context, selection, focus.id, warnings)


def _in_order(reader: MemoryReader, numbers: Sequence[int]) -> list[Memory]:
    found = reader.by_number(numbers)
    return [found[each] for each in numbers if each in found]


def _neighbours(recaller: Recaller, memory: Memory, most: int, known: Mapping[str, Memory]) -> list[Memory]:
    question = Question(
        query=memory.text,
        scopes=list(dict.fromkeys([memory.scope, GLOBAL])),
        limit=most + 1 + min(len(known), _LONGEST_CHAIN),
        mode=Mode.SEMANTIC,
        without=frozenset(),
        most_to_embed=_MOST_TO_EMBED,
    )
    hits = sorted(recaller.search(question).hits, key=lambda hit: -(hit.similarity or 0))
    close = (hit.memory for hit in hits if (hit.similarity or 0) >= _NEAR)
    return [other for other in close if other.id != memory.id and other.id not in known][:most]


def _drawn(context: Context, selection: _Selection, focus: str | None, warnings: Sequence[str]) -> Graph:
    found = selection.found
    with context.read() as reader:
        over = relations.proposals_over(reader.connection, [number(id, "m") for id in found], 2 * len(found))
        waiting = QueueReader(reader).by_number(over)
        numbered = names.of_memories(reader.connection, [number(id, "m") for id in found])
    by_memory = {id: numbered[number(id, "m")] for id in found if number(id, "m") in numbered}
    edges: dict[frozenset[str], Edge] = {}
    disputes = (edge for proposal in waiting for edge in _disputes(proposal))
    for edge in (*_chains(found.values()), *disputes, *_shared_names(by_memory, found)):
        if edge.source in found and edge.target in found:
            edges.setdefault(frozenset((edge.source, edge.target)), edge)
    near = _nearness(context, selection, focus, set(edges))
    return Graph(
        focus=focus,
        memories=tuple(found.values()),
        edges=(*edges.values(), *near),
        warnings=tuple(warnings),
        names=by_memory,
    )


def _shared_names(named: Mapping[str, Sequence[str]], found: Mapping[str, Memory]) -> Iterator[Edge]:
    """Each memory is tied to the first that has the name, since tying every pair would be unreadable."""
    spelt = {name for own in named.values() for name in own}
    holders = defaultdict(list)
    for id, own in named.items():
        for name in sorted({ending for whole in own for ending in spellings(whole)} & spelt):
            holders[name].append(id)
    for name, ids in holders.items():
        for at, id in enumerate(ids):
            scopes = (found[id].scope, GLOBAL)
            alike = (o for o in ids[:at] if found[o].scope in scopes or found[id].scope == GLOBAL)
            if first := next(alike, None):
                yield Edge(kind=Tie.NAME, source=first, target=id, name=name)


def _chains(memories: Iterable[Memory]) -> Iterator[Edge]:
    for memory in memories:
        if memory.superseded_by:
            kind = Tie.MERGED if memory.merged else Tie.SUPERSEDED
            yield Edge(kind=kind, source=memory.id, target=memory.superseded_by, directed=True)


def _disputes(proposal: Proposal) -> Iterator[Edge]:
    steps = [(op.memory, op.into, op.action) for op in proposal.operations if op.into]
    undirected = [(a.id, b.id, proposal.action) for a, b in pairwise(proposal.memories)]
    for source, target, action in steps or undirected:
        yield Edge(
            kind=Tie.DUPLICATE if action is Action.MERGE else Tie.CONFLICT,
            source=source,
            target=target,
            directed=bool(steps),
            proposal=proposal.id,
            doubtful=proposal.tier is Tier.MAYBE,
        )


def _nearness(
    context: Context, selection: _Selection, focus: str | None, tied: set[frozenset[str]]
) -> Iterator[Edge]:
    """The neighbours that were searched for, and each active memory's closest among these."""
    import numpy as np

    memories = [m for m in selection.found.values() if m.state is State.ACTIVE or m.id == focus]
    cache, model = StoredCache(context.database), context.settings.models.embedder
    stored = cache.vectors(model, {digest(memory.text) for memory in memories})
    if not (known := [memory for memory in memories if digest(memory.text) in stored]):
        return
    matrix = np.stack([np.frombuffer(stored[digest(memory.text)], np.float32) for memory in known])
    drawn = set(tied)
    for memory, cosines in zip(known, matrix @ matrix.T, strict=True):
        others = (at for at in np.argsort(-cosines, kind="stable") if known[at] is not memory)
        for rank, at in enumerate(others):
            pair, cosine = frozenset((memory.id, known[at].id)), round(float(cosines[at]), 3)
            is_close = rank < _CLOSE_EACH and cosine >= _CLOSE
            if pair not in drawn and (is_close or pair in selection.neighbours):
                drawn.add(pair)
                yield Edge(kind=Tie.NEAR, source=memory.id, target=known[at].id, similarity=cosine)
