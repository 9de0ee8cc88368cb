"""Looks for damage in a SQLite file: the store itself, or a backup of either kind of store."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from librarian.domain.errors import Damaged
from librarian.store.db import schema
from librarian.text.strings import one_line

DAMAGE_CODES = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
TO_RESTORE = "`librarian restore` lists the backups"


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)


def require_sound(copy: Path, store: str, *, thorough: bool) -> None:
    """Check a fresh copy of the store. What is wrong with it is wrong with the store."""
    with closing(read_only(copy)) as connection:
        require_undamaged(connection, store, thorough=thorough)


def require_undamaged(connection: sqlite3.Connection, store: str, *, thorough: bool) -> None:
    """Every page is read. To be `thorough` is also to match each index with its rows: four times the work."""
    try:
        problem = _first_problem(connection, "integrity_check" if thorough else "quick_check")
        # PostgreSQL reads a zeroed page as an empty one, so this is how its damage shows.
        if not problem and (row := connection.execute("PRAGMA foreign_key_check").fetchone()):
            problem = f"rows of {row[0]} refer to {row[2]} that are missing"
    except sqlite3.DatabaseError as error:
        if not error.sqlite_errorname.startswith(DAMAGE_CODES):
            raise
        problem = str(error)
    if problem:
        raise Damaged(f"{store} is damaged ({problem}). Every backup was kept.", hint=TO_RESTORE)


def problem_of_backup(backup: Path) -> str | None:
    """Why it cannot be restored. Raises `StoreError` for a stranger's database or a newer release's."""
    engine = create_engine("sqlite://", creator=lambda: read_only(backup), poolclass=NullPool)
    try:
        with engine.connect() as connection:
            if schema.check_format(connection, str(backup)) is None:
                return "it is empty"
        with closing(read_only(backup)) as file:
            return _first_problem(file, "integrity_check")
    except DBAPIError as error:
        return str(error.orig)
    except sqlite3.Error as error:
        return str(error)


def _first_problem(connection: sqlite3.Connection, check: str) -> str | None:
    (finding,) = connection.execute(f"PRAGMA {check}(1)").fetchone()
    return None if finding == "ok" else one_line(finding.removeprefix("*** in database main ***"), 120)
