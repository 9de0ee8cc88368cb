"""Other memory tools' SQLite databases, recognised by their tables."""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from librarian.domain.errors import BadInput
from librarian.domain.memory import State
from librarian.formats.foreign.layouts import LAYOUTS, Entry, Layout
from librarian.formats.rows import EXPORT_KEY, Row
from librarian.text.strings import digest

SQLITE_MAGIC = b"SQLite format 3\x00"
_PARTS = ("", "-wal", "-journal")
_ATTEMPTS = 5


def read(path: Path) -> Iterator[Row]:
    """A row's line is its place in the order read."""
    try:
        with open_copy(path) as db:
            layouts = [layout for layout in LAYOUTS if layout.marks <= _columns(db, layout.table)]
            if not layouts:
                tools = ", ".join(dict.fromkeys(layout.tool for layout in LAYOUTS))
                raise BadInput(
                    f"it is a SQLite database, but from none of {tools}; "
                    "the librarian's own are read by `librarian restore`"
                )
            rows = (fields for layout in layouts for fields in _chained(db, layout))
            for line, fields in enumerate(rows, 1):
                yield Row(line, {**fields, "line": line})
    except sqlite3.Error as error:
        raise BadInput(f"the database cannot be read: {error}") from None


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    query = "SELECT 1 FROM sqlite_master WHERE name = ? AND type = 'table'"
    if not db.execute(query, (table,)).fetchone():
        return set()
    return {row["name"] for row in db.execute(f"PRAGMA table_info({table})")}


def _entries(db: sqlite3.Connection, layout: Layout) -> Iterator[Entry]:
    query = f"SELECT * FROM {layout.table} AS own"
    for table, selection in layout.joins.items():
        if _columns(db, table):
            query += f" LEFT JOIN (SELECT {selection}) ON owner = own.rowid"
    for row in db.execute(f"{query} ORDER BY own.rowid"):
        yield layout.entry(defaultdict(lambda: None, row))


def _chained(db: sqlite3.Connection, layout: Layout) -> Iterator[dict[str, object]]:
    wanted = {entry.successor for entry in _entries(db, layout) if entry.successor}
    successors = {
        entry.key: (_uid(layout, entry), entry.fields["created_at"])
        for entry in _entries(db, layout)
        if entry.key in wanted
    }
    for entry in _entries(db, layout):
        fields = {**entry.fields, EXPORT_KEY: _uid(layout, entry)}
        if entry.successor in successors and entry.successor != entry.key:
            uid, replaced_at = successors[entry.successor]
            fields |= {"state": State.SUPERSEDED, "successor_uid": uid, "deprecated_at": replaced_at}
        elif entry.retired or entry.successor:
            fields["state"] = State.ARCHIVED
        yield fields


def _uid(layout: Layout, entry: Entry) -> str:
    """The same on every import of a row. Its number alone would repeat between databases."""
    made_at = entry.fields.get("first_created_at", entry.fields["created_at"])
    identity = (entry.key, entry.fields.get("scope"), made_at, entry.fields["text"])
    return digest(layout.tool, layout.table, *map(str, identity))


@contextmanager
def open_copy(path: Path) -> Iterator[sqlite3.Connection]:
    if not path.is_file():
        raise BadInput("a SQLite database cannot be read from a pipe; give its path")
    with tempfile.TemporaryDirectory(prefix="librarian-") as folder:
        copy = Path(folder, "store.db")
        if not any(_copied_at_rest(path.resolve(), copy) for _ in range(_ATTEMPTS)):
            raise BadInput("the database kept changing while it was read; stop the tool that uses it")
        with closing(sqlite3.connect(copy)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda raw: raw.decode("utf-8", "surrogateescape")
            connection.execute("PRAGMA trusted_schema = OFF")
            yield connection


def _copied_at_rest(path: Path, copy: Path) -> bool:
    try:
        before = _versions(path)
        for part in _PARTS:
            Path(f"{copy}{part}").unlink(missing_ok=True)
            if part in before:
                shutil.copyfile(f"{path}{part}", f"{copy}{part}")
        return _versions(path) == before
    except FileNotFoundError:  # a checkpoint took the log away
        return False


def _versions(path: Path) -> dict[str, tuple[int, int]]:
    files = {part: Path(f"{path}{part}") for part in _PARTS}
    return {
        part: (file.stat().st_size, file.stat().st_mtime_ns) for part, file in files.items() if file.exists()
    }
