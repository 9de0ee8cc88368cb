"""Lives through the corpus twice, and says whether the dream still does what it should."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import select

from librarian.domain.errors import ModelUnavailable
from librarian.domain.ports import Progress, no_progress
from librarian.domain.times import Clock
from librarian.library import Library, Settings
from librarian.store import tables
from librarian.store.db.database import Database
from librarian.store.db.model_cache import StoredCache
from librarian.store.db.open import database_for
from librarian.text.strings import counted
from replay.regression.corpus import Case, Floor, load_cases, load_floors
from replay.regression.days import Days, Decisions, PinnedClock
from replay.regression.grade import Grade, grade
from replay.regression.projects import Story, grade_story
from replay.scratch import scratch_library, with_models

LibraryFactory = Callable[[Settings, Clock], AbstractContextManager[Library]]
"""Opens an empty library. It is called once for each run, and the first stays open during the second."""

# Pairs a night. Left to its usual budget, a large NLI model alone takes minutes over the corpus.
_NLI_BUDGET = 12


@dataclass(frozen=True, kw_only=True)
class ReplayReport:
    failures: tuple[str, ...]
    classes: Mapping[str, Grade] = field(default_factory=dict)
    floors: Mapping[str, Floor] = field(default_factory=dict)
    llm_calls: int = 0
    nights: int = 0
    memories: int = 0

    @property
    def passed(self) -> bool:
        return not self.failures


def run_replay(
    settings: Settings | None = None,
    *,
    open_library: LibraryFactory = scratch_library,
    cases: Sequence[Case] | None = None,
    floors: Mapping[str, Floor] | None = None,
    nli_budget: int = _NLI_BUDGET,
    server: str | None = None,
    progress: Progress = no_progress,
) -> ReplayReport:
    """By default: the shipped settings, corpus and floors, in temporary homes.

    The second run imports in another order and skips the quiet nights. Neither may change a decision, and
    nor may the database: with `server`, a PostgreSQL URL, the first run is there and the second on SQLite.
    """
    settings = with_models(settings or Settings.defaults(), nli_budget=nli_budget)
    cases = load_cases() if cases is None else cases
    floors = load_floors() if floors is None else floors
    clock = PinnedClock()
    try:
        with scratch_library(settings, clock, server) if server else open_library(settings, clock) as one:
            first = Days(cases, one, clock, order=0).live(progress)
            clock = PinnedClock()
            with open_library(settings, clock) as other:
                _share_answers(one, other)
                second = Days(cases, other, clock, order=1).live(
                    lambda stage, done, total: progress(f"{stage} in another order", done, total),
                    every_night=False,
                )
        classes = grade(cases, first)
        if floors.keys() - classes.keys():  # the rest are kinds of line that a repository disproves
            with scratch_library(with_models(settings, nli="off"), PinnedClock(), server) as library:
                classes |= grade_story(Story.named("orchard"), library)
    except ModelUnavailable as error:
        return ReplayReport(failures=(f"{error.message} ({error.hint})",))
    llm_calls = first.llm_calls + second.llm_calls
    failures = [*regressions(classes, floors), *_differences(first, second)]
    if llm_calls:
        failures.append(f"the dream made {counted(llm_calls, 'LLM call')}, and must make none")
    return ReplayReport(
        failures=tuple(failures),
        classes=classes,
        floors=floors,
        llm_calls=llm_calls,
        nights=first.nights,
        memories=sum(len(case.memories) for case in cases),
    )


def _share_answers(giver: Library, taker: Library) -> None:
    """The NLI model is most of a run's time. Vectors are cheap, so each run makes its own."""
    answers: dict[str, dict[tuple[str, str], Any]] = defaultdict(dict)
    with closing(_database(giver)) as database, database.read() as connection:
        for row in connection.execute(select(tables.answers)):
            answers[row.model][row.first, row.second] = row.answer
    with closing(_database(taker)) as database:
        for model, some in answers.items():
            StoredCache(database).save_answers(model, some)


def _database(library: Library) -> Database:
    url = library.settings.database_url
    return database_for(library.home, library.now, url.get_secret_value() if url else None)


def regressions(classes: Mapping[str, Grade], floors: Mapping[str, Floor]) -> Iterator[str]:
    for name, floor in floors.items():
        for measure in ("precision", "recall"):
            reached, least = getattr(classes[name], measure), getattr(floor, measure)
            if reached < least:
                yield f"{name}: {measure} is {reached:.3f}, under its floor of {least:.2f}"


def _differences(first: Decisions, second: Decisions) -> Iterator[str]:
    for part in ("merged", "faded", "filed", "queue", "active"):
        if differing := getattr(first, part) ^ getattr(second, part):
            yield f"two runs differ in what was {part.replace('queue', 'queued')}, first at {min(differing)}"
            return
