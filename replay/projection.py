"""What a first dream would take on a larger store and on many workers, from one that was measured."""

from dataclasses import dataclass

from replay.stopwatch import EMBEDDING, JUDGING, LOADING, NLI, PICKING, PRODUCT, Timing

_QUADRATIC = (PRODUCT, PICKING)  # each memory is scored against its whole scope
_SPREAD = (EMBEDDING, *_QUADRATIC, JUDGING, NLI)  # what `dream --cluster` gives to its workers


@dataclass(frozen=True)
class Projection:
    """CPU seconds. Moving data and scheduling tasks are left out, so a real cluster is slower."""

    spread: dict[str, float]  # by stage
    serial: float  # on the writer's machine

    def seconds(self, workers: int) -> float:
        return self.serial + sum(self.spread.values()) / workers


def project(first: Timing, growth: float, nli_budget: int) -> Projection:
    """For a store `growth` times as large, whose scopes all grow alike."""
    factors = dict.fromkeys(_QUADRATIC, growth**2)
    factors |= {LOADING: 1, NLI: min(growth, nli_budget / max(first.nli_pairs, 1))}
    grown = {stage: seconds * factors.get(stage, growth) for stage, seconds in first.stages.items()}
    return Projection(
        spread={stage: seconds for stage, seconds in grown.items() if stage in _SPREAD},
        serial=sum(seconds for stage, seconds in grown.items() if stage not in _SPREAD),
    )
