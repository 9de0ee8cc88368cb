"""How many requests each caller may make in any one minute."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from librarian.web.errors import HttpError


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._limit = RateLimitItemPerMinute(per_minute)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())

    def admit(self, caller: str) -> None:
        if not self._limiter.hit(self._limit, caller):
            wait = self._limiter.get_window_stats(self._limit, caller).reset_time - time.time()
            raise HttpError(
                429,
                f"over {self._limit.amount:,} requests a minute came from {caller}, which is the limit",
                headers={"Retry-After": str(max(1, math.ceil(wait)))},
            )
