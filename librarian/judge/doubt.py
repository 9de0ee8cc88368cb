"""Which pairs are doubtful: those that a dearer opinion could move."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from librarian.judge.odds import Weighed
from librarian.judge.rules import plain_case

HOPELESS = -3.0  # log-odds; a reading almost never lifts a pair from below this into the queue
# How far from even a reading can carry a pair of short notes, and a pair of a document's lines.
_REACH_IN_NOTES, _REACH_IN_DOCUMENTS = -HOPELESS, 1.5
_CLEAR_KIND = 1.5
_PER_MEMORY = 2  # a memory gives way to one other at most, so its third-best pair is not worth the time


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
