"""Turns candidate pairs into what the judge weighs: put in order of time, compared, and measured."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

import numpy as np

from librarian.domain.memory import Memory
from librarian.dream.pairs.candidates import Shelf, chunks
from librarian.dream.pairs.scope_signals import edited_with, neighbour_signals
from librarian.dream.pairs.term_index import Rows
from librarian.dream.pairs.term_signals import term_signals
from librarian.judge.compare.comparison import compare
from librarian.judge.compare.signals import TEXT_SIGNALS, text_signals
from librarian.judge.forest import Signals
from librarian.judge.pairs import Pairs
from librarian.judge.text.statement import Statement, reader
from librarian.nlp.embedder import Vectors

Screen = Callable[[Signals], Rows]
"""Picks, by their neighbour signals alone, the pairs whose words are worth comparing."""

Batch = tuple[Rows, Rows]
"""The earlier row of each pair, and the later."""

_AT_ONCE = 2_048  # pairs
_EARLIER, _LATER = datetime(2000, 1, 1, tzinfo=UTC), datetime(2000, 1, 2, tzinfo=UTC)


def measured(shelf: Shelf, a: Rows, b: Rows, screen: Screen | None = None) -> Iterator[Pairs]:
    """The pairs of these rows with all their signals, a batch at a time."""
    read = reader()
    return filter(None, (measure(shelf, batch, screen, read) for batch in batches_of(shelf, a, b)))


def batches_of(shelf: Shelf, a: Rows, b: Rows) -> list[Batch]:
    """Also finds every neighbour that measuring them needs, so that it leaves the shelf as it is."""
    old, new = _in_order(shelf, a, b)
    shelf.search(edited_with(shelf, old, new))
    return [(old[part], new[part]) for part in chunks(len(old), _AT_ONCE) if len(old)]


def alone(texts: Sequence[tuple[str, str]], vectors: Vectors) -> Pairs:
    """Each pair as a scope of its own, the second text the later. `vectors` has a row for each text."""
    batches: list[Pairs] = []
    for place, (old, new) in enumerate(texts):
        shelf = Shelf(
            [Memory(id="a", text=old, created_at=_EARLIER), Memory(id="b", text=new, created_at=_LATER)],
            vectors[2 * place : 2 * place + 2],
        )
        shelf.candidates([0, 1])
        batches += measured(shelf, np.array([0]), np.array([1]))
    return Pairs.joined(batches)


def _in_order(shelf: Shelf, a: Rows, b: Rows) -> tuple[Rows, Rows]:
    """The earlier of each pair, and the later. Where times do not say, the shorter and the longer."""
    earlier, later = shelf.are_in_order(a, b), shelf.are_in_order(b, a)
    swap = later | (~earlier & (shelf.lengths[a] > shelf.lengths[b]))
    return np.where(swap, b, a), np.where(swap, a, b)


def measure(shelf: Shelf, batch: Batch, screen: Screen | None, read: Callable[[str], Statement]) -> Pairs:
    old, new = batch
    if screen:
        worthy = screen(neighbour_signals(shelf, old, new))
        old, new = old[worthy], new[worthy]
    if not len(old):
        return Pairs.joined([])
    memories = shelf.memories
    places, compared = [], []
    values: list[float] = []
    dated = shelf.are_in_order(old, new)
    for a, b, known in zip(old.tolist(), new.tolist(), dated.tolist(), strict=True):
        if not known and read(memories[a].text).news > read(memories[b].text).news:
            a, b = b, a
        comparison = compare(memories[a].text, memories[b].text, read)
        places.append((a, b))
        compared.append(comparison)
        for group in TEXT_SIGNALS:
            values += group(comparison).values()
    table = np.array(values, dtype=np.float32).reshape(len(places), -1)
    old, new = np.array(places).T
    return Pairs(
        [memories[row] for row in old.tolist()],
        [memories[row] for row in new.tolist()],
        neighbour_signals(shelf, old, new)
        | dict(zip(text_signals(compared[0]), table.T, strict=True))
        | term_signals(shelf, old, new, compared),
    )
