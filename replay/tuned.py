"""Replay as the last check of a tuning."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from librarian.domain.errors import ModelUnavailable
from librarian.domain.ports import Progress, no_progress
from librarian.domain.times import Clock
from librarian.library import Library, Settings
from librarian.settings import ModelSettings
from librarian.store.tunings import Filed, TuningFolder
from replay.replaying import run_replay
from replay.scratch import scratch_library


def replay_tuned(models: ModelSettings, tuning: Path, progress: Progress = no_progress) -> list[str]:
    """What fails with these models and this tuning.

    The floors are set for the shipped models. Where other models fall short untuned, that is their floor.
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
    untuned = run_replay(settings, progress=progress).classes
    excused = tuple(
        f"{name}: {measure} "
        for name, grade in untuned.items()
        for measure in ("precision", "recall")
        if getattr(tuned.classes[name], measure) >= getattr(grade, measure)
    )
    return [failure for failure in tuned.failures if not failure.startswith(excused)]
