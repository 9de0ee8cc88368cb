"""A library that nothing of the user's can reach, and that leaves nothing behind."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from tempfile import TemporaryDirectory

from pydantic import SecretStr

from librarian.domain.errors import ModelUnavailable
from librarian.domain.ports import Progress, no_progress
from librarian.domain.times import Clock
from librarian.library import DreamReport, DreamState, Library, Settings
from librarian.store.search.postgres_address import scratch_schema


@contextmanager
def scratch_library(settings: Settings, clock: Clock, server: str | None = None) -> Iterator[Library]:
    """An empty library in a temporary home. With `server`, its store is a temporary schema at that URL."""
    with (
        TemporaryDirectory(prefix="librarian-") as home,
        scratch_schema(server) if server else nullcontext() as url,
    ):
        own = settings.model_copy(update={"database_url": url and SecretStr(url)})
        with Library(home, settings=own, clock=clock, actor="operator") as library:
            yield library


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
