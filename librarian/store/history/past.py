"""The store as it was. Temporary tables take the names of the real ones, so every reader works unchanged."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, bindparam, func, select

from librarian.store.history import audit
from librarian.store.memories import keyword_index
from librarian.store.sql import batches, delete_in, is_postgres
from librarian.store.states import stored_columns
from librarian.store.tables import active_days, change_items, changes, memories, proposals, revisions, uses
from librarian.text.strings import digest


class Moment(NamedTuple):
    change: int  # the last one made by then
    at: datetime
    by_time: bool = False  # a clock that was set back may have dated some later changes before it


def moment_at(connection: Connection, at: datetime) -> Moment:
    later = connection.scalar(select(func.min(changes.c.id)).where(changes.c.at > at))
    return Moment(later - 1 if later else audit.head(connection).id, at, by_time=True)


def go_back(connection: Connection, moment: Moment, *, searchable: bool = False) -> None:
    """From now on, this connection sees the memories, uses and active days of that moment."""
    connection.detach()  # so that it is closed at the end, and no pool hands the past to a writer
    later = changes.c.at > moment.at if moment.by_time else changes.c.id > moment.change
    trail = select(change_items.c.memory_id, changes.c.id, later).join(changes).order_by(changes.c.id)
    revision_then: dict[int, int] = {}
    next_change: dict[int, int] = {}
    for memory, change, is_later in connection.execute(trail):
        if memory not in next_change:
            (next_change if is_later else revision_then)[memory] = change
    for table in (uses, active_days):
        _shadow(connection, table)
        connection.execute(table.delete().where(table.c.noted_at > moment.at))
    _shadow(connection, memories, "purged_by IS NULL")
    for name, columns in {"id_scope": "id, scope", "superseded_by": "superseded_by", "key": "key"}.items():
        connection.exec_driver_sql(f"CREATE INDEX ix_memories_{name} ON memories ({columns})")
    connection.exec_driver_sql("CREATE INDEX ix_uses_memory_id ON uses (memory_id)")
    delete_in(connection, memories.c.id, next_change.keys() - revision_then.keys())  # those added since
    for batch in batches(_earlier_states(connection, revision_then, next_change)):
        connection.execute(memories.update().where(memories.c.id == bindparam("number")), batch)
    if searchable:
        _shadow(connection, proposals, "1 = 0")
        keyword_index.shadow(connection)
    if is_postgres(connection):  # which would otherwise plan as if they were nearly empty
        connection.exec_driver_sql("ANALYZE memories (id, state, scope, superseded_by), uses")


def _shadow(connection: Connection, table: Table, where: str = "1 = 1") -> None:
    dialect = connection.dialect
    real = f"{dialect.identifier_preparer.quote_schema(dialect.default_schema_name or 'main')}.{table.name}"
    connection.exec_driver_sql(f"CREATE TEMP TABLE {table.name} AS SELECT * FROM {real} WHERE {where}")


def _earlier_states(
    connection: Connection, revision_then: dict[int, int], next_change: dict[int, int]
) -> Iterator[dict[str, Any]]:
    """Each memory that has changed since, as the first of those changes found it."""
    since = select(revisions).where(revisions.c.change_id >= min(next_change.values(), default=0))
    for id, change, before in connection.execute(since).all() if next_change else ():
        if id in revision_then and change == next_change.get(id):
            derived = {"number": id, "revision": revision_then[id], "digest": digest(before["text"])}
            yield stored_columns(before) | derived
