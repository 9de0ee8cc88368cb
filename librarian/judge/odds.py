"""Pairs with the odds that the judge gives them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from librarian.judge.forest import Odds
from librarian.judge.model import Judge
from librarian.judge.pairs import Pairs
from librarian.judge.rules import PLAIN_CASE, plain_case, ruled_odds


@dataclass(frozen=True)
class Weighed:
    pairs: Pairs
    related: Odds  # that a pair is a duplicate or a conflict
    conflict: Odds  # that, if so, it is a conflict
    nli: Odds  # the part of `related` that the NLI model added

    @classmethod
    def joined(cls, batches: Sequence["Weighed"]) -> "Weighed":
        related, conflict, nli = (
            np.concatenate([np.zeros(0), *(getattr(batch, name) for batch in batches)])
            for name in ("related", "conflict", "nli")
        )
        return cls(Pairs.joined([batch.pairs for batch in batches]), related, conflict, nli)

    def take(self, rows: NDArray[np.intp]) -> "Weighed":
        return Weighed(self.pairs.take(rows), self.related[rows], self.conflict[rows], self.nli[rows])


def weigh(judge: Judge, pairs: Pairs) -> Weighed:
    """By the cheap signals and the rules."""
    if not pairs:
        return Weighed.joined([])
    fitted = judge.related(pairs.signals)
    related = np.where(plain_case(pairs), np.maximum(fitted, PLAIN_CASE), fitted) + ruled_odds(pairs)
    return Weighed(pairs, related, judge.conflict.log_odds(pairs.signals), np.zeros(len(pairs)))
