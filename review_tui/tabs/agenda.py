"""Which proposals are listed, and what the operator has picked in them.

The list is fixed when it is drawn up. A decided proposal keeps its row and a new one gets none, so the row
after the cursor is always the one that the operator saw there.
"""

from collections.abc import Sequence

from librarian.library import Library, Outcome, QueueFilter
from librarian.services.review.agenda import MORNING
from librarian.services.review.preview import Choice


class Agenda:
    def __init__(self, library: Library) -> None:
        self._queue, self._review = library.queue, library.review
        self.name = ""
        self.where = MORNING
        self.ids: list[str] = []
        self.waiting: list[str] = []  # the listed ones that still match the filter
        self.unlisted: list[str] = []
        self.settled: str | None = None  # just decided, if that may be all that has happened
        self.choices: dict[str, Choice] = {}

    def draw_up(self, where: QueueFilter) -> None:
        listing = self._review.listing(where)
        self.where, self.name, self.ids = where, listing.name, listing.opening

    def reread(self) -> None:
        settled, self.settled = self.settled, None
        # The usual key takes one proposal out of the queue, which a count confirms at a fraction of the cost.
        if settled in self.waiting and self._queue.count(self.where) == len(self.waiting + self.unlisted) - 1:
            self.waiting.remove(settled)
            return
        listing = self._review.listing(self.where)
        listed, pending = set(self.ids), set(listing.ids)
        self.waiting = [id for id in self.ids if id in pending]
        self.unlisted = [id for id in listing.ids if id not in listed]
        if not self.unlisted:
            self.name = listing.whole_name

    def next_waiting(self, after: int) -> int:
        """The row of the next proposal to decide, or else the one past the last."""
        waiting = set(self.waiting)
        return next(
            (row for row in range(after + 1, len(self.ids)) if self.ids[row] in waiting), len(self.ids)
        )

    def choice(self, id: str | None) -> Choice:
        return self.choices.get(str(id), Choice())

    def accept_each(self, ids: Sequence[str]) -> Outcome:
        """Each as its preview showed it: an adjusted one with its adjustments."""
        total = Outcome()
        adjusted = [([id], self.choices[id]) for id in ids if id in self.choices]
        for some, choice in [([id for id in ids if id not in self.choices], Choice()), *adjusted]:
            outcome = self._queue.accept_each(some, keep=choice.keep, drop=choice.drop)
            total.changes.extend(outcome.changes)
            total.refused.extend(outcome.refused)
        return total
