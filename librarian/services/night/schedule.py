"""When a dream is due: one success a local night, and a failure retried after a growing wait."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta

from librarian.domain.change import Dream, DreamState
from librarian.services.context import Context
from librarian.store.history import dreams

_FIRST_WAIT = timedelta(minutes=5)
_MOST_DOUBLINGS = 5  # so the longest wait is 2 hours 40 minutes


def night_around(moment: datetime, hour: int) -> tuple[datetime, datetime]:
    """The local `hour` before the moment, and the one after. They are 23 to 25 hours apart."""
    today = moment.astimezone().date()
    starts = [_first_at(today + timedelta(days), hour) for days in (-1, 0, 1, 2)]
    return max(start for start in starts if start <= moment), min(start for start in starts if start > moment)


def _first_at(day: date, hour: int) -> datetime:
    """An hour that daylight saving repeats is its first showing; one that it skips is the hour after."""
    readings = [datetime.combine(day, time(hour, fold=fold)).astimezone(UTC) for fold in (0, 1)]
    return min(readings) if min(readings).astimezone().hour == hour else max(readings)


def next_dream(context: Context) -> datetime:
    now = context.now()
    start, end = night_around(now, context.settings.dream.hour)
    with context.database.read() as connection:
        tonight = dreams.latest_between(connection, start, end)
    if any(dream.state is DreamState.DONE for dream in tonight):
        return end
    if not tonight or tonight[0].started_at > now:  # the second, if the clock has been set back
        return now
    wait = _FIRST_WAIT * 2 ** min(len(tonight) - 1, _MOST_DOUBLINGS)
    retry: datetime = (tonight[0].finished_at or tonight[0].started_at) + wait
    return max(now, min(retry, end))


def is_due(context: Context) -> bool:
    return next_dream(context) <= context.now()


def recent_dreams(context: Context, limit: int | None) -> list[Dream]:
    """The latest first. One that is marked as running while nobody holds the lock was killed."""

    def read() -> list[Dream]:
        with context.database.read() as connection:
            return dreams.latest(connection, limit)

    found = read()
    if found and found[0].state is DreamState.RUNNING and not context.database.is_dreaming():
        again = read()  # it may have just ended
        if again[0] == found[0]:
            again[0] = replace(found[0], state=DreamState.FAILED, warnings=(dreams.INTERRUPTED,))
        return again
    return found
