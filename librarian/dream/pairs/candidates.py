"""Finds each memory's neighbours in its scope, by meaning and by rare terms. It decides nothing."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from librarian.domain.memory import Memory
from librarian.domain.ports import Progress, no_progress
from librarian.domain.times import EARLIEST
from librarian.dream.order import is_undated, said_by
from librarian.dream.pairs.nearest import NEIGHBOURS, NOBODY, Space, WordSpace
from librarian.dream.pairs.term_index import Rows, TermIndex
from librarian.nlp.embedder import Vectors
from librarian.nlp.workers import ALONE, Crew
from librarian.text.strings import exact_form

# A pair is a candidate if each is among the other's NEIGHBOURS, and one among the other's _NEAREST. The rule
# is symmetric, so a night that starts from the new memories finds what a full pass would.
_NEAREST = 8
_CELLS_AT_ONCE = 1 << 25  # 128 MB of scores
_FEWEST_ROWS, _MOST_ROWS = 384, 1_024  # in a smaller block the product waits for memory
_BLOCKS_A_TASK = 4
_KEPT_BACK = ("crew", "space", "terms", "shared_space")


def distinct(memories: Iterable[Memory], fresh: Collection[str]) -> tuple[list[Memory], list[int]]:
    """One memory for each set of exact copies, the last said, in an order that ids do not affect.

    Also gives the places of those that are fresh, or stand for one that is.
    """
    latest: dict[tuple[str, str], Memory] = {}
    changed = set()
    for memory in memories:
        key = exact_form(memory.text), memory.heading or ""
        if (other := latest.setdefault(key, memory)) is not memory:
            latest[key] = max(memory, other, key=_lateness)
        if memory.id in fresh:
            changed.add(key)
    keys = sorted(latest)
    return [latest[key] for key in keys], [row for row, key in enumerate(keys) if key in changed]


def _lateness(memory: Memory) -> tuple[datetime, str, str]:
    return memory.created_at or EARLIEST, memory.text, memory.id


class Shelf:
    """The distinct memories of one scope, with neighbours found as they are asked for."""

    def __init__(self, memories: Sequence[Memory], vectors: Vectors | None, crew: Crew = ALONE) -> None:
        """With no `vectors`, neighbours are found by their terms alone, and copies count among them."""
        self.memories = memories
        self.crew = crew
        texts, headings = [m.text for m in memories], [m.heading for m in memories]
        self.times = np.array([said.timestamp() if said else np.nan for said in map(said_by, memories)])
        self._undated = np.array(list(map(is_undated, memories)))
        _, batch, sizes = np.unique(self.times, return_inverse=True, return_counts=True)
        self.batch_sizes = sizes[batch]  # how many were said at the same moment
        self._by_time = np.argsort(self.times, kind="stable")
        self.terms = TermIndex(texts, self.times)
        self.lengths = np.array(list(map(len, texts)))
        self.space = WordSpace(self.terms) if vectors is None else Space(texts, headings, vectors, self.terms)
        self.neighbours = np.zeros((len(memories), NEIGHBOURS), dtype=np.intp)
        self.closeness = np.full((len(memories), NEIGHBOURS), NOBODY, dtype=np.float32)
        self._searched = np.zeros(len(memories), dtype=bool)

    @cached_property
    def shared_space(self) -> object:
        return self.crew.share(self.space)

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the space by itself, and of each memory only what the judge reads."""
        state = {name: value for name, value in vars(self).items() if name not in _KEPT_BACK}
        return state | {"memories": [(memory.id, memory.text, memory.heading) for memory in self.memories]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        memories = [Memory(id=id, text=text, heading=heading) for id, text, heading in state["memories"]]
        vars(self).update(state, memories=memories, crew=ALONE)

    def join(self, space: Space) -> "Shelf":
        """On a worker, give the shelf its space back."""
        self.space, self.terms = space, space.terms
        return self

    def are_in_order(self, old: Rows, new: Rows) -> NDArray[np.bool_]:
        """Whether each `new` is known to have been said after its `old`."""
        return np.asarray((self.times[old] < self.times[new]) & ~self._undated[new])

    def said_at(self, moment: float) -> Rows:
        start, end = (self.times.searchsorted(moment, side, self._by_time) for side in ("left", "right"))
        return self._by_time[start:end]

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

    def search(self, rows: Rows, progress: Progress = no_progress) -> None:
        """Fill in these rows' `neighbours` and `closeness`, the closest first."""
        if not len(rows := rows[~self._searched[rows]]):
            return
        blocks = [rows[part] for part in chunks(len(rows), block_rows(len(self.memories)))]
        tasks = [blocks[part] for part in chunks(len(blocks), _BLOCKS_A_TASK)]
        done = 0
        for best, close in self.crew.map(Space.nearest, tasks, self.shared_space):
            searched = rows[done : done + len(best)]
            self.neighbours[searched, : best.shape[1]] = best
            self.closeness[searched, : best.shape[1]] = close
            done += len(best)
            if len(tasks) > 1:
                progress("comparing", done, len(rows))
        self._searched[rows] = True


def block_rows(size: int) -> int:
    """How many rows of a scope of this size one product takes."""
    return min(max(_CELLS_AT_ONCE // size, _FEWEST_ROWS), _MOST_ROWS)


def chunks(count: int, size: int = 8_192) -> list[slice]:
    """Slices that cover `count` items: at least one, so that joining the results always works."""
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]
