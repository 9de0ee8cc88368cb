"""Finds each memory's neighbours in its scope, by meaning and by rare terms. It decides nothing."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from librarian.domain.memory import Memory
from librarian.domain.ports import Progress, no_progress
from librarian.domain.text import exact_form
from librarian.domain.times import EARLIEST
from librarian.dream.term_index import GRAIN, TermIndex
from librarian.nlp.embedder import Vectors

Rows = NDArray[np.intp]

# A pair is a candidate if each is among the other's NEIGHBOURS, and one among the other's _NEAREST. The rule
# is symmetric, so a night that starts from the new memories finds what a full pass would.
NEIGHBOURS = 24
_NEAREST = 8
_CELLS_AT_ONCE = 1 << 23  # 32 MB of scores
NOBODY = -1.0  # the closeness of a neighbour that is not there


def distinct(memories: Iterable[Memory], fresh: Collection[str]) -> tuple[list[Memory], list[int]]:
    """One memory for each set of exact copies, the last said, in an order that ids do not affect.

    Also gives the places of those that are fresh, or stand for one that is.
    """
    latest: dict[tuple[str, str | None], Memory] = {}
    changed = set()
    for memory in sorted(memories, key=lambda m: (m.created_at or EARLIEST, m.text, m.heading or "", m.id)):
        key = exact_form(memory.text), memory.heading
        latest[key] = memory
        if memory.id in fresh:
            changed.add(key)
    keys = sorted(latest, key=lambda key: (key[0], key[1] or ""))
    return [latest[key] for key in keys], [row for row, key in enumerate(keys) if key in changed]


class Shelf:
    """The distinct memories of one scope, with neighbours found as they are asked for.

    Closeness is the mean of two cosines: of the vectors, and of the terms weighted by rarity.
    """

    def __init__(self, memories: Sequence[Memory], vectors: Vectors) -> None:
        self.memories = memories
        self.times = np.array([m.created_at.timestamp() if m.created_at else np.nan for m in memories])
        _, batch, sizes = np.unique(self.times, return_inverse=True, return_counts=True)
        self.batch_sizes = sizes[batch]  # how many were said at the same moment
        self.terms = TermIndex([memory.text for memory in memories], self.times)
        # Whole numbers add exactly, so a score is the same whichever block of rows it was computed in.
        self._vectors = vectors * np.float32(GRAIN)
        np.rint(self._vectors, out=self._vectors)
        headed = any(memory.heading for memory in memories)  # otherwise `distinct` left no copies
        self._forms = _numbered(exact_form(m.text) if headed else m.text for m in memories)
        self._headings = _numbered(memory.heading for memory in memories)
        self._copies = np.flatnonzero(self._forms[1:] == self._forms[:-1]) + 1
        self.neighbours = np.zeros((len(memories), NEIGHBOURS), dtype=np.intp)
        self.closeness = np.full((len(memories), NEIGHBOURS), NOBODY, dtype=np.float32)
        self._searched = np.zeros(len(memories), dtype=bool)

    def candidates(self, fresh: Sequence[int], progress: Progress = no_progress) -> tuple[Rows, Rows]:
        """The candidate pairs that hold a fresh row, each once."""
        rows = np.array(fresh, dtype=np.intp)
        self.search(rows, progress)
        self.search(np.unique(self.neighbours[rows]), progress)
        which, rank = np.nonzero(self.closeness[rows] > NOBODY)
        a, b = rows[which], self.neighbours[rows[which], rank]
        back = np.concatenate([self.rank(b[part], a[part]) for part in chunks(len(a))])
        kept = (back < NEIGHBOURS) & (np.minimum(rank, back) < _NEAREST)
        size = len(self.memories)
        return np.divmod(np.unique(np.minimum(a, b)[kept] * size + np.maximum(a, b)[kept]), size)

    def rank(self, rows: Rows, others: Rows) -> Rows:
        """Each other's place among its row's neighbours; `NEIGHBOURS` if it has none."""
        found = (self.neighbours[rows] == others[:, None]) & (self.closeness[rows] > NOBODY)
        return np.where(found.any(axis=1), found.argmax(axis=1), NEIGHBOURS)

    def cosine(self, a: Rows, b: Rows) -> Vectors:
        return np.asarray(np.einsum("ij,ij->i", self._vectors[a], self._vectors[b]) / GRAIN**2)

    def search(self, rows: Rows, progress: Progress = no_progress) -> None:
        """Fill in these rows' `neighbours` and `closeness`, the closest first."""
        rows = rows[~self._searched[rows]]
        size = len(self.memories)
        width = min(NEIGHBOURS, size)
        for part in chunks(len(rows), max(_CELLS_AT_ONCE // size, 1)):
            if part.start:
                progress("comparing", part.start, len(rows))
            block = rows[part]
            scores = self._vectors[block] @ self._vectors.T
            for row, line in zip(block.tolist(), scores, strict=True):
                self.terms.add_overlap(row, line)
                self._hide_copies(row, line)
            best = np.sort(np.argpartition(scores, size - width, axis=1)[:, -width:], axis=1)
            close = np.take_along_axis(scores, best, axis=1) / (2 * GRAIN**2)
            order = np.argsort(-close, axis=1, kind="stable")
            self.neighbours[block, :width] = np.take_along_axis(best, order, axis=1)
            self.closeness[block, :width] = np.maximum(np.take_along_axis(close, order, axis=1), NOBODY)
        self._searched[rows] = True

    def _hide_copies(self, row: int, line: Vectors) -> None:
        """A text is no neighbour of itself, and one repeated under many headings counts once or twice."""
        line[row] = -np.inf
        if len(self._copies):
            line[self._forms == self._forms[row]] = -np.inf
            line[self._copies[self._headings[self._copies] != self._headings[row]]] = -np.inf


def chunks(count: int, size: int = 8_192) -> list[slice]:
    """Slices that cover `count` items: at least one, so that joining the results always works."""
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]


def _numbered(values: Iterable[str | None]) -> Rows:
    numbers: dict[str | None, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)
