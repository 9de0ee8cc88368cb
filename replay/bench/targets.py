"""What the benchmark holds its measurements to."""

from collections.abc import Iterator
from dataclasses import dataclass

from replay.bench.stopwatch import Timing

LARGE = 10_000  # under this, loading the embedder alone is much of a night
LARGEST = 100_000
FEW, MANY = 50, 100  # new memories in a day


@dataclass(frozen=True)
class Check:
    what: str
    value: float
    under: float | None  # None: there is no target at this size

    @property
    def missed(self) -> bool:
        return self.under is not None and self.value >= self.under


@dataclass(frozen=True, kw_only=True)
class Run:
    """The nights of one store."""

    size: int
    texts: int  # the distinct ones, at the first night
    first: Timing
    few: Timing
    many: Timing
    quiet: Timing
    status_ratio: float


def checks(run: Run) -> Iterator[Check]:
    first, large, largest = run.first, run.size >= LARGE, run.size >= LARGEST

    def check(what: str, value: float, under: float, applies: bool = True) -> Check:
        return Check(f"{run.size:,}: {what}", value, under if applies else None)

    yield check("the first night / its floor", first.cpu_seconds / first.floor, 1.3, largest)
    # The floor is timed inside the dream, so each needless vector would raise it.
    yield check("texts embedded beyond one of each", max(first.embedded - run.texts, 0), 1)
    nights = (first, run.few, run.many, run.quiet)
    yield check("peak memory, GB", max(night.peak_mb for night in nights) * 2**20 / 1e9, 2, largest)
    yield check(f"a night with {FEW} new / the first", run.few.cpu_seconds / first.cpu_seconds, 0.1, large)
    yield check(
        f"a night with {MANY} new / the first", run.many.cpu_seconds / first.cpu_seconds, 0.02, largest
    )
    yield check("nights with nothing new that loaded a model", run.quiet.loaded_a_model, 1)
    yield check("status / import sqlmodel, typer", run.status_ratio, 2.5)
