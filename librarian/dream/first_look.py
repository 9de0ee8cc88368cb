"""Weighs a scope's candidates by the cheap signals, a batch a task."""

from collections.abc import Iterator

import numpy as np

from librarian.domain.ports import Progress
from librarian.dream.candidates import Shelf
from librarian.dream.nearest import Space
from librarian.dream.pairing import Batch, batches_of, measure
from librarian.dream.term_index import Rows
from librarian.judge.doubt import HOPELESS
from librarian.judge.model import Judge
from librarian.judge.statement import reader
from librarian.judge.weighing import Weighed, weigh


def hopeful(judge: object, shelf: Shelf, a: Rows, b: Rows, progress: Progress) -> Iterator[Weighed]:
    """Those of the pairs that the cheap signals do not rule out. The shelf's crew has shared `judge`."""
    if not (batches := batches_of(shelf, a, b)):
        return
    desk, done = shelf.crew.share(_Desk(shelf)), 0
    results = shelf.crew.map(_Desk.weigh, batches, desk, shelf.shared_space, judge)
    for (rows, _), weighed in zip(batches, results, strict=True):
        done += len(rows)
        if len(batches) > 1:
            progress("judging", done, len(a))
        if weighed.pairs:
            yield weighed


class _Desk:
    """A shelf, and the texts that have been read from it. Each worker has its own."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._read = reader()

    def weigh(self, space: Space, judge: Judge, batch: Batch) -> Weighed:
        weighed = weigh(judge, measure(self._shelf.join(space), batch, judge.worthy, self._read))
        return weighed.take(np.flatnonzero(weighed.related >= HOPELESS))
