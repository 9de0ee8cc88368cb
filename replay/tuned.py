"""Replay as the last check of a tuning."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from librarian.domain.errors import ModelUnavailable
from librarian.domain.ports import Progress, no_progress
from librarian.domain.times import Clock
from librarian.library import Library, Settings
from librarian.settings import ModelSettings
from librarian.store.home.tunings import Filed, TuningFolder
from replay.regression.corpus import Floor
from replay.regression.grade import Grade
from replay.replaying import regressions, run_replay
from replay.scratch import scratch_library

_ROOM = 0.05  # about what the shipped floors leave


def replay_tuned(models: ModelSettings, tuning: Path, progress: Progress = no_progress) -> list[str]:
    """What fails with these models and this tuning.

    The floors are set for the shipped models. Other models get floors just under what they reach untuned.
    """

    @contextmanager
    def tuned_library(settings: Settings, clock: Clock) -> Iterator[Library]:
        with scratch_library(settings, clock) as library:
            TuningFolder(library.home).adopt(Filed(1, tuning, rolled_back=False).read())
            yield library

    settings = Settings.defaults().model_copy(update={"models": models})
    tuned = run_replay(settings, open_library=tuned_library, progress=progress)
    if not tuned.classes:
        raise ModelUnavailable(f"nothing was tuned, since replay could not run: {tuned.failures[0]}")
    if tuned.passed or models == Settings.defaults().models:
        return list(tuned.failures)
    floors = _lowered(tuned.floors, run_replay(settings, progress=progress).classes)
    under_ours = set(regressions(tuned.classes, tuned.floors))
    return [*regressions(tuned.classes, floors), *(f for f in tuned.failures if f not in under_ours)]


def _lowered(floors: Mapping[str, Floor], untuned: Mapping[str, Grade]) -> dict[str, Floor]:
    def least(floor: float, reached: float) -> float:
        if floor == reached == 1:  # what is still perfect has to stay so
            return floor
        return min(floor, round(reached - _ROOM, 2))

    return {
        name: Floor(
            precision=least(floor.precision, untuned[name].precision),
            recall=least(floor.recall, untuned[name].recall),
        )
        for name, floor in floors.items()
    }
