"""A small store, on the night of its first dream."""

from collections.abc import Iterator
from contextlib import contextmanager

from librarian.library import Library
from replay.regression.corpus import load_cases
from replay.regression.days import Days, PinnedClock
from replay.regression.projects import Story
from replay.scratch import defaults_with, scratch_library


@contextmanager
def demo_library() -> Iterator[Library]:
    """Months of the corpus's `demo` cases, and a project whose code has left its CLAUDE.md behind.

    It is not yet dreamt on. NLI, which is a large download, is off.
    """
    clock = PinnedClock()
    with scratch_library(defaults_with(nli="off"), clock) as library:
        days = Days([case for case in load_cases() if case.demo], library, clock)
        for day in days.calendar():
            days.work(day)
        story = Story.named("demo")
        root = story.begin(library.home, clock.now)
        story.move_on(root, clock.now)
        library.sources.track([root])
        yield library
