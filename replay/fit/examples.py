"""Turns labelled stores and pairs into the rows that a judge is fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from librarian.dream.pairs.candidates import Shelf, distinct
from librarian.dream.pairs.measure import alone, measured
from librarian.judge.pairs import Pairs
from librarian.nlp.vectors import CachedEmbedder
from librarian.text.strings import digest
from replay.evaluate.labelled import LabelledStore, TextPair
from replay.evaluate.score import RELATED, SAME, Gold

# Each store is shown whole, then without its times, and then thinned out, as a night early in its life
# would see it: there, a memory's closest neighbour is often a stranger.
_UNDATED, _THINNED = 0.3, 0.8  # their weights
_INDIRECT = 0.5  # the weight of two memories that only a chain of other pairs joins
_SIDE_BY_SIDE = 5.0  # with no scope to consult, the weight of two true lines that look alike


@dataclass(frozen=True)
class Examples:
    pairs: Pairs
    related: NDArray[np.bool_]
    conflict: NDArray[np.bool_]
    weight: NDArray[np.float64]  # zero where the gold is unsure
    weight_alone: NDArray[np.float64]  # for judging a pair by its texts alone
    store: NDArray[np.str_]
    in_store: NDArray[np.bool_]  # false for a pair given by itself
    dated: NDArray[np.bool_]  # false for the showing without times


def gather(stores: Sequence[LabelledStore], loose: Sequence[TextPair], embedder: CachedEmbedder) -> Examples:
    """Every candidate of every showing of every store, and then the loose pairs."""
    batches, rows = [], []  # a row has the fields of `Examples` that follow `pairs`
    for store in stores:
        gold = Gold(store.gold)
        listed = {frozenset(pair[:2]) for pair in store.gold if pair.label in RELATED}
        thinned = replace(store, memories=tuple(m for m in store.memories if int(digest(m.text), 16) % 5 < 2))
        for shown, share in ((store, 1.0), (store.undated(), _UNDATED), (thinned, _THINNED)):
            for pairs in _candidates(shown, embedder):
                batches.append(pairs)
                for old, new, timing in zip(pairs.old, pairs.new, pairs.signals["timing"], strict=True):
                    ids = old.id, new.id
                    if joined := gold.related.join(*ids):
                        weight = 1.0 if frozenset(ids) in listed else _INDIRECT
                    else:
                        weight = float(not gold.perhaps.join(*ids))
                    by_itself = weight if shown is store else 0.0
                    if timing < 0 and not joined:
                        by_itself *= _SIDE_BY_SIDE
                    conflict, dated = joined and not gold.same.join(*ids), shown is store or shown is thinned
                    rows.append((joined, conflict, weight * share, by_itself, store.name, True, dated))
    if loose := [pair for pair in loose if pair.label != "unsure" and pair.a != pair.b]:
        texts = [(pair.a, pair.b) for pair in loose]
        batches.append(alone(texts, embedder.vectors([text for pair in texts for text in pair])))
        for pair in loose:
            joined = pair.label in RELATED
            conflict, by_itself = joined and pair.label not in SAME, 1.0 if joined else 2 * _SIDE_BY_SIDE
            rows.append((joined, conflict, 1.0, by_itself, pair.store, False, True))
    return Examples(Pairs.joined(batches), *(np.array([row[n] for row in rows]) for n in range(7)))


def _candidates(store: LabelledStore, embedder: CachedEmbedder) -> Iterator[Pairs]:
    for scope in sorted({memory.scope for memory in store.memories}):
        members, _ = distinct((memory for memory in store.memories if memory.scope == scope), ())
        if len(members) > 1:
            shelf = Shelf(members, embedder.vectors([memory.text for memory in members]))
            yield from measured(shelf, *shelf.candidates(range(len(members))))
