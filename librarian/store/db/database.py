"""What the store needs of a database, whichever it is: transactions, the dream's lock, and backups."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from librarian.domain.errors import BadInput, Damaged, LibrarianError, StoreError
from librarian.domain.memory import DecayPolicy
from librarian.domain.times import Clock
from librarian.store.db import backups, schema
from librarian.store.db.soundness import TO_RESTORE
from librarian.store.history import audit
from librarian.store.home.private import private_file
from librarian.store.search.reader import PlainReader

# The longest write is one batch of an import, a few seconds. This outlasts a crowd of them.
BUSY_SECONDS = 120
DREAM_SECONDS = 0.5  # to wait for the dream's lock: long enough to outlast `is_dreaming` in another process
SAFE = "This step changed nothing."
FOLDER = "stores"


class Database(ABC):
    """Safe to share between threads: each transaction has a connection of its own.

    It is created, checked and migrated on first use, so `restore` works on one that cannot be opened.
    """

    name: str  # for messages, so without a password
    path: Path | None = None  # if it is a file
    is_live = True  # and not a backup
    _driver_errors: tuple[type[Exception], ...]

    def __init__(self, home: Path, clock: Clock, identity: str) -> None:
        """`identity` tells this store from others that the home has used, and is fit for a file's name."""
        self.home = home
        # It shows that the store has been used, and lives in the home so that it is not lost with the store.
        self._marker = home / FOLDER / f"{identity}.used"
        self._clock = clock
        self._ready = False
        self._opening = threading.Lock()
        self._writing = threading.Lock()

    def open(self, *, even_if_lost: bool = False) -> None:
        """Raises `Damaged` if the home has used this store, and it is now missing or empty."""
        with self._opening:
            if not self._ready:
                if self.is_live and not even_if_lost:
                    with self.explaining():
                        self._require_not_lost()
                self._prepare()
                self._ready = True

    def _require_not_lost(self) -> None:
        # The home is read first, or another process's first write could come between the two readings.
        was_used = self._marker.exists()
        has_backups = bool(self.path and backups.existing(self.home))  # an earlier release left no marker
        changes = self._changes_logged()
        if (was_used and not changes) or (has_backups and changes is None):
            raise self._lost()
        if changes and not was_used:
            self._mark_used()

    def _mark_used(self) -> None:
        # A full disk must not fail a write that has committed. The next use tries again.
        with suppress(OSError):
            self._marker.parent.mkdir(mode=0o700, exist_ok=True)
            private_file(self._marker)

    def _changes_logged(self) -> int | None:
        """None if the store has no tables."""
        if self.path and not self.path.exists():
            return None
        with self._read() as connection:
            return audit.head(connection).id if schema.check_format(connection, self.name) else None

    def _lost(self) -> Damaged:
        return Damaged(
            f"the store is gone: {self.name} is missing or empty, though this home has used one. {SAFE}",
            hint=f"{TO_RESTORE}; `librarian restore --afresh` starts an empty store",
        )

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
                is_first = commit and self.is_live and not self._marker.exists() and audit.head(connection).id
            if is_first:
                self._mark_used()
        finally:
            self._writing.release()

    def back_up(self, now: datetime) -> Path:
        """For a dream. Raises `Damaged` if the copy shows that the store is."""
        return backups.before_dream(self.home, self.copy_to, self.name, now)

    def restore(self, backup: Path, now: datetime) -> Path | None:
        """Put the backup in the store's place. Returns where the replaced store was kept."""
        try:
            kept = self._replace(backup, now)
        finally:
            self.close()
        self._marker.unlink(missing_ok=True)  # the backup may be of an empty store
        self.open()
        return kept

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
    def dream_lock(self, patience: float = DREAM_SECONDS) -> AbstractContextManager[None]:
        """Raises `DreamRunning`. A holder that dies lets go."""

    @abstractmethod
    def is_dreaming(self) -> bool: ...

    @abstractmethod
    def copy_to(self, file: Path) -> None:
        """Make this empty file a SQLite database that holds the store."""

    @abstractmethod
    def check_pages(self) -> None:
        """Raises `Damaged`. It is the quick check of a night that makes no backup."""

    @abstractmethod
    def compact(self) -> None:
        """Rewrite the tables, so that nothing deleted is left in them."""

    @abstractmethod
    def faults(self, connection: Connection) -> Iterator[str]:
        """What is wrong below the rows: damage, and safeguards that have been removed."""

    @abstractmethod
    def _replace(self, backup: Path, now: datetime) -> Path | None: ...

    @abstractmethod
    def _prepare(self) -> None: ...

    @abstractmethod
    def _read(self) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def _write(self, commit: bool) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def _explain(self, error: BaseException) -> LibrarianError: ...
