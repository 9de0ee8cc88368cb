"""Copies of the database, made with SQLite's backup API so that each is a consistent whole."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from librarian.domain.errors import BadInput, Refused
from librarian.store import schema
from librarian.store.private import private_file, private_folder

KEEP = 5
_ROTATED = ("dream", "migration")
_WAIT_SECONDS = 120


def folder(database: Path) -> Path:
    return database.parent / "backups"


def existing(database: Path) -> list[Path]:
    """The backups in the home, oldest first. They are numbered, since a clock can be pinned or set back."""
    return sorted(folder(database).glob("[0-9]*-*.db"), key=_number)


def _number(backup: Path) -> int:
    head = backup.name.partition("-")[0]
    return int(head) if head.isdecimal() else 0


def _next_path(database: Path, occasion: str, now: datetime) -> Path:
    private_folder(folder(database))
    number = max(map(_number, existing(database)), default=0) + 1
    return folder(database) / f"{number:04}-{now:%Y%m%dT%H%M%SZ}-{occasion}.db"


def automatic(database: Path, occasion: str, now: datetime) -> Path:
    """Back up before a dream or a migration, and keep the latest five of those."""
    # The caller holds a lock, so an unfinished copy was left by a process that was killed.
    for abandoned in folder(database).glob(f".{occasion}-*"):
        abandoned.unlink(missing_ok=True)
    made = _copy(database, _next_path(database, occasion, now), prefix=f".{occasion}-")
    for old in [path for path in existing(database) if path.stem.endswith(_ROTATED)][:-KEEP]:
        old.unlink(missing_ok=True)
    return made


def manual(database: Path, target: Path | None, now: datetime) -> Path:
    """A backup that was asked for. It is never rotated away, and never overwrites a file."""
    if target is None:
        target = _next_path(database, "manual", now)
    elif target.is_dir():
        target = target / f"librarian-{now:%Y%m%dT%H%M%SZ}.db"
    if target.exists():
        raise Refused(f"{target} exists, and was left as it is", hint="name a new file")
    if not target.parent.is_dir():
        raise BadInput(f"cannot back up to {target}: there is no folder {target.parent}")
    return _copy(database, target)


def _copy(database: Path, target: Path, prefix: str = ".backup-") -> Path:
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=prefix)
    os.close(handle)
    try:
        with (
            closing(sqlite3.connect(database, timeout=_WAIT_SECONDS)) as source,
            closing(sqlite3.connect(name)) as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, whatever the live database uses
        return Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)


def restore(database: Path, backup: Path, now: datetime) -> Path | None:
    """Put the backup in the database's place. Returns where the replaced database was kept."""
    _check(backup)
    if database.exists() and database.samefile(backup):
        raise BadInput(f"{backup} is the live database. Nothing was changed.")
    kept = None
    if database.exists() and database.stat().st_size:
        kept = _next_path(database, "replaced", now)
        try:
            _copy(database, kept)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                raise
            for suffix in ("-journal", "-wal", "-shm", ""):
                if (part := Path(f"{database}{suffix}")).exists():
                    shutil.move(part, f"{kept}{suffix}")
    private_file(database)
    with (
        closing(_read_only(backup)) as source,
        closing(sqlite3.connect(database, timeout=_WAIT_SECONDS)) as live,
    ):
        source.backup(live)
    return kept


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def _check(backup: Path) -> None:
    if not backup.is_file():
        raise BadInput(f"there is no file {backup}", hint="`librarian restore` lists the backups")
    try:
        with create_engine(
            "sqlite://", creator=lambda: _read_only(backup), poolclass=NullPool
        ).connect() as copy:
            if schema.check_format(copy, backup) is None:
                problem = "it is empty"
            else:
                problem = str(copy.exec_driver_sql("PRAGMA integrity_check(1)").scalar())
    except DBAPIError as error:
        problem = str(error.orig)
    if problem != "ok":
        raise BadInput(f"{backup} is not a sound backup: {problem}. Nothing was changed.")
