"""Other memory tools' SQLite databases, recognised by their tables."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from librarian.domain.errors import BadInput
from librarian.domain.memory import State
from librarian.domain.text import digest
from librarian.sources.foreign_layouts import LAYOUTS, Entry, Layout
from librarian.sources.rows import EXPORT_KEY, Row
from librarian.sources.sqlite_copy import open_copy

SQLITE_MAGIC = b"SQLite format 3\x00"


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
