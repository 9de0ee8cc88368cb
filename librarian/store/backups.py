"""The home's backups. Each is a SQLite database, whichever database it was taken from."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from librarian.domain.errors import BadInput, Refused
from librarian.store import schema
from librarian.store.private import private_folder

Copy = Callable[[Path], None]
"""Fills an empty file with the store."""

KEEP = 5
_ROTATED = ("dream", "migration")


def folder(home: Path) -> Path:
    return home / "backups"


def existing(home: Path) -> list[Path]:
    """The oldest first. They are numbered, since a clock can be pinned or set back."""
    return sorted(folder(home).glob("[0-9]*-*.db"), key=_number)


def _number(backup: Path) -> int:
    head = backup.name.partition("-")[0]
    return int(head) if head.isdecimal() else 0


def next_path(home: Path, occasion: str, now: datetime) -> Path:
    private_folder(folder(home))
    number = max(map(_number, existing(home)), default=0) + 1
    return folder(home) / f"{number:04}-{now:%Y%m%dT%H%M%SZ}-{occasion}.db"


def automatic(home: Path, copy: Copy, occasion: str, now: datetime) -> Path:
    """Back up before a dream or a migration, and keep the latest five of those."""
    # The caller holds a lock, so an unfinished copy was left by a process that was killed.
    for abandoned in folder(home).glob(f".{occasion}-*"):
        abandoned.unlink(missing_ok=True)
    made = write(copy, next_path(home, occasion, now), prefix=f".{occasion}-")
    for old in [path for path in existing(home) if path.stem.endswith(_ROTATED)][:-KEEP]:
        old.unlink(missing_ok=True)
    return made


def manual(home: Path, copy: Copy, target: Path | None, now: datetime) -> Path:
    """A backup that was asked for. It is never rotated away, and never overwrites a file."""
    if target is None:
        target = next_path(home, "manual", now)
    elif target.is_dir():
        target = target / f"librarian-{now:%Y%m%dT%H%M%SZ}.db"
    if target.exists():
        raise Refused(f"{target} exists, and was left as it is", hint="name a new file")
    if not target.parent.is_dir():
        raise BadInput(f"cannot back up to {target}: there is no folder {target.parent}")
    return write(copy, target)


def write(copy: Copy, target: Path, prefix: str = ".backup-") -> Path:
    """The target appears whole, or not at all."""
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=prefix)
    os.close(handle)
    try:
        copy(Path(name))
        return Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def working_copy(home: Path, backup: Path) -> Iterator[Path]:
    """To open or to change, which would otherwise alter the backup itself."""
    private_folder(folder(home))
    with tempfile.NamedTemporaryFile(dir=folder(home), prefix=".restore-") as copy:
        shutil.copyfile(backup, copy.name)
        yield Path(copy.name)


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def check(backup: Path) -> None:
    if not backup.is_file():
        raise BadInput(f"there is no file {backup}", hint="`librarian restore` lists the backups")
    try:
        with create_engine(
            "sqlite://", creator=lambda: read_only(backup), poolclass=NullPool
        ).connect() as copy:
            if schema.check_format(copy, str(backup)) is None:
                problem = "it is empty"
            else:
                problem = str(copy.exec_driver_sql("PRAGMA integrity_check(1)").scalar())
    except DBAPIError as error:
        problem = str(error.orig)
    if problem != "ok":
        raise BadInput(f"{backup} is not a sound backup: {problem}. Nothing was changed.")
