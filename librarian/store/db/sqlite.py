"""The store as a SQLite file."""

import fcntl
import os
import shutil
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from sqlalchemy import Connection, NullPool, create_engine

from librarian.domain.errors import BadInput, Damaged, DreamRunning, StoreError
from librarian.domain.memory import DecayPolicy
from librarian.domain.times import Clock
from librarian.store.db import backups, schema, soundness
from librarian.store.db.database import BUSY_SECONDS, DREAM_SECONDS, SAFE, Database
from librarian.store.home.private import private_file, private_folder
from librarian.store.search.plain_connection import Sql
from librarian.store.search.reader import FILE_NAME, PlainReader
from librarian.store.tables import AUDIT_TABLES

_DREAM_LOCK, _WRITE_LOCK = "dream.lock", "write.lock"  # the system releases them when their holder dies
_NO_ACCESS = ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")
_CACHE_KIB = 16_000  # twice what keyword search reads at 100,000 memories


class _Stamp(NamedTuple):
    identity: tuple[int, ...] = ()  # of the process, which may have forked, and of the file
    edition: tuple[int, ...] = ()


class KeptConnection:
    """Safe to share between threads: whoever finds it in use gets a new one. When idle it holds no lock."""

    def __init__(self, path: Path, connect: Callable[[], Connection], *, keep: bool) -> None:
        self._path = path
        self._keep = keep
        self._connect = connect
        self._idle: tuple[Connection, _Stamp] | None = None
        self._lock = threading.Lock()

    @contextmanager
    def lent(self) -> Iterator[Connection]:
        """What is not committed is rolled back."""
        before = self._stamp()
        connection = self._take(before) or self._connect()
        try:
            yield connection
            connection.rollback()
        except BaseException:
            connection.close()
            raise
        after = self._stamp()
        # An open connection would keep a WAL alive, and the file alone would not hold the store.
        if not self._keep or after.identity != before.identity or Path(f"{self._path}-wal").exists():
            connection.close()
        elif other := self._swap((connection, after)):
            other[0].close()

    def close(self) -> None:
        if idle := self._swap(None):
            idle[0].close()

    def _take(self, stamp: _Stamp) -> Connection | None:
        """SQLite notices its own writers, but not a file that was moved, or overwritten by other means."""
        if idle := self._swap(None):
            if idle[1] == stamp:
                return idle[0]
            idle[0].close()
        return None

    def _swap(self, idle: tuple[Connection, _Stamp] | None) -> tuple[Connection, _Stamp] | None:
        with self._lock:
            self._idle, idle = idle, self._idle
        return idle

    def _stamp(self) -> _Stamp:
        try:
            file = self._path.stat()
        except FileNotFoundError:
            return _Stamp()
        return _Stamp((os.getpid(), file.st_dev, file.st_ino), (file.st_ctime_ns, file.st_size))


def _wal_is_safe() -> bool:
    """Until these releases, WAL could lose a write when two processes wrote and checkpointed at once."""
    version = sqlite3.sqlite_version_info
    return version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51, 0) or (3, 44, 6) <= version < (3, 45, 0)


class SqliteDatabase(Database):
    path: Path
    _driver_errors = (sqlite3.Error, OSError)

    def __init__(self, home: Path, clock: Clock, backup: Path | None = None) -> None:
        super().__init__(home, clock, "sqlite")
        self.path = backup or home / FILE_NAME
        self.name = str(self.path)
        self.is_live = backup is None
        # SQLAlchemy holds on to the pool of an open connection, so the pool must not lead back to that one.
        weak_self = weakref.proxy(self)
        self._engine = create_engine(
            "sqlite://", creator=lambda: weak_self._connect(), poolclass=NullPool, hide_parameters=True
        )
        # For searches and writes. Other reads may leave temporary tables, and `verify` must see the disk.
        self._kept = KeptConnection(self.path, self._connect_to_write, keep=self.is_live)

    def close(self) -> None:
        self._kept.close()
        super().close()

    def _connect(self) -> sqlite3.Connection:
        # With isolation_level=None the driver starts no transaction behind our back. With mode=rw it
        # makes no new file in place of one that has vanished.
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        connection = sqlite3.connect(
            address, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.create_function("lower", 1, _lower, deterministic=True)  # SQLite's own is ASCII only
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")  # or texts would be written outside the home
        connection.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        return connection

    def _connect_to_write(self) -> Connection:
        connection = self._engine.connect()
        connection.exec_driver_sql("PRAGMA foreign_keys = ON")
        return connection

    def _read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def _write(self, commit: bool) -> Iterator[Connection]:
        """The busy timeout needs the lock taken up front."""
        with self.explaining(), self._kept.lent() as connection:
            with self._next_in_line() if self.is_live else nullcontext():
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            if commit:
                connection.commit()

    def _next_in_line(self) -> AbstractContextManager[object]:
        """Held while waiting to write. SQLite has no queue: a busy server would never leave others a turn."""
        lock = FileLock(self.home / _WRITE_LOCK, mode=0o600)
        return lock.acquire(timeout=BUSY_SECONDS, poll_interval=0.005)

    @contextmanager
    def _transaction(self, statement: str) -> Iterator[Connection]:
        with self.explaining(), self._engine.connect() as connection:
            connection.exec_driver_sql(statement)
            yield connection
            connection.commit()

    @contextmanager
    def created_in(self, version: str | None) -> Iterator[Connection]:
        """Gives an empty file the tables of that format, to be filled in this transaction."""
        with self._transaction("BEGIN IMMEDIATE") as connection:
            schema.migrate(connection, version)
            yield connection

    @contextmanager
    def plain(self, policy: DecayPolicy, now: datetime) -> Iterator[PlainReader]:
        self.open()
        with self.explaining(), self._kept.lent() as connection:
            yield self.plain_within(connection, policy, now)

    def plain_within(self, connection: Connection, policy: DecayPolicy, now: datetime) -> PlainReader:
        return PlainReader(Sql(connection.connection.dbapi_connection), policy, now)

    @contextmanager
    def dream_lock(self, patience: float = DREAM_SECONDS) -> Iterator[None]:
        try:
            held = FileLock(self.home / _DREAM_LOCK, mode=0o600).acquire(timeout=patience)
        except Timeout:
            raise DreamRunning() from None
        with held:
            yield

    def is_dreaming(self) -> bool:
        """It takes the lock as shared, or two who looked at once would each take the other for a dream."""
        try:
            with (self.home / _DREAM_LOCK).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            return True
        return False

    def copy_to(self, file: Path) -> None:
        """Through the backup API, so that the copy is a consistent whole."""
        if self._is_gone():
            raise self._lost()
        with closing(self._connect()) as source, closing(sqlite3.connect(file)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, whatever the live database uses

    def check_pages(self) -> None:
        with self.explaining(), closing(self._connect()) as connection:
            soundness.require_undamaged(connection, self.name, thorough=False)

    def _is_gone(self) -> bool:
        try:
            return not self.path.stat().st_size
        except OSError as error:
            return isinstance(error, FileNotFoundError)

    def _replace(self, backup: Path, now: datetime) -> Path | None:
        if self.path.exists() and self.path.samefile(backup):
            raise BadInput(f"{backup} is the live database. Nothing was changed.")
        kept = None if self._is_gone() else self._set_aside(now)
        private_file(self.path)
        with (
            closing(soundness.read_only(backup)) as source,
            closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS)) as live,
        ):
            source.backup(live)
        return kept

    def _set_aside(self, now: datetime) -> Path:
        kept = backups.next_path(self.home, "replaced", now)
        try:
            backups.write(self.copy_to, kept)
        except sqlite3.DatabaseError as error:
            if not error.sqlite_errorname.startswith(soundness.DAMAGE_CODES):
                raise
            for suffix in ("-journal", "-wal", "-shm", ""):
                if (part := Path(f"{self.path}{suffix}")).exists():
                    shutil.move(part, f"{kept}{suffix}")
        return kept

    def compact(self) -> None:
        with self._transaction("VACUUM") as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise StoreError(
                    f"a reader keeps erased text in {self.path}-wal", hint="close it, and purge again"
                )

    def faults(self, connection: Connection) -> Iterator[str]:
        ask = connection.exec_driver_sql
        for finding in ask("PRAGMA integrity_check(5)").scalars():
            if finding != "ok":
                yield f"the database file is damaged: {finding}"
        for child, parent in sorted({(row[0], row[2]) for row in ask("PRAGMA foreign_key_check")}):
            yield f"rows of {child} refer to {parent} that are missing"
        triggers = set(ask("SELECT name FROM sqlite_master WHERE type = 'trigger'").scalars())
        for table in AUDIT_TABLES:
            if not triggers >= {f"{table.name}_no_{verb}" for verb in ("update", "delete", "replace")}:
                yield f"the triggers that keep {table.name} append-only have been removed"

    def _prepare(self) -> None:
        with self.explaining():
            private_folder(self.home)
            private_file(self.path)
        with self._transaction("BEGIN") as connection:
            if schema.check_format(connection, self.name) == schema.FORMATS[-1]:
                return
        if self.is_live and _wal_is_safe():
            with self._transaction("PRAGMA journal_mode = WAL"):
                pass
        # Foreign keys stay off: Alembic's batch mode rebuilds tables, which would trip them.
        with self._transaction("BEGIN IMMEDIATE") as connection:
            found = schema.check_format(connection, self.name)
            if found != schema.FORMATS[-1]:  # unless another process has just done it
                if found is not None and self.is_live:
                    backups.before_migration(self.home, self.copy_to, self._clock())
                schema.migrate(connection)

    def _explain(self, error: BaseException) -> StoreError:
        code = getattr(error, "sqlite_errorname", "")
        if code and self.is_live and self._ready and self._is_gone():  # while this process had it open
            return self._lost()
        if code.startswith(soundness.DAMAGE_CODES):
            return Damaged(
                f"{self.path} is damaged, or is not a database ({error}). It was left as it is.",
                hint=soundness.TO_RESTORE,
            )
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")) or isinstance(error, TimeoutError):
            return self._busy()
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or "space" in str(error):
            return StoreError(
                f"cannot write to {self.home}: the disk is full or failing ({error}). {SAFE}",
                hint="free some space and try again",
            )
        if isinstance(error, OSError) or code.startswith(_NO_ACCESS):
            hint = "check LIBRARIAN_HOME and its permissions"
            return StoreError(f"cannot use {self.path}: {error}", hint=hint)
        return StoreError(f"{self.path}: {error}. {SAFE}", hint="librarian verify")


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value
