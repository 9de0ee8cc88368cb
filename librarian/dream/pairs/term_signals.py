"""What a scope's other memories say about the terms that a pair shares, and those that it does not."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from librarian.dream.pairs.candidates import Shelf
from librarian.dream.pairs.scope_signals import MANY, Column
from librarian.dream.pairs.term_index import Rows, TermIndex
from librarian.judge.compare.comparison import Comparison
from librarian.judge.compare.signals import ABSENT


class _Terms(NamedTuple):
    """Some terms of each pair, end to end."""

    pairs: Rows
    terms: Rows

    @classmethod
    def named(cls, index: TermIndex, names: Iterable[tuple[int, str]]) -> "_Terms":
        ids = index.ids
        found = [number for pair, name in names if name in ids for number in (pair, ids[name])]
        return cls(*np.array(found, dtype=np.intp).reshape(-1, 2).T)

    def among(self, others: "_Terms", *, invert: bool = False) -> "_Terms":
        mine, theirs = (side.pairs << 32 | side.terms for side in (self, others))
        theirs = np.append(np.sort(theirs), np.iinfo(np.intp).max)
        kept = (theirs[theirs.searchsorted(mine)] == mine) != invert
        return _Terms(self.pairs[kept], self.terms[kept])


def term_signals(shelf: Shelf, old: Rows, new: Rows, compared: Sequence[Comparison]) -> dict[str, Column]:
    index, count, size = shelf.terms, shelf.terms.count, len(old)
    before, after = _Terms(*index.of(old)), _Terms(*index.of(new))
    lost, gained = before.among(after, invert=True), after.among(before, invert=True)
    then, now = shelf.times[old], shelf.times[new]
    dated = shelf.are_in_order(old, new) & (len(shelf.memories) > 2)

    def least(side: _Terms, values: NDArray[Any], otherwise: float) -> NDArray[np.float64]:
        found = np.full(size, np.inf)
        np.minimum.at(found, side.pairs, values.astype(float))
        return np.where(found < np.inf, found, otherwise)

    def share(side: _Terms, holds: NDArray[np.bool_]) -> NDArray[np.float64]:
        total = np.bincount(side.pairs, minlength=size)
        return np.where(total > 0, np.bincount(side.pairs, holds, size) / np.maximum(total, 1), ABSENT)

    # A subject that other memories speak of too is a thing in its own right, not another name for this one.
    only_old = ((n, term) for n, pair in enumerate(compared) for term in pair.old.subject - pair.new.terms)
    only_new = ((n, term) for n, pair in enumerate(compared) for term in pair.new.subject - pair.old.terms)
    strangers = _Terms.named(index, only_old), _Terms.named(index, only_new)
    # A replaced name is not said again, and its replacement was not said before. A sibling's is.
    was, came = _swapped(index, compared, 0).among(lost), _swapped(index, compared, 1).among(gained)
    timed = {
        "was_still_said": least(was, index.last_said[was.terms] >= now[was.pairs], ABSENT),
        "now_said_before": least(came, index.first_said[came.terms] <= then[came.pairs], ABSENT),
        "lost_for_good": share(lost, index.last_said[lost.terms] < now[lost.pairs]),
        "gained_is_new": share(gained, index.first_said[gained.terms] > then[gained.pairs]),
    }
    signals = {name: np.where(dated, column, ABSENT) for name, column in timed.items()} | {
        **_shared(index, before.among(after), size),
        "other_subject": np.minimum(*(0 - least(side, -count[side.terms], 0) for side in strangers)),
        "swapped_elsewhere": np.minimum(*(least(side, count[side.terms], 0) for side in (was, came))),
    }
    return {name: column.astype(np.float32) for name, column in signals.items()}


def _swapped(index: TermIndex, compared: Sequence[Comparison], side: int) -> _Terms:
    swaps = ((n, pair.swaps[0][side]) for n, pair in enumerate(compared) if pair.swaps)
    return _Terms.named(index, ((n, term) for n, words in swaps for word in words for term in word.terms))


def _shared(index: TermIndex, shared: _Terms, size: int) -> dict[str, NDArray[Any]]:
    rarest_first = np.lexsort((shared.terms, index.count[shared.terms], shared.pairs))
    pairs, terms = shared.pairs[rarest_first], shared.terms[rarest_first]
    total = np.bincount(pairs, minlength=size)
    first = total.cumsum() - total
    rarest, on_topic = np.full(size, MANY), np.full(size, MANY)
    rarest[total > 0] = index.count[terms[first[total > 0]]]
    on_topic[total > 1] = index.together(terms[first[total > 1]], terms[first[total > 1] + 1])
    weight = np.bincount(pairs, 1 / (index.count[terms] - 1), size)
    return {"rarest_shared": rarest, "shared_weight": weight, "on_topic": on_topic}
