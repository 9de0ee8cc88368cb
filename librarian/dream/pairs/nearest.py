"""The exact search for a scope's neighbours: a blocked matrix product, and the best of each line."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from librarian.dream.pairs.term_index import GRAIN, Rows, TermIndex
from librarian.nlp.embedder import Vectors
from librarian.text.strings import exact_form

NEIGHBOURS = 24
NOBODY = -1.0  # the closeness of a neighbour that is not there
_ROWS_WHILE_CACHED = 8  # their scores are worked on while the processor's cache holds them
_CELLS_WHILE_CACHED = 1 << 18
_GROUPS = 512  # at least, of a line's scores


class Neighbours(NamedTuple):
    """A line for each row that was searched, the closest first. Of two as close, the earlier row leads."""

    rows: Rows
    closeness: Vectors


class Space:
    """Closeness is the mean of two cosines: of the vectors, and of the terms weighted by rarity."""

    def __init__(
        self, texts: Sequence[str], headings: Sequence[str | None], vectors: Vectors, terms: TermIndex
    ) -> None:
        self.terms = terms
        # Whole numbers add exactly, so a score is the same in any block of rows and on any machine.
        self._vectors = vectors * np.float32(GRAIN)
        np.rint(self._vectors, out=self._vectors)
        # Where there are no headings, `distinct` has left no copies.
        self._forms = _numbered(list(map(exact_form, texts))) if any(headings) else np.arange(len(texts))
        self._headings = _numbered(headings)
        self._copies = np.flatnonzero(self._forms[1:] == self._forms[:-1]) + 1

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_vectors": self._vectors.astype(np.int16)}  # half as much to send

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _vectors=state["_vectors"].astype(np.float32))

    def cosine(self, a: Rows, b: Rows) -> Vectors:
        return np.asarray(np.einsum("ij,ij->i", self._vectors[a], self._vectors[b]) / GRAIN**2)

    def nearest(self, blocks: Sequence[Rows]) -> Neighbours:
        """The neighbours of these rows, which come in blocks of which the first is the largest."""
        size = len(self._vectors)
        room = np.empty((len(blocks[0]), size), dtype=np.float32)
        step = max(_CELLS_WHILE_CACHED // size, _ROWS_WHILE_CACHED)
        found = []
        for block in blocks:
            scores = product(self._vectors, block, room)
            for start in range(0, len(block), step):
                rows, lines = block[start : start + step], scores[start : start + step]
                self.terms.add_overlap(rows, lines)
                self._hide_copies(rows, lines)
                found.append(_best(lines, min(NEIGHBOURS, size)))
        best, close = map(np.concatenate, zip(*found, strict=True))
        return Neighbours(best, np.maximum(close / (2 * GRAIN**2), NOBODY))

    def _hide_copies(self, rows: Rows, lines: Vectors) -> None:
        """A text is no neighbour of itself, and one repeated under many headings counts once or twice."""
        lines[np.arange(len(rows)), rows] = -np.inf
        if not len(self._copies):
            return
        for row, line in zip(rows.tolist(), lines, strict=True):
            line[self._forms == self._forms[row]] = -np.inf
            line[self._copies[self._headings[self._copies] != self._headings[row]]] = -np.inf


class WordSpace(Space):
    """Every vector is zero, so that closeness is half the cosine of the terms. No copy is hidden."""

    def __init__(self, terms: TermIndex) -> None:
        super().__init__([], [], np.zeros((len(terms), 1), dtype=np.float32), terms)


def product(vectors: Vectors, block: Rows, room: Vectors) -> Vectors:
    return np.asarray(np.matmul(vectors[block], vectors.T, out=room[: len(block)]))


def _best(lines: Vectors, width: int) -> tuple[Rows, Vectors]:
    """The columns of each line's `width` highest scores, and those scores.

    Partitioning a whole line costs more than its product did. The best of each group of columns is cheap
    to find, and gives a bar that `width` scores reach and few others do.
    """
    count, size = lines.shape
    depth = max(size // _GROUPS, 1)
    groups = size // depth
    tops = lines[:, : depth * groups].reshape(count, depth, groups).max(axis=1)
    bar = np.partition(tops, groups - width, axis=1)[:, groups - width, None]
    reaching = np.flatnonzero(lines >= bar)
    line, column = np.divmod(reaching, size)
    scores = lines.reshape(-1)[reaching]
    kept = np.lexsort((-scores, line))[np.searchsorted(line, np.arange(count))[:, None] + np.arange(width)]
    return column[kept], scores[kept]


def _numbered(values: Sequence[str | None]) -> Rows:
    numbers: dict[str | None, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)
