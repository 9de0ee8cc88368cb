"""How the NLI model's reading moves a pair's odds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from librarian.judge.forest import Odds, Signals
from librarian.judge.pairs import Pairs, scope_known
from librarian.nlp.nli import NliAnswer

ROWS = 4


@dataclass(frozen=True, eq=False)
class Blend:
    """A linear model over the cheap log-odds, the two answers and, if it has weights for it, the state.

    The NLI model is a far better judge of short notes than of a document's lines, and it matters more
    where there is no scope to consult. So there are four rows of weights: notes alone, notes in a scope,
    lines alone and lines in a scope. A pair gets a mix of them.
    """

    weights: NDArray[np.float64]  # a constant, the cheap log-odds, entailment, contradiction
    state: NDArray[np.float64]

    def log_odds(self, cheap: Odds, readings: Sequence[NliAnswer], signals: Signals) -> Odds:
        odds = self.weights[:, 0] + (answers(cheap, readings)[:, None] * self.weights[:, 1:]).sum(axis=2)
        if self.state.size:
            odds += [(reading.state * self.state).sum(axis=1) for reading in readings]
        document, known = signals["document"], scope_known(signals)
        shares = [style * scope for style in (1 - document, document) for scope in (1 - known, known)]
        return np.asarray((np.column_stack(shares) * odds).sum(axis=1))


@dataclass(frozen=True, eq=False)
class SecondLook:
    """Blends for whether a pair is related, and for whether it is a conflict."""

    model: str  # the NLI model whose state `own` can read
    own: tuple[Blend, Blend]
    other: tuple[Blend, Blend]  # for any other model, from its answers alone

    def revise(
        self, model: str, pairs: Pairs, cheap: tuple[Odds, Odds], readings: Sequence[NliAnswer]
    ) -> tuple[Odds, Odds]:
        named = Path(model).name == Path(self.model).name  # on the hub, or as a folder
        known = named and len(readings[0].state) == self.own[0].state.shape[1]
        related, conflict = (
            blend.log_odds(odds, readings, pairs.signals)
            for blend, odds in zip(self.own if known else self.other, cheap, strict=True)
        )
        return related, conflict

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "SecondLook":
        def blends(name: str) -> tuple[Blend, Blend]:
            first, second = (
                Blend(np.array(blend["weights"], float).reshape(ROWS, 4), np.array(blend["state"], float))
                for blend in data[name]
            )
            if first.state.shape != second.state.shape or first.state.shape[:-1] != (ROWS,):
                raise ValueError("its second look is not complete")
            return first, second

        return cls(str(data["model"]), blends("own"), blends("other"))

    def to_json(self) -> dict[str, Any]:
        return {"model": self.model} | {
            name: [{"weights": blend.weights.tolist(), "state": blend.state.tolist()} for blend in blends]
            for name, blends in (("own", self.own), ("other", self.other))
        }


_UNMOVED = Blend(np.array([[0.0, 1.0, 0.0, 0.0]] * ROWS), np.zeros((ROWS, 0)))
UNREAD = SecondLook("", (_UNMOVED, _UNMOVED), (_UNMOVED, _UNMOVED))
"""For a judge that was fitted without an NLI model."""


def answers(cheap: Odds, readings: Sequence[NliAnswer]) -> NDArray[np.float64]:
    """The cheap log-odds, beside the probabilities of entailment and contradiction."""
    said = np.exp(np.clip([(reading.entailment, reading.contradiction) for reading in readings], -30, 30))
    return np.column_stack([cheap, said / (1 + said.sum(axis=1, keepdims=True))])
