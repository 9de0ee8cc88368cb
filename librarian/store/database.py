"""What the store needs of a database, whichever it is: transactions, the dream's lock, and backups."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from librarian.domain.decay import DecayPolicy
from librarian.domain.errors import BadInput, LibrarianError, StoreError
from librarian.domain.times import Clock
from librarian.store import backups, lock
from librarian.store.plain import PlainReader

# The longest write is one batch of an import, a few seconds. This outlasts a crowd of them.
BUSY_SECONDS = 120
SAFE = "This step changed nothing."


def database_for(home: Path, clock: Clock, url: str | None = None) -> "Database":
    if url is not None:
        from librarian.store.postgres.connecting import Address

        address = Address(url)  # first, since it explains a missing driver
        from librarian.store.postgres.database import PostgresDatabase

        return PostgresDatabase(home, clock, address)
    from librarian.store.sqlite_database import SqliteDatabase

    return SqliteDatabase(home, clock)


class Database(ABC):
    """Safe to share between threads: each transaction has a connection of its own.

    It is created, checked and migrated on first use, so `restore` works on one that cannot be opened.
    """

    name: str  # for messages, so without a password
    path: Path | None = None  # if it is a file
    is_live = True  # and not a backup
    _driver_errors: tuple[type[Exception], ...]

    def __init__(self, home: Path, clock: Clock) -> None:
        self.home = home
        self._clock = clock
        self._ready = False
        self._opening = threading.Lock()
        self._writing = threading.Lock()

    def open(self) -> None:
        with self._opening:
            if not self._ready:
                self._prepare()
                self._ready = True

    def close(self) -> None:
        """The next use, if there is one, checks the database again."""
        self._ready = False

    def read(self) -> AbstractContextManager[Connection]:
        """A consistent view. Keep it short: on SQLite without WAL, a reader holds up every writer."""
        self.open()
        return self._read()

    @contextmanager
    def write(self, *, commit: bool = True) -> Iterator[Connection]:
        """The one write transaction at a time. This process's threads queue here, holding no connection."""
        self.open()
        if not self._writing.acquire(timeout=BUSY_SECONDS):
            raise self._busy()
        try:
            with self._write(commit) as connection:
                yield connection
        finally:
            self._writing.release()

    def back_up(self, occasion: str, now: datetime) -> Path:
        return backups.automatic(self.home, self.copy_to, occasion, now)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn what the driver and the file system raise into errors that say what to do."""
        try:
            yield
        except DBAPIError as error:
            if not isinstance(error.orig, self._driver_errors):
                raise  # it is the other database's, in a copy from one to the other
            raise self._explain(error.orig) from error
        except UnicodeEncodeError as error:
            if "surrogates" not in error.reason:
                raise
            raise BadInput(f"that text has bytes that are not valid Unicode. {SAFE}") from None
        except self._driver_errors as error:
            raise self._explain(error) from error

    def _busy(self) -> StoreError:
        return StoreError(
            f"another program has held {self.name} for over {BUSY_SECONDS} seconds. {SAFE}",
            hint="close that program and try again",
        )

    @abstractmethod
    def plain(self, policy: DecayPolicy, now: datetime) -> AbstractContextManager[PlainReader]:
        """Reads for a recall, outside any transaction."""

    @abstractmethod
    def plain_within(self, connection: Connection, policy: DecayPolicy, now: datetime) -> PlainReader:
        """The same reads, of what this transaction sees."""

    @abstractmethod
    def dream_lock(self, patience: float = lock.PATIENCE_SECONDS) -> AbstractContextManager[None]:
        """Raises `DreamRunning`. A holder that dies lets go."""

    @abstractmethod
    def is_dreaming(self) -> bool: ...

    @abstractmethod
    def copy_to(self, file: Path) -> None:
        """Make this empty file a SQLite database that holds the store."""

    @abstractmethod
    def restore(self, backup: Path, now: datetime) -> Path | None:
        """Put the backup in the store's place. Returns where the replaced store was kept."""

    @abstractmethod
    def compact(self) -> None:
        """Rewrite the tables, so that nothing deleted is left in them."""

    @abstractmethod
    def flaws(self, connection: Connection) -> Iterator[str]:
        """What is wrong below the rows: damage, and safeguards that have been removed."""

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _read(self) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def _write(self, commit: bool) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def _explain(self, error: BaseException) -> LibrarianError: ...
