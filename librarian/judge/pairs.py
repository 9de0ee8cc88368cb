"""Pairs of memories with their signals, held as columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from librarian.domain.memory import Memory
from librarian.judge.forest import Signals

# What a scope's other memories say counts for nothing up to the first size, and in full from the second.
_SMALL_SCOPE, _FULL_SCOPE = 6, 24


@dataclass(frozen=True)
class Pairs:
    """`new` is the later of each pair. If times do not say, it is the one that speaks more of change."""

    old: Sequence[Memory]
    new: Sequence[Memory]
    signals: Signals

    def __len__(self) -> int:
        return len(self.old)

    @classmethod
    def joined(cls, batches: Sequence["Pairs"]) -> "Pairs":
        names = batches[0].signals if batches else ()
        return cls(
            [memory for batch in batches for memory in batch.old],
            [memory for batch in batches for memory in batch.new],
            {name: np.concatenate([batch.signals[name] for batch in batches]) for name in names},
        )

    def take(self, rows: NDArray[np.intp]) -> "Pairs":
        return Pairs(
            [self.old[row] for row in rows.tolist()],
            [self.new[row] for row in rows.tolist()],
            {name: column[rows] for name, column in self.signals.items()},
        )

    def texts(self) -> list[tuple[str, str]]:
        return [(old.text, new.text) for old, new in zip(self.old, self.new, strict=True)]


def scope_known(signals: Signals) -> NDArray[np.float32]:
    """From 0 for a pair that stands alone to 1 for one among many."""
    return np.clip((signals["scope_size"] - _SMALL_SCOPE) / (_FULL_SCOPE - _SMALL_SCOPE), 0, 1)
