"""Turns labelled stores and pairs into the rows that a judge is fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from librarian.dream.candidates import Shelf, distinct
from librarian.dream.pairing import alone, measured
from librarian.judge.pairs import Pairs
from librarian.nlp.vectors import CachedEmbedder
from replay.labelled import LabelledStore, TextPair
from replay.scoring import RELATED, SAME, Groups

_UNDATED = 0.35  # the weight of a store's second showing, without its times
_INDIRECT = 0.5  # of two memories that only a chain of other pairs joins
_UPDATE = 1.5  # of a listed update: a stale memory left in place costs more than a duplicate does
_LOOSE = 3.0  # of a pair given by itself, which someone picked for being hard


@dataclass(frozen=True)
class Examples:
    pairs: Pairs
    related: NDArray[np.bool_]
    conflict: NDArray[np.bool_]
    weight: NDArray[np.float64]  # zero where the gold is unsure
    store: NDArray[np.str_]
    in_store: NDArray[np.bool_]  # false for a pair given by itself
    as_said: NDArray[np.bool_]  # false for the second showing


def gather(stores: Sequence[LabelledStore], loose: Sequence[TextPair], embedder: CachedEmbedder) -> Examples:
    """Every candidate of every store, with its times and without, and then the loose pairs."""
    batches, rows = [], []
    for store in stores:
        related, same = Groups(store.gold, RELATED), Groups(store.gold, SAME)
        unsure = Groups(store.gold, RELATED | {"unsure"})
        listed = {frozenset(pair[:2]): pair.label for pair in store.gold if pair.label in RELATED}
        for shown, share in ((store, 1.0), (store.undated(), _UNDATED)):
            for pairs in _candidates(shown, embedder):
                batches.append(pairs)
                for old, new in zip(pairs.old, pairs.new, strict=True):
                    ids = old.id, new.id
                    if joined := related.join(*ids):
                        label = listed.get(frozenset(ids))
                        weight = _INDIRECT if label is None else 1.0 if label in SAME else _UPDATE
                    else:
                        weight = float(not unsure.join(*ids))
                    conflict = joined and not same.join(*ids)
                    rows.append((joined, conflict, weight * share, store.name, True, shown is store))
    if loose := [pair for pair in loose if pair.label != "unsure" and pair.a != pair.b]:
        texts = [(pair.a, pair.b) for pair in loose]
        batches.append(alone(texts, embedder.vectors([text for pair in texts for text in pair])))
        for pair in loose:
            joined = pair.label in RELATED
            weight = 1.0 if joined else _LOOSE
            rows.append((joined, joined and pair.label not in SAME, weight, pair.store, False, True))
    return Examples(Pairs.joined(batches), *(np.array([row[n] for row in rows]) for n in range(6)))


def _candidates(store: LabelledStore, embedder: CachedEmbedder) -> Iterator[Pairs]:
    for scope in sorted({memory.scope for memory in store.memories}):
        members, _ = distinct((memory for memory in store.memories if memory.scope == scope), ())
        if len(members) > 1:
            shelf = Shelf(members, embedder.vectors([memory.text for memory in members]))
            yield from measured(shelf, *shelf.candidates(range(len(members))))
