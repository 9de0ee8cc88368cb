"""Which memories of a scope hold which terms, and when each term was first and last said."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from librarian.judge.words import split_words

# Unit vectors are scaled by this and rounded. Two of their products stay under 2**24, where float32 is exact.
GRAIN = 1_024
_UNSEEN_TEXTS = 30  # assumed beside a scope's own, or in a tiny scope every shared term would look common
_COMMON = 2_000  # a term in more memories than this tells none apart, and is slow to look up


class TermIndex:
    def __init__(self, texts: Sequence[str], times: NDArray[np.float64]) -> None:
        self._ids: dict[str, int] = {}
        ids = self._ids
        flat: list[int] = []
        sizes = []
        for text in texts:
            found = _terms(text)
            flat += [ids.setdefault(term, len(ids)) for term in found]
            sizes.append(len(found))
        self._terms = np.array(flat, dtype=np.intp)
        self._row_starts = np.concatenate([[0], np.cumsum(sizes)])
        rows = np.repeat(np.arange(len(texts)), sizes)

        counts = np.bincount(self._terms, minlength=len(ids))
        rarity = np.log((len(texts) + _UNSEEN_TEXTS) / (counts + 1))
        lengths = np.sqrt(np.bincount(rows, rarity[self._terms] ** 2, minlength=len(texts)))
        self._weights = np.rint(GRAIN * rarity[self._terms] / lengths[rows]).astype(np.float32)

        order = np.argsort(self._terms, kind="stable")
        self._holders, self._holder_weights = rows[order], self._weights[order]
        self._counts, self._term_starts = counts, np.cumsum(counts) - counts
        first, last = np.full(len(ids), np.inf), np.full(len(ids), -np.inf)
        np.fmin.at(first, self._terms, times[rows])
        np.fmax.at(last, self._terms, times[rows])
        self.count: list[int] = counts.tolist()
        self.first_said: list[float] = first.tolist()
        self.last_said: list[float] = last.tolist()

    def of(self, row: int) -> set[int]:
        return set(self._terms[self._row_starts[row] : self._row_starts[row + 1]].tolist())

    def ids(self, terms: Iterable[str]) -> list[int]:
        return [self._ids[term] for term in terms if term in self._ids]

    def holding(self, term: int) -> set[int]:
        start = self._term_starts[term]
        return set(self._holders[start : start + min(self.count[term], _COMMON)].tolist())

    def add_overlap(self, row: int, scores: NDArray[np.float32]) -> None:
        """Add to each memory's score the cosine of its terms with this row's, times `GRAIN` squared."""
        own = slice(self._row_starts[row], self._row_starts[row + 1])
        terms = self._terms[own]
        counts = self._counts[terms]
        counts[counts > _COMMON] = 0
        ends = counts.cumsum()
        places = np.arange(counts.sum()) + (self._term_starts[terms] - ends + counts).repeat(counts)
        np.add.at(
            scores, self._holders[places], self._holder_weights[places] * self._weights[own].repeat(counts)
        )


def _terms(text: str) -> dict[str, None]:
    """A text's stems, whole identifiers and the jobs of the tools it names, in order of first use."""
    terms: list[str] = []
    for word in split_words(text):
        if word.terms:
            terms += word.terms
            terms.append(f"job: {word.job}" if word.job else word.key)
    return dict.fromkeys(terms)
