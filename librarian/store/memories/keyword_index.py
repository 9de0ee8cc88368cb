"""Keeps the keyword index of the active memories: FTS5 on SQLite, `tsvector` on PostgreSQL. It is derived."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, select

from librarian.domain.memory import State
from librarian.store.search import postgres_keywords
from librarian.store.search.keywords import CREATE, TABLE
from librarian.store.sql import batches, is_postgres
from librarian.store.tables import memories
from librarian.text.terms import indexed_terms


def add(connection: Connection, active: Iterable[tuple[int, str, str | None]]) -> None:
    """Each is a memory's number, text and key."""
    for batch in batches(active):
        rows = [(number, indexed_terms(f"{key} {text}" if key else text)) for number, text, key in batch]
        if is_postgres(connection):
            words = [" ".join(postgres_keywords.words(terms)) for _, terms in rows]
            connection.exec_driver_sql(postgres_keywords.INSERT, ([number for number, _ in rows], words))
        else:
            connection.exec_driver_sql(f"INSERT INTO {TABLE} (rowid, terms) VALUES (?, ?)", rows)


def remove(connection: Connection, numbers: Collection[int]) -> None:
    if is_postgres(connection):
        connection.exec_driver_sql(f"DELETE FROM {TABLE} WHERE id = ANY(%(ids)s)", {"ids": list(numbers)})
    else:
        connection.exec_driver_sql(f"DELETE FROM {TABLE} WHERE rowid = ?", [(number,) for number in numbers])


def rebuild(connection: Connection) -> None:
    if is_postgres(connection):
        connection.exec_driver_sql(f"DELETE FROM {TABLE}")
    else:  # FTS5 keeps the words of deleted rows
        connection.exec_driver_sql(f"DROP TABLE IF EXISTS {TABLE}")
        connection.exec_driver_sql(CREATE)
    _fill(connection)


def shadow(connection: Connection) -> None:
    """A temporary index, of the memories that this connection sees, takes the real one's name."""
    if is_postgres(connection):
        connection.exec_driver_sql(f"CREATE TEMP TABLE {TABLE} (LIKE {TABLE} INCLUDING INDEXES)")
    else:
        connection.exec_driver_sql(CREATE.replace(TABLE, f"temp.{TABLE}"))
    _fill(connection)


def _fill(connection: Connection) -> None:
    m = memories.c
    add(connection, connection.execute(select(m.id, m.text, m.key).filter_by(state=State.ACTIVE)).all())
