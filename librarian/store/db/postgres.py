"""The store in a PostgreSQL database, which many machines may share."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, Table, create_engine, select
from sqlalchemy.exc import DBAPIError

from librarian.domain.errors import BadInput, Damaged, DreamRunning, LibrarianError, StoreError
from librarian.domain.memory import DecayPolicy
from librarian.domain.times import Clock
from librarian.store import tables
from librarian.store.db import backups, copy_rows, schema
from librarian.store.db.database import BUSY_SECONDS, DREAM_SECONDS, SAFE, Database
from librarian.store.db.soundness import TO_RESTORE
from librarian.store.db.sqlite import SqliteDatabase
from librarian.store.home.private import private_folder
from librarian.store.search import keywords
from librarian.store.search.postgres_address import Address, cause
from librarian.store.search.postgres_reader import PostgresReader
from librarian.store.search.reader import PlainReader

# An advisory lock's key is one of these and the schema, so two stores in one database do not meet.
_WRITING, _DREAMING = 0x6C696257, 0x6C696244
_SCHEMA = "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
_IS_DREAMING = f"""
    SELECT EXISTS (
        SELECT FROM pg_locks l JOIN pg_database d ON d.oid = l.database AND d.datname = current_database()
        WHERE locktype = 'advisory' AND granted AND classid = {_DREAMING} AND objid = {_SCHEMA}
    )
"""
_HAS_OLDER_TRANSACTION = """
    SELECT EXISTS (
        SELECT FROM pg_stat_activity
        WHERE datname = current_database() AND usesysid IS NOT NULL AND age(backend_xmin) >= age(%s::xid)
    )
"""
_GUARDED = f"""
    SELECT c.relname FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid AND c.relnamespace = {_SCHEMA}
    WHERE t.tgname = c.relname || '_append_only' AND t.tgenabled IN ('O', 'A')
"""
_NOT_OURS = "SELECT 1 FROM pg_class WHERE oid = 'memories'::regclass AND NOT pg_has_role(relowner, 'USAGE')"
_READERS_SECONDS = 30
_ALL_TABLES = ", ".join([*tables.metadata.tables, keywords.TABLE])


class PostgresDatabase(Database):
    _driver_errors = (psycopg.Error, OSError)

    def __init__(self, home: Path, clock: Clock, address: Address) -> None:
        super().__init__(home, clock, address.identity)
        self.name = address.name
        self._address = address
        self._dream_session: psycopg.Connection[Any] | None = None
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: address.connect(BUSY_SECONDS),
            max_overflow=-1,  # a thread may need a second connection, and must not wait for its own first
            pool_pre_ping=True,
            use_native_hstore=False,
            hide_parameters=True,
        )

    def close(self) -> None:
        self._engine.dispose()
        super().close()

    @contextmanager
    def _connection(self, isolation: str) -> Iterator[Connection]:
        with self.explaining(), self._engine.connect() as connection:
            yield connection.execution_options(isolation_level=isolation)

    def _read(self) -> AbstractContextManager[Connection]:
        return self._connection("REPEATABLE READ")

    @contextmanager
    def _write(self, commit: bool) -> Iterator[Connection]:
        """Each statement after the lock sees all that earlier writers did, and none can write beside it."""
        with self._connection("READ COMMITTED") as connection:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITING}, {_SCHEMA}::integer)")
            self._check_dream_lock_is_kept()
            yield connection
            if commit:
                connection.commit()

    def _check_dream_lock_is_kept(self) -> None:
        """Once it is lost, another dream or a purge may have come between what was read and this write."""
        try:
            if session := self._dream_session:
                session.execute("SELECT")
        except psycopg.Error:
            raise StoreError(
                f"the connection to {self.name} broke, and the dream's lock went with it. {SAFE}",
                hint="run it again",
            ) from None

    @contextmanager
    def plain(self, policy: DecayPolicy, now: datetime) -> Iterator[PlainReader]:
        self.open()
        with self._connection("AUTOCOMMIT") as connection:
            yield self.plain_within(connection, policy, now)

    def plain_within(self, connection: Connection, policy: DecayPolicy, now: datetime) -> PlainReader:
        driver = cast("psycopg.Connection[Any]", connection.connection.dbapi_connection)
        return PostgresReader(driver, policy, now)

    @contextmanager
    def dream_lock(self, patience: float = DREAM_SECONDS) -> Iterator[None]:
        """It is a session's, so it goes with the connection."""
        key = f"{_DREAMING}, {_SCHEMA}::integer"
        with self.explaining(), closing(self._address.connect(patience, autocommit=True)) as session:
            session.execute("SET idle_session_timeout = 0")
            try:
                session.execute(f"SELECT pg_advisory_lock({key})")
            except psycopg.errors.LockNotAvailable:
                raise DreamRunning() from None
            self._dream_session = session
            try:
                yield
            finally:
                self._dream_session = None
                with suppress(psycopg.Error):  # closing would do it too, but a moment later
                    session.execute(f"SELECT pg_advisory_unlock({key})")

    def is_dreaming(self) -> bool:
        with self._read() as connection:
            return bool(connection.exec_driver_sql(_IS_DREAMING).scalar())

    def copy_to(self, file: Path) -> None:
        """In the store's own format, which a migration is about to leave behind."""
        backup = SqliteDatabase(self.home, self._clock, file)
        with self._read() as source, backup.created_in(schema.check_format(source, self.name)) as copy:
            copy_rows.copy_rows(source, copy, _without_vectors(schema.stored_tables(copy)))

    def check_pages(self) -> None:
        """The pages are the server's, which checks each as it reads it."""

    def _replace(self, backup: Path, now: datetime) -> Path | None:
        """In one transaction, so others see the old store or the new. Vectors that still serve are kept."""
        self.open(even_if_lost=True)
        with self.write() as live, self._opened(backup) as source:
            kept = backups.write(self.copy_to, backups.next_path(self.home, "replaced", now))
            for table in tables.AUDIT_TABLES:
                live.exec_driver_sql(f"ALTER TABLE {table.name} DISABLE TRIGGER {table.name}_append_only")
            replaced = _without_vectors(tables.metadata.sorted_tables)
            for table in reversed(replaced):
                live.execute(table.delete())
            for table in tables.AUDIT_TABLES:
                live.exec_driver_sql(f"ALTER TABLE {table.name} ENABLE TRIGGER {table.name}_append_only")
            copy_rows.copy_rows(source, live, replaced)
            serving = select(tables.memories).where(tables.memories.c.digest == tables.vectors.c.digest)
            live.execute(tables.vectors.delete().where(~serving.exists()))
        return kept

    @contextmanager
    def _opened(self, backup: Path) -> Iterator[Connection]:
        """A copy of it, since opening one of an earlier format migrates it."""
        with (
            backups.working_copy(self.home, backup) as copy,
            SqliteDatabase(self.home, self._clock, copy).read() as connection,
        ):
            yield connection

    def compact(self) -> None:
        """A deleted row is carried over while an older transaction is open, even in another database."""
        with self._connection("AUTOCOMMIT") as connection:
            ask = connection.exec_driver_sql
            now = ask("SELECT pg_current_xact_id()::xid").scalar()
            deadline = time.monotonic() + _READERS_SECONDS
            while ask(_HAS_OLDER_TRANSACTION, (now,)).scalar():
                if time.monotonic() > deadline:
                    raise StoreError(
                        f"a long transaction on its server keeps erased text in the files of {self.name}",
                        hint="once that has ended, run VACUUM FULL there",
                    )
                time.sleep(0.1)
            if ask(_NOT_OURS).first():  # VACUUM would skip those, with only a warning
                raise StoreError(
                    f"erased text is still in the files of {self.name}, which this user may not rewrite",
                    hint="have the tables' owner run VACUUM FULL",
                )
            ask(f"VACUUM (FULL, ANALYZE) {_ALL_TABLES}")

    def faults(self, connection: Connection) -> Iterator[str]:
        guarded = set(connection.exec_driver_sql(_GUARDED).scalars())
        for table in tables.AUDIT_TABLES:
            if table.name not in guarded:
                yield f"the triggers that keep {table.name} append-only have been removed"

    def _prepare(self) -> None:
        with self.explaining():
            private_folder(self.home)
        with self._read() as connection:
            if schema.check_format(connection, self.name) == schema.FORMATS[-1]:
                return
        with self._write(commit=True) as connection:
            found = schema.check_format(connection, self.name)
            if found != schema.FORMATS[-1]:  # unless another process has just done it
                if found is not None:
                    backups.before_migration(self.home, self.copy_to, self._clock())
                self._add_pgvector(connection)
                schema.migrate(connection)

    def _add_pgvector(self, connection: Connection) -> None:
        try:
            connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
        except DBAPIError as error:
            raise StoreError(
                f"{self.name} needs the pgvector extension: {cause(error.orig or error)}",
                hint="install pgvector on the server, and have a superuser run CREATE EXTENSION vector there",
            ) from None

    def _explain(self, error: BaseException) -> LibrarianError:
        code, why = getattr(error, "sqlstate", None) or "", cause(error)
        if isinstance(error, OSError):
            return StoreError(
                f"cannot use {self.home}: {error}", hint="check LIBRARIAN_HOME, its permissions and its disk"
            )
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return self._busy()
        if isinstance(error, psycopg.errors.UndefinedTable) and self._ready:  # dropped since it was opened
            return self._lost()
        if isinstance(error, psycopg.errors.DataCorrupted | psycopg.errors.IndexCorrupted):
            return Damaged(
                f"{self.name} is damaged ({why}). {SAFE}", hint=f"{TO_RESTORE}, for a new database"
            )
        if isinstance(error, psycopg.DataError | psycopg.errors.ProgramLimitExceeded):
            return BadInput(f"PostgreSQL cannot take that value: {why}. {SAFE}")
        if isinstance(error, psycopg.errors.DiskFull):
            return StoreError(
                f"the disk of {self.name} is full. {SAFE}", hint="free some space and try again"
            )
        if isinstance(error, psycopg.errors.InsufficientPrivilege):
            return StoreError(
                f"{self.name}: {why}. {SAFE}", hint="docs/reference/postgresql.md says what a user needs"
            )
        if isinstance(error, psycopg.OperationalError) and code[:2] in ("", "08", "57"):
            return StoreError(
                f"cannot reach {self.name}: {why}", hint="check the server, and LIBRARIAN_DATABASE_URL"
            )
        return StoreError(f"{self.name}: {why}. {SAFE}", hint="librarian verify")


def _without_vectors(some: list[Table]) -> list[Table]:
    """A backup leaves them out: they are most of its size, and can be made again."""
    return [table for table in some if table.name != tables.vectors.name]
