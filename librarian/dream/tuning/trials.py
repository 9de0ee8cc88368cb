"""Whether a refitted judge does better than another, on decisions that neither was fitted on."""

from dataclasses import dataclass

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
