"""How the store stands, and whether the nights are going well."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from librarian.domain.change import Dream, DreamState
from librarian.domain.pairs import Tier
from librarian.domain.proposal import QueueFilter
from librarian.services.context import Context
from librarian.services.night import schedule
from librarian.services.purge import finish
from librarian.store.history import dreams
from librarian.store.queue.reader import QueueReader
from librarian.text.strings import counted

# A day, and room for a change of the clocks and for a schedule's next tick.
_OVERDUE = timedelta(hours=26)
_TREND_DREAMS = 7


@dataclass(frozen=True, kw_only=True)
class Status:
    memories: dict[str, int]  # by state
    pending: int  # the morning's queue
    doubtful: int
    snoozed: int
    last_dream: Dream | None
    next_dream: datetime
    warnings: tuple[str, ...]
    health: tuple[int, ...]  # the score at the end of each recent dream, the earliest first
    home: str


def read(context: Context) -> Status:
    recent = schedule.recent_dreams(context, _TREND_DREAMS)
    last = next(iter(recent), None)
    upcoming = schedule.next_dream(context)
    cut_short = [
        f"the purge {facts['change']} has erased its text and not ended: {finish.TO_FINISH}"
        for facts in finish.unfinished(context)
    ]
    with context.read() as reader:
        queue = QueueReader(reader)
        success = next(iter(dreams.latest(reader.connection, 1, DreamState.DONE)), None)
        waiting_since = success.started_at if success else reader.first_written_at()
        return Status(
            memories=reader.count_by_state(),
            pending=queue.count(QueueFilter()),
            doubtful=queue.count(QueueFilter(tier=Tier.MAYBE)),
            snoozed=queue.count(QueueFilter(tier=None, snoozed=True)),
            last_dream=last,
            next_dream=upcoming,
            warnings=(*_warnings(last, success, waiting_since, reader.now), *cut_short),
            health=tuple(dream.health for dream in reversed(recent) if dream.health is not None),
            home=str(context.home),
        )


def _warnings(
    last: Dream | None, success: Dream | None, since: datetime | None, now: datetime
) -> Iterator[str]:
    if last:
        how = {DreamState.FAILED: " failed", DreamState.PARTIAL: " was incomplete"}.get(last.state, "")
        yield from (f"dream {last.id}{how}: {warning}" for warning in last.warnings)
    if since and now - since > _OVERDUE and not (last and last.state is DreamState.RUNNING):
        when = f"the last good dream was on {since.astimezone():%Y-%m-%d}" if success else "none has run yet"
        yield f"{counted((now - since).days, 'night')} missed: {when}"
