"""One home's memories, and all that can be done with them."""

import copy
import getpass
import os
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Self, TextIO

from librarian.domain.change import DreamReport
from librarian.domain.memory import GLOBAL, MemoryFilter, Record, Skipped
from librarian.domain.pairs import Verdict
from librarian.domain.ports import Progress, no_progress
from librarian.domain.proposal import Proposal
from librarian.domain.recalled import Mode, Recall
from librarian.domain.times import Clock, system_clock
from librarian.library.forgetting import Forgetting
from librarian.library.health import Insight
from librarian.library.memories import Agent, Memories
from librarian.library.queue import Queue, Review
from librarian.library.sources import Sources, TrackReport, track_found
from librarian.library.timeline import History
from librarian.library.tokens import Tokens
from librarian.library.tuning import Tunings
from librarian.library.upkeep import Upkeep
from librarian.services.check.report import CheckReport
from librarian.services.context import Context
from librarian.services.insight import status
from librarian.services.insight.events import Events
from librarian.services.insight.health import Health, measure
from librarian.services.memories import transfer
from librarian.services.memories.probes import Probes
from librarian.services.night import schedule
from librarian.services.queue.propose import ProposeReport, Suggestions, propose
from librarian.services.recall.ask import Recaller
from librarian.services.timeline import When
from librarian.services.tracking import init
from librarian.settings import Settings, default_home, load_settings
from librarian.text.terms import tokens


class Library:
    """Safe to share between threads. The database is created, or migrated, on first use."""

    def __init__(
        self,
        home: Path | str | None = None,
        *,
        settings: Settings | None = None,
        clock: Clock = system_clock,
        actor: str | None = None,
        hurried: bool = False,
    ) -> None:
        """`hurried` is for a server: a recall embeds only the newest memories that lack a vector."""
        self.home = default_home() if home is None else Path(home)
        self.settings = settings or load_settings(self.home)
        self._context = Context(self.home, self.settings, clock, actor or self.settings.actor or _login())
        self._recaller = Recaller(self._context, hurried=hurried)
        self.insight = Insight(self._context, self._recaller)
        self.events = Events(self._context)
        self.tokens = Tokens(self._context)
        self._form_groups()

    def _form_groups(self) -> None:
        """Those that write in the actor's name."""
        self.memories = Memories(self._context)
        self.agent = Agent(self._context, self.memories)
        self.probes = Probes(self._context, self._recaller)
        self.queue = Queue(self._context, self.probes)
        self.forgetting = Forgetting(self._context, self.memories, self._recaller)
        self.history = History(self._context)
        self.review = Review(self._context, self.queue, self.history)
        self.sources = Sources(self._context)
        self.tuning = Tunings(self._context)
        self.upkeep = Upkeep(self._context)

    def acting_as(self, actor: str) -> Self:
        """The same library, with its database and loaded models, under another name in the audit log."""
        other = copy.copy(self)
        other._context = copy.copy(self._context)
        other._context.actor = actor
        other._form_groups()
        return other

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._context.database.close()

    def now(self) -> datetime:
        return self._context.now()

    def dream(
        self,
        *,
        dry_run: bool = False,
        confirmed: bool = False,
        progress: Progress = no_progress,
        cluster: str | None = None,
    ) -> DreamReport:
        """One pass. Its state is `partial` if a model was missing; any other failure raises.

        Unless `confirmed`, a night that would archive over a fifth of a scope queues that instead.
        `cluster` is the address of a Dask scheduler, whose workers then do the models' work.
        """
        from librarian.services.night import run

        return run.dream(self._context, run.Wishes(dry_run, confirmed, self.probes.losses, progress, cluster))

    def dream_if_due(
        self, *, dry_run: bool = False, progress: Progress = no_progress, cluster: str | None = None
    ) -> DreamReport | None:
        """A pass, unless tonight's has succeeded, is running, or is waiting to be retried."""
        if not self.is_due():
            return None
        from librarian.services.night import run

        wishes = run.Wishes(dry_run, False, self.probes.losses, progress, cluster)
        return run.dream_if_due(self._context, wishes)

    def is_due(self) -> bool:
        return schedule.is_due(self._context)

    def next_dream(self) -> datetime:
        """When a schedule will next dream. Now, if one is due."""
        return schedule.next_dream(self._context)

    def classify(
        self,
        pairs: Sequence[tuple[str, str]],
        *,
        progress: Progress = no_progress,
        warn: Callable[[str], None] = lambda _: None,
    ) -> list[Verdict]:
        """Label pairs of texts, the second being the later, as a dream would. Stores nothing.

        `warn` is told of a reasoner or a tuning that had to be left out.
        """
        from librarian.services.night import run

        return run.classify(self._context, pairs, progress, warn)

    def check(
        self,
        paths: Iterable[Path | str],
        *,
        maybe: bool = False,
        since: str | None = None,
        nli: bool | None = None,
        progress: Progress = no_progress,
    ) -> CheckReport:
        """What is wrong in these agents' files and folders. Opens no store, and writes nothing.

        `since` is a git ref: only what the branch broke since it left that one is reported. The NLI model
        reads doubtful pairs if `nli` says so or, failing that, if `models.nli` has been set.
        """
        from librarian.services.check.run import check

        files = [*map(Path, paths)]
        return check(files, self.settings, self.now(), maybe=maybe, since=since, nli=nli, progress=progress)

    def find_on_machine(self, here: Path | str = ".") -> tuple[list[init.FoundFile], list[Skipped]]:
        """This machine's agent memory, with the project around `here`, and what could not be searched."""
        return init.find_on_machine(self._context, Path(here).absolute())

    def track_found(self, files: Iterable[init.FoundFile]) -> TrackReport:
        """Track those that are new."""
        return track_found(self._context, files)

    def recall(
        self,
        query: str,
        *,
        scope: str = GLOBAL,
        limit: int = 10,
        budget: int | None = None,
        mode: str = Mode.HYBRID,
        rerank: bool = False,
        as_of: When | None = None,
        use: bool = True,
        progress: Progress = no_progress,
    ) -> Recall:
        """The active memories of the scope and of `global` that answer the query. The scope "*" is all.

        `budget` is in tokens. Unless `use` is off or it asks of the past, each memory served counts as used.
        """
        question = self._recaller.question(query, self._recaller.scopes(scope), limit, budget, mode, rerank)
        if as_of is not None:
            return self._recaller.ask_of_the_past(question, as_of, progress)
        return self._recaller.ask(question, use=use, progress=progress)

    def related(self, id: str, *, limit: int = 5) -> Recall:
        """The active memories most like this one, in its scope and in `global`. None counts as used."""
        memory = self.memories.get(id)
        found = self.recall(memory.text, scope=memory.scope, limit=limit + 1, use=False)
        others = tuple(hit for hit in found.hits if hit.memory.id != memory.id)[:limit]
        return Recall(
            hits=others, tokens=sum(tokens(hit.memory.text) for hit in others), warnings=found.warnings
        )

    def reflect(
        self, transcript: Path | str, *, scope: str | None = None, dry_run: bool = False
    ) -> list[Proposal]:
        """Propose the user's own corrections and preferences from an agent's transcript, if they are new."""
        from librarian.services.night import discoveries

        return discoveries.reflect(self._context, Path(transcript), scope, dry_run)

    def propose(self, given: Suggestions, *, by: str | None = None) -> ProposeReport:
        """Queue what an agent has found to be an update, a duplicate or stale. No memory changes.

        Each is filed or refused by itself. They are marked as filed `by` that name, by default the actor's.
        """
        return propose(self._context, given, by)

    def scope_of(self, folder: Path | str) -> str:
        """The scope of the project that the folder is in."""
        return self._recaller.scope_of(Path(folder))

    def note_project(self, folder: Path | str) -> str:
        """As `scope_of`. From now on, nights check that scope's memories against the folder's repository."""
        scope = self.scope_of(folder)
        self._recaller.note_checkout(Path(folder), scope)
        return scope

    def health(self, *, progress: Progress = no_progress) -> Health:
        return measure(self._context, progress)

    def status(self) -> status.Status:
        return status.read(self._context)

    def import_files(
        self,
        paths: Iterable[Path | str],
        *,
        scope: str | None = None,
        format: str | None = None,
        progress: Progress = no_progress,
    ) -> transfer.ImportReport:
        """Store what is new in these files and folders. `scope` is for the records that name none."""
        return transfer.import_files(self._context, map(Path, paths), scope, format, progress)

    def import_records(self, records: Iterable[Record], *, source: str) -> transfer.ImportReport:
        """Store the records that this `source` has not brought before."""
        return transfer.import_records(self._context, records, source)

    def export(
        self,
        stream: TextIO,
        *,
        format: str = "jsonl",
        where: MemoryFilter | None = None,
        escaped: bool = False,
    ) -> int:
        """Write memories, by default all in every state, and count them.

        Pass `escaped` if the stream may reach a terminal: CSV then holds no raw control character.
        """
        return transfer.export(self._context, stream, format, where or MemoryFilter(state=None), escaped)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
