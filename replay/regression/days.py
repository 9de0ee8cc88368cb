"""Acts out the corpus on a library: each day's imports, uses and rejections, and the night's dream."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from librarian.domain.ports import Progress, no_progress
from librarian.library import ChangeAction, Library, MemoryFilter, Proposal, QueueFilter
from replay.regression.corpus import Case, statements
from replay.scratch import whole_dream

_WORKING_HOUR = time(10)  # after everything that the corpus says on that day
_UNTIL_THE_DREAM = timedelta(hours=17)
_SUNDAY = 6


class PinnedClock:
    def __init__(self) -> None:
        self.now = datetime(2026, 1, 1, tzinfo=UTC)

    def __call__(self) -> datetime:
        return self.now


@dataclass(frozen=True, order=True)
class Proposed:
    """A proposal, by the corpus's ids, so that two runs can be compared."""

    memories: tuple[str, ...]  # sorted
    label: str
    keep: str  # empty for a contested pair
    tier: str
    score: float
    group: str


@dataclass(frozen=True, kw_only=True)
class Decisions:
    """Everything that a run decided, each with the day that its dream followed."""

    merged: frozenset[tuple[date, tuple[str, ...]]] = frozenset()
    faded: frozenset[tuple[date, str]] = frozenset()
    filed: frozenset[tuple[date, Proposed]] = frozenset()
    rejected: frozenset[tuple[date, Proposed]] = frozenset()
    queue: frozenset[Proposed] = frozenset()  # the last morning's, without the doubtful ones
    active: frozenset[str] = frozenset()
    nights: int = 0
    llm_calls: int = 0


class Days:
    """`order` seeds the order in which each day's memories are imported."""

    def __init__(self, cases: Sequence[Case], library: Library, clock: PinnedClock, order: int = 0) -> None:
        self._cases, self._library, self._clock = cases, library, clock
        self._statements = statements(cases)
        self._shuffle = random.Random(order).shuffle
        self._names: dict[str, str] = {}  # the corpus's id for each of the store's

    def eventful(self) -> set[date]:
        """The days whose dream has something to do."""
        days = {day for memory in self._statements.values() for day in (memory.day, memory.fades) if day}
        return days | {case.rejected for case in self._cases if case.rejected}

    def calendar(self) -> list[date]:
        """The days on which something happens, and Sundays, so that a holiday has dreams too."""
        busy = self.eventful() | {day for memory in self._statements.values() for day in memory.used}
        span = (min(busy) + timedelta(days=n) for n in range((max(busy) - min(busy)).days + 1))
        return [day for day in span if day in busy or day.weekday() == _SUNDAY]

    def work(self, day: date) -> None:
        """Import and use the day's memories, and leave the clock at the hour of its dream."""
        self._clock.now = datetime.combine(day, _WORKING_HOUR, UTC)
        memories = self._library.memories
        if records := [record for case in self._cases for record in case.records(day)]:
            self._shuffle(records)
            self._library.import_records(records, source=f"agent notes of {day}")
            self._names = {m.id: str(m.external_id) for m in memories.find(MemoryFilter(state=None))}
        if used := [id for id, name in self._names.items() if day in self._statements[name].used]:
            memories.note_use(*used)
        self._clock.now += _UNTIL_THE_DREAM

    def live(self, progress: Progress = no_progress, *, every_night: bool = True) -> Decisions:
        """Work through the calendar; dream every night, or on eventful ones. Raises `ModelUnavailable`."""
        merged, faded, filed, rejected, llm_calls = set(), set(), set(), set(), 0
        calendar = self.calendar()
        nights = set(calendar) if every_night else self.eventful()
        for done, day in enumerate(calendar):
            progress("Replaying nights", done, len(calendar))
            self.work(day)
            if day not in nights:
                continue
            rejected |= {(day, proposal) for proposal in self._reject(day)}
            report = whole_dream(self._library)
            for change in report.applied:
                if change.action is ChangeAction.MERGE:
                    merged.add((day, self._named(change.memories)))
                else:
                    faded |= {(day, name) for name in self._named(change.memories)}
            filed |= {(day, self._proposed(proposal)) for proposal in (*report.proposed, *report.doubtful)}
            llm_calls += report.llm_calls
        return Decisions(
            merged=frozenset(merged),
            faded=frozenset(faded),
            filed=frozenset(filed),
            rejected=frozenset(rejected),
            queue=frozenset(map(self._proposed, self._library.queue.pending())),
            active=frozenset(self._named(memory.id for memory in self._library.memories.find())),
            nights=len(nights),
            llm_calls=llm_calls,
        )

    def _reject(self, day: date) -> list[Proposed]:
        unwanted = {name for case in self._cases if case.rejected == day for name in case.ids}
        pending = self._library.queue.pending(QueueFilter(tier=None)) if unwanted else []
        chosen = [proposal for proposal in pending if unwanted.issuperset(self._named(proposal.members))]
        for proposal in chosen:
            self._library.queue.reject(str(proposal.id))
        return [self._proposed(proposal) for proposal in chosen]

    def _named(self, ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(self._names[id] for id in ids))

    def _proposed(self, proposal: Proposal) -> Proposed:
        return Proposed(
            memories=self._named(proposal.members),
            label=str(proposal.label or proposal.action),
            keep=self._names[proposal.keep] if proposal.keep else "",
            tier=str(proposal.tier),
            score=proposal.score,
            group=proposal.group or "",
        )
