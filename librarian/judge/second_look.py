"""Which pairs are doubtful enough for the NLI model, and how its reading moves their odds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from librarian.judge.forest import Odds
from librarian.judge.pairs import Pairs
from librarian.nlp.nli import Reading

# Outside these log-odds, a reading almost never changes what is queued.
HOPELESS, CERTAIN = -3.0, 3.0
_PER_MEMORY = 2  # a memory gives way to one other at most, so its third-best pair is not worth the time


@dataclass(frozen=True, eq=False)
class Blend:
    """A linear model over the cheap log-odds, the two answers and, if it has weights for it, the state."""

    weights: tuple[float, ...]  # a constant, the cheap log-odds, entailment, contradiction
    state: NDArray[np.float64]

    def log_odds(self, cheap: Odds, readings: Sequence[Reading]) -> Odds:
        constant, *weights = self.weights
        odds = constant + (answers(cheap, readings) * weights).sum(axis=1)
        if len(self.state):
            odds += [(reading.state * self.state).sum() for reading in readings]
        return np.asarray(odds)


@dataclass(frozen=True, eq=False)
class SecondLook:
    """Blends for whether a pair is related, and for whether it is a conflict."""

    model: str  # the NLI model whose state `own` can read
    own: tuple[Blend, Blend]
    other: tuple[Blend, Blend]  # for any other model, from its answers alone

    def revise(
        self, model: str, related: Odds, conflict: Odds, readings: Sequence[Reading]
    ) -> tuple[Odds, Odds]:
        known = model == self.model and len(readings[0].state) == len(self.own[0].state)
        first, second = self.own if known else self.other
        return first.log_odds(related, readings), second.log_odds(conflict, readings)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "SecondLook":
        def blends(name: str) -> tuple[Blend, Blend]:
            first, second = (
                Blend(tuple(map(float, blend["weights"])), np.array(blend["state"], dtype=float))
                for blend in data[name]
            )
            if not len(first.weights) == len(second.weights) == 4 or first.state.shape != second.state.shape:
                raise ValueError("its second look is not complete")
            return first, second

        return cls(str(data["model"]), blends("own"), blends("other"))

    def to_json(self) -> dict[str, Any]:
        return {"model": self.model} | {
            name: [{"weights": blend.weights, "state": blend.state.tolist()} for blend in blends]
            for name, blends in (("own", self.own), ("other", self.other))
        }


_UNMOVED = Blend((0.0, 1.0, 0.0, 0.0), np.zeros(0))
UNREAD = SecondLook("", (_UNMOVED, _UNMOVED), (_UNMOVED, _UNMOVED))
"""For a judge that was fitted without an NLI model."""


def answers(cheap: Odds, readings: Sequence[Reading]) -> NDArray[np.float64]:
    """The cheap log-odds, beside the probabilities of entailment and contradiction."""
    said = np.exp(np.clip([(reading.entailment, reading.contradiction) for reading in readings], -30, 30))
    return np.column_stack([cheap, said / (1 + said.sum(axis=1, keepdims=True))])


def doubtful(pairs: Pairs, related: Odds) -> NDArray[np.intp]:
    """The pairs that another opinion could move into the queue or out of it, the most doubtful first."""
    asked: dict[str, int] = {}
    rows = []
    for row in np.argsort(-related, kind="stable").tolist():
        if related[row] < HOPELESS:
            break
        old = pairs.old[row].id
        asked[old] = asked.get(old, 0) + 1
        if related[row] < CERTAIN and asked[old] <= _PER_MEMORY:
            rows.append(row)
    return np.array(sorted(rows, key=lambda row: abs(related[row])), dtype=np.intp)
