"""A token bucket for each caller. It holds a minute's worth, so a burst is not refused."""

import math
import time
from collections.abc import Callable

from librarian.web.errors import HttpError


class RateLimit:
    """For the event loop's thread alone."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}

    def admit(self, caller: str) -> None:
        now, per_second = self._clock(), self._per_minute / 60
        left, then = self._buckets.get(caller, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * per_second)
        if left < 1:
            raise HttpError(
                429,
                f"over {self._per_minute:,} requests a minute came from {caller}, which is the limit",
                headers={"Retry-After": str(math.ceil((1 - left) / per_second))},
            )
        self._buckets[caller] = (left - 1, now)
