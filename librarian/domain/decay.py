"""How a memory fades."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from librarian.domain.memory import Memory

ARCHIVE_BELOW = 0.2


@dataclass(frozen=True)
class DecayPolicy:
    half_lives: Mapping[str, float]  # by type, in active days; a type without one never fades

    def strength(self, type: str, confidence: float, pinned: bool, use_count: int, idle_days: int) -> float:
        half_life = self.half_lives.get(type)
        if half_life is None or pinned:
            return confidence
        return confidence * math.pow(0.5, idle_days / (half_life * (1 + math.log1p(use_count))))

    def has_faded(self, memory: Memory) -> bool:
        if memory.pinned or memory.tracking or memory.type not in self.half_lives:
            return False
        now = self.strength(memory.type, memory.confidence, False, memory.use_count, memory.idle_days)
        return now < ARCHIVE_BELOW


def days_after(active_days: Sequence[date], day: date) -> int:
    """How many of the sorted `active_days` come after `day`."""
    return len(active_days) - bisect_right(active_days, day)
