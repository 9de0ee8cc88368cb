"""The clock, and the one way that times are written."""

import os
from collections.abc import Callable
from datetime import UTC, datetime

from librarian.domain.errors import BadInput
from librarian.text.strings import one_line

Clock = Callable[[], datetime]

_YEARS = range(1971, 9000)  # with room for any time zone and any snooze
EARLIEST = datetime.min.replace(tzinfo=UTC)


def as_utc(moment: datetime) -> datetime:
    """The same instant in UTC. A time without a zone is taken to be UTC."""
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)


def system_clock() -> datetime:
    """Now, unless `LIBRARIAN_NOW` pins the clock."""
    pinned = os.environ.get("LIBRARIAN_NOW", "").strip()
    if not pinned:
        return datetime.now(UTC)
    try:
        if (moment := as_utc(datetime.fromisoformat(pinned))).year not in _YEARS:
            raise BadInput(f"LIBRARIAN_NOW is in the year {moment.year}, outside {_YEARS[0]} to {_YEARS[-1]}")
        return moment
    except (ValueError, OverflowError):
        raise BadInput(
            f"LIBRARIAN_NOW is '{one_line(pinned, 40)}', which is not an ISO 8601 time",
            hint="write it like 2026-12-01T03:00:00Z, or unset it",
        ) from None


def iso(moment: datetime) -> str:
    return as_utc(moment).isoformat().replace("+00:00", "Z")


def end_of_day(moment: datetime) -> datetime:
    return moment.replace(hour=23, minute=59, second=59, microsecond=0)


def latest(*moments: datetime | None) -> datetime | None:
    """The latest of the times that are known."""
    return max((moment for moment in moments if moment), default=None)


def later_expiry(one: datetime | None, other: datetime | None) -> datetime | None:
    """None stands for never, which is the later."""
    return one and other and max(one, other)
