"""A library that nothing of the user's can reach, and that leaves nothing behind."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from librarian.domain.errors import ModelUnavailable
from librarian.domain.ports import Progress, no_progress
from librarian.domain.times import Clock
from librarian.library import DreamReport, DreamState, Library, Settings

# The store reads this itself, whatever settings it is given.
_DATABASE_URL = "LIBRARIAN_DATABASE_URL"


@contextmanager
def scratch_library(settings: Settings, clock: Clock) -> Iterator[Library]:
    """An empty library in a temporary home."""
    url = os.environ.pop(_DATABASE_URL, None)
    try:
        with (
            TemporaryDirectory(prefix="librarian-") as home,
            Library(home, settings=settings, clock=clock, actor="operator") as library,
        ):
            yield library
    finally:
        if url is not None:
            os.environ[_DATABASE_URL] = url


def defaults_with(**models: object) -> Settings:
    """The shipped settings with other models, whatever the environment says."""
    return with_models(Settings.defaults(), **models)


def with_models(settings: Settings, **models: object) -> Settings:
    return settings.model_copy(update={"models": settings.models.model_copy(update=models)})


def whole_dream(library: Library, progress: Progress = no_progress) -> DreamReport:
    """A pass that skipped a model would show, or measure, something else: it raises `ModelUnavailable`."""
    report = library.dream(progress=progress)
    if report.state is not DreamState.DONE:
        raise ModelUnavailable(
            f"the dream {report.warnings[0]}",
            hint="a model's first use downloads it, so run this once with the network on",
        )
    return report
