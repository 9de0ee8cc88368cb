"""Pairs with the odds that the judge gives them, and which of them a second opinion could move."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from librarian.judge.forest import Odds
from librarian.judge.model import Judge
from librarian.judge.pairs import Pairs
from librarian.judge.rules import PLAIN_CASE, plain_case, ruled_odds

HOPELESS = -3.0  # log-odds; a reading almost never lifts a pair from below this into the queue
# How far from even a reading can carry a pair of short notes, and a pair of a document's lines.
_REACH_IN_NOTES, _REACH_IN_DOCUMENTS = -HOPELESS, 1.5
_CLEAR_KIND = 1.5
_PER_MEMORY = 2  # a memory gives way to one other at most, so its third-best pair is not worth the time


@dataclass(frozen=True)
class Weighed:
    pairs: Pairs
    related: Odds  # that a pair is a duplicate or a conflict
    conflict: Odds  # that, if so, it is a conflict
    nli: Odds  # the part of `related` that the NLI model added

    @classmethod
    def joined(cls, batches: Sequence["Weighed"]) -> "Weighed":
        related, conflict, nli = (
            np.concatenate([np.zeros(0), *(getattr(batch, name) for batch in batches)])
            for name in ("related", "conflict", "nli")
        )
        return cls(Pairs.joined([batch.pairs for batch in batches]), related, conflict, nli)

    def take(self, rows: NDArray[np.intp]) -> "Weighed":
        return Weighed(self.pairs.take(rows), self.related[rows], self.conflict[rows], self.nli[rows])


def weigh(judge: Judge, pairs: Pairs) -> Weighed:
    """By the cheap signals and the rules."""
    if not pairs:
        return Weighed.joined([])
    fitted = judge.related(pairs.signals)
    related = np.where(plain_case(pairs), np.maximum(fitted, PLAIN_CASE), fitted) + ruled_odds(pairs)
    return Weighed(pairs, related, judge.conflict.log_odds(pairs.signals), np.zeros(len(pairs)))


def in_doubt(weighed: Weighed) -> NDArray[np.bool_]:
    """Whether it is unclear that a pair is related, or clear but for whether it is a conflict."""
    if not weighed.pairs:
        return np.zeros(0, dtype=bool)
    document = weighed.pairs.signals["document"]
    reach = (1 - document) * _REACH_IN_NOTES + document * _REACH_IN_DOCUMENTS
    unclear_kind = (np.abs(weighed.conflict) < _CLEAR_KIND) & (document < 0.5)
    unclear = (weighed.related >= -reach) & ((weighed.related < reach) | unclear_kind)
    return np.asarray(unclear & ~plain_case(weighed.pairs))


def doubtful(weighed: Weighed) -> NDArray[np.intp]:
    """The places of the pairs that are worth asking about, the most doubtful first."""
    seen: Counter[str] = Counter()
    rows = []
    unsure = in_doubt(weighed)
    for row in np.argsort(-weighed.related, kind="stable").tolist():
        old = weighed.pairs.old[row].id
        seen[old] += 1
        if unsure[row] and seen[old] <= _PER_MEMORY:
            rows.append(row)
    return np.array(sorted(rows, key=lambda row: abs(weighed.related[row])), dtype=np.intp)
