"""Opens the SQLite file, and hands out transactions."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from librarian.domain.errors import Damaged, StoreError
from librarian.domain.times import Clock
from librarian.store import backups, lock, schema
from librarian.store.plain import FILE_NAME
from librarian.store.private import private_file, private_folder

# The longest write is one batch of an import, a few seconds. This outlasts a crowd of them.
BUSY_SECONDS = 120
_SAFE = "This step changed nothing."


def _wal_is_safe(version: tuple[int, int, int] = sqlite3.sqlite_version_info) -> bool:
    """Until these releases, WAL could lose a write when two processes wrote and checkpointed at once."""
    return version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51, 0) or (3, 44, 6) <= version < (3, 45, 0)


class Database:
    """Safe to share between threads: each transaction has a connection of its own.

    The file is created, checked and migrated on first use, so `restore` works on one that cannot be opened.
    """

    def __init__(self, home: Path, clock: Clock, backup: Path | None = None) -> None:
        self.home = home
        self.path = backup or home / FILE_NAME
        self.is_live = backup is None
        self._clock = clock
        self._engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=NullPool, hide_parameters=True
        )
        self._ready = False
        self._opening = threading.Lock()

    def _connect(self) -> sqlite3.Connection:
        # With isolation_level=None the driver starts no transaction behind our back.
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
        connection.create_function("lower", 1, _lower, deterministic=True)  # SQLite's own is ASCII only
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")  # or texts would be written outside the home
        return connection

    def read(self) -> AbstractContextManager[Connection]:
        """A consistent view. Keep it short: without WAL, a reader holds up every writer."""
        self.open()
        return self._transaction("BEGIN")

    def write(self, *, commit: bool = True) -> AbstractContextManager[Connection]:
        """The one write transaction at a time. The busy timeout needs the lock taken up front."""
        self.open()
        return self._transaction("PRAGMA foreign_keys = ON", "BEGIN IMMEDIATE", commit=commit)

    @contextmanager
    def _transaction(self, *statements: str, commit: bool = True) -> Iterator[Connection]:
        with self.explaining(), self._engine.connect() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)
            yield connection
            if commit:
                connection.commit()

    def dream_lock(self, patience: float = lock.PATIENCE_SECONDS) -> AbstractContextManager[None]:
        return lock.dream_lock(self.home, patience)

    def back_up(self, occasion: str, now: datetime) -> Path:
        return backups.automatic(self.path, occasion, now)

    def compact(self) -> None:
        """Rewrite the file, so that nothing deleted is left in a free page or in the log beside it."""
        with self._transaction("VACUUM") as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise StoreError(
                    f"a reader keeps erased text in {self.path}-wal", hint="close it, and purge again"
                )

    def open(self) -> None:
        with self._opening:
            if not self._ready:
                self._prepare()
                self._ready = True

    def close(self) -> None:
        """The next use, if there is one, checks the file again."""
        self._engine.dispose()
        self._ready = False

    def _prepare(self) -> None:
        if os.environ.get("LIBRARIAN_DATABASE_URL"):
            raise StoreError(
                "LIBRARIAN_DATABASE_URL is set, but this release stores memories in SQLite only",
                hint="unset it; LIBRARIAN_HOME chooses the folder",
            )
        with self.explaining():
            private_folder(self.home)
            private_file(self.path)
        with self._transaction("BEGIN") as connection:
            if schema.check_format(connection, self.path) == schema.FORMATS[-1]:
                return
        if self.is_live and _wal_is_safe():
            with self._transaction("PRAGMA journal_mode = WAL"):
                pass
        # Foreign keys stay off: Alembic's batch mode rebuilds tables, which would trip them.
        with self._transaction("BEGIN IMMEDIATE") as connection:
            found = schema.check_format(connection, self.path)
            if found != schema.FORMATS[-1]:  # unless another process has just done it
                if found is not None and self.is_live:
                    backups.automatic(self.path, "migration", self._clock())
                schema.migrate(connection)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn what the driver and the file system raise into errors that say what to do."""
        try:
            yield
        except DBAPIError as error:
            raise self._explain(error.orig or error) from error
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    def _explain(self, error: BaseException) -> StoreError:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return Damaged(
                f"{self.path} is damaged, or is not a database ({error}). It was left as it is.",
                hint="`librarian restore` lists the backups",
            )
        if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            return StoreError(
                f"another program has held {self.path} for over {BUSY_SECONDS} seconds. {_SAFE}",
                hint="close that program and try again",
            )
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or "space" in str(error):
            return StoreError(
                f"cannot write to {self.home}: the disk is full or failing ({error}). {_SAFE}",
                hint="free some space and try again",
            )
        if isinstance(error, OSError) or code.startswith(
            ("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")
        ):
            return StoreError(
                f"cannot use {self.path}: {error}", hint="check LIBRARIAN_HOME and its permissions"
            )
        return StoreError(f"{self.path}: {error}. {_SAFE}", hint="librarian verify")


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value
