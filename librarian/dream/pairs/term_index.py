"""Which memories of a scope hold which terms, and when each term was first and last said."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from librarian.judge.text.words import prose_and_code, words_in

Rows = NDArray[np.intp]

# Unit vectors are scaled by this and rounded. Two of their products stay under 2**24, where float32 is exact.
GRAIN = 1_024
_UNSEEN_TEXTS = 30  # assumed beside a scope's own, or in a tiny scope every shared term would look common
_COMMON = 2_000  # a term in more memories than this tells none apart, and is slow to look up


class TermIndex:
    """A term is a stem, a whole identifier, or the job of a tool. They are numbered in order of first use."""

    def __init__(self, texts: Sequence[str], times: NDArray[np.float64]) -> None:
        self.ids: dict[str, int] = {}
        readers = [_Runs(self.ids, is_code).__getitem__ for is_code in (0, 1)]
        flat: list[int] = []
        ends = [0]
        for text in texts:
            runs: list[tuple[int, ...]] = []
            for place, piece in enumerate(prose_and_code(text)):
                runs += map(readers[place % 2], piece.split())
            flat += dict.fromkeys(chain.from_iterable(runs))
            ends.append(len(flat))
        self._terms = np.array(flat, dtype=np.intp)
        self._row_starts = np.array(ends)
        self._sizes = np.diff(self._row_starts)
        rows = np.repeat(np.arange(len(texts)), self._sizes)

        self.count = counts = np.bincount(self._terms, minlength=len(self.ids))
        self.rarity = rarity = np.log((len(texts) + _UNSEEN_TEXTS) / (counts + 1))
        lengths = np.sqrt(np.bincount(rows, rarity[self._terms] ** 2, minlength=len(texts)))
        self._weights = np.rint(GRAIN * rarity[self._terms] / lengths[rows]).astype(np.float32)

        order = np.argsort(self._terms.astype(np.min_scalar_type(len(counts))), kind="stable")  # by radix
        self._holders, self._holder_weights = rows[order], self._weights[order]
        self._term_starts = np.cumsum(counts) - counts
        said = times[self._holders]
        self.first_said = np.fmin(np.fmin.reduceat(said, self._term_starts), np.inf)  # if never dated
        self.last_said = np.fmax(np.fmax.reduceat(said, self._term_starts), -np.inf)

    def __len__(self) -> int:
        return len(self._sizes)

    def of(self, rows: Rows) -> tuple[Rows, Rows]:
        """Every term of these rows, each after the place of its row among them."""
        sizes = self._sizes[rows]
        return np.arange(len(rows)).repeat(sizes), self._terms[_spans(self._row_starts[rows], sizes)]

    def cosine(self, first: Rows, second: Rows) -> NDArray[np.float32]:
        """Of the terms of each two rows."""
        keys, weights = [], []
        for rows in (first, second):
            pairs, terms = self.of(rows)
            keys.append(pairs << 32 | terms)
            weights.append(self._weights[_spans(self._row_starts[rows], self._sizes[rows])])
        shared, left, right = np.intersect1d(keys[0], keys[1], assume_unique=True, return_indices=True)
        products = np.bincount(shared >> 32, weights[0][left] * weights[1][right], len(first))
        return (products / GRAIN**2).astype(np.float32)

    def together(self, first: Rows, second: Rows) -> Rows:
        """For each two terms, how many memories hold both."""
        pairs, back = np.unique(first * len(self.ids) + second, return_inverse=True)
        marked = np.zeros(len(self._sizes), dtype=bool)
        found = []
        for pair in pairs.tolist():
            rarer, other = map(self._holding, divmod(pair, len(self.ids)))
            marked[rarer] = True
            found.append(np.count_nonzero(marked[other]))
            marked[rarer] = False
        return np.array(found, dtype=np.intp)[back]

    def _holding(self, term: int) -> Rows:
        start = self._term_starts[term]
        return self._holders[start : start + min(self.count[term], _COMMON)]

    def add_overlap(self, rows: Rows, scores: NDArray[np.float32]) -> None:
        """Add to each row's scores the cosine of its terms with each memory's, times `GRAIN` squared."""
        own = _spans(self._row_starts[rows], self._sizes[rows])
        lines, terms = np.arange(len(rows)).repeat(self._sizes[rows]), self._terms[own]
        counts = np.where(self.count[terms] > _COMMON, 0, self.count[terms])
        places = _spans(self._term_starts[terms], counts)
        cells = self._holders[places] + (lines * scores.shape[1]).repeat(counts)
        np.add.at(scores.reshape(-1), cells, self._holder_weights[places] * self._weights[own].repeat(counts))


class _Runs(dict[str, tuple[int, ...]]):
    """The terms in each run of characters between two spaces. A scope has few runs that are new."""

    def __init__(self, ids: dict[str, int], is_code: int) -> None:
        self._ids, self._is_code = ids, is_code

    def __missing__(self, run: str) -> tuple[int, ...]:
        ids = self._ids
        found = self[run] = tuple([ids.setdefault(term, len(ids)) for term in _terms_in(run, self._is_code)])
        return found


@lru_cache(1 << 16)
def _terms_in(run: str, is_code: int) -> tuple[str, ...]:
    terms: list[str] = []
    for word in words_in(run, is_code):
        if word.terms:
            terms += (*word.terms, f"job: {word.job}" if word.job else word.key)
    return tuple(dict.fromkeys(terms))


def _spans(starts: Rows, sizes: Rows) -> Rows:
    """The places from each start on, `sizes` of them, end to end."""
    return np.asarray(np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes))
