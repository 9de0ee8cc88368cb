"""What the API's groups share: the home, the settings, the clock, and transactions."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from librarian.domain.change import Change
from librarian.domain.errors import BadInput, LibrarianError, NotFound, Refused, StoreError
from librarian.domain.memory import DecayPolicy
from librarian.domain.times import Clock, as_utc
from librarian.services.write_back.transaction import JOURNAL, WriteBack
from librarian.settings import Settings
from librarian.store.db.database import Database
from librarian.store.db.open import database_for
from librarian.store.db.sqlite import SqliteDatabase
from librarian.store.history import audit
from librarian.store.memories.reader import MemoryReader
from librarian.store.writer import Writer

Step = Callable[[MemoryReader, Writer, str], Change | None]

_TRANSACTION_SECONDS = 2  # one disk flush serves many steps, and other writers get their turn


@dataclass(frozen=True)
class Outcome:
    """What came of several requests, each carried out whole or not at all."""

    changes: list[Change] = field(default_factory=list)
    refused: list[LibrarianError] = field(default_factory=list)


class Context:
    def __init__(
        self, home: Path, settings: Settings, clock: Clock, actor: str, database: Database | None = None
    ) -> None:
        self.home = home
        self.settings = settings
        self.actor = actor
        self._clock = clock
        url = settings.database_url.get_secret_value() if settings.database_url else None
        self.database = database or database_for(home, self.now, url or None)
        self.policy = DecayPolicy(settings.half_life.model_dump())

    def on_backup(self, backup: Path) -> "Context":
        database = SqliteDatabase(self.home, self.now, backup)
        return Context(self.home, self.settings, self._clock, self.actor, database)

    def now(self) -> datetime:
        return as_utc(self._clock())

    @contextmanager
    def read(self) -> Iterator[MemoryReader]:
        if self._is_interrupted():
            with self.write():
                pass
        with self.database.read() as connection:
            yield MemoryReader(connection, self.policy, self.now())

    @contextmanager
    def write(
        self, *, commit: bool = True, at: datetime | None = None
    ) -> Iterator[tuple[MemoryReader, Writer]]:
        note = None
        with self.database.write(commit=commit) as connection:
            if self._is_interrupted():
                from librarian.agent_files.edit.journal import repair

                repair(self.home / JOURNAL, lambda log_head: audit.holds(connection, log_head))
            now = at or self.now()  # after the wait for the lock, so that the log's times are in order
            reader = MemoryReader(connection, self.policy, now)
            files = WriteBack(reader)
            yield reader, Writer(connection, now, self.actor, files)
            if commit:
                note = files.flush(self.home)
        if note:
            note.unlink(missing_ok=True)

    def _is_interrupted(self) -> bool:
        """Whether files were written for a change that may not have committed."""
        return self.database.is_live and any((self.home / JOURNAL).glob("*.json"))

    def each(self, step: Step, ids: Iterable[str]) -> Outcome:
        """Take the ids in order. One that is refused does not stop the rest; a failing write does."""
        outcome, waiting = Outcome(), deque(ids)
        while waiting:
            made = []
            try:
                with self.write() as (reader, writer):
                    deadline = time.monotonic() + _TRANSACTION_SECONDS
                    while waiting and time.monotonic() < deadline:
                        # Not a `with`: a full disk ends the transaction, and its savepoints with it.
                        savepoint = writer.connection.begin_nested()
                        try:
                            made.append(step(reader, writer, waiting.popleft()))
                            savepoint.commit()
                        except (BadInput, NotFound, Refused) as error:
                            savepoint.rollback()
                            outcome.refused.append(error)
            except (StoreError, Refused) as error:
                outcome.refused.append(error)
                break
            outcome.changes.extend(filter(None, made))
        return outcome
