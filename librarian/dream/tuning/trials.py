"""Whether a refitted judge does better than another, on decisions that neither was fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from librarian.dream.tuning.votes import Answer, Vote

_SUREST = 0.99  # so that one slip of the hand does not decide the trial
_LEAST_SPARED, _LEAST_SHARE = 2, 0.1  # of the mistakes; chance alone gives less


@dataclass(frozen=True, kw_only=True)
class Trial:
    """A mistake is a yes that would not be queued, or a no that would. The loss is the mean log loss."""

    decisions: int
    mistakes_before: float
    mistakes_after: float
    loss_before: float
    loss_after: float

    @property
    def better(self) -> bool:
        """A lower loss alone is had by being surer of what is queued anyway, which spares nobody a key."""
        spared = self.mistakes_before - self.mistakes_after
        return (
            spared >= max(_LEAST_SPARED, _LEAST_SHARE * self.mistakes_before)
            and self.loss_after < self.loss_before
        )


def compare_judges(
    votes: "Sequence[Vote]", before: "Mapping[Vote, Answer]", after: "Mapping[Vote, Answer]"
) -> Trial:
    import numpy as np

    from librarian.dream.tuning.votes import shares

    weights, yes = shares(votes), np.array([vote.yes for vote in votes])

    def mistakes(answers: "Mapping[Vote, Answer]") -> float:
        return round(float(weights @ (yes != [answers[vote].queued for vote in votes])), 2)

    def loss(answers: "Mapping[Vote, Answer]") -> float:
        scores = np.minimum([answers[vote].score for vote in votes], _SUREST)
        return round(float(np.average(-np.log(np.where(yes, scores, 1 - scores)), weights=weights)), 4)

    return Trial(
        decisions=len({vote.decision for vote in votes}),
        mistakes_before=mistakes(before),
        mistakes_after=mistakes(after),
        loss_before=loss(before),
        loss_after=loss(after),
    )
