"""The store as it was. Temporary tables take the names of the real ones, so every reader works unchanged."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from librarian.domain.text import digest
from librarian.store import audit, keywords
from librarian.store.sql import batches
from librarian.store.states import COLUMNS, TIMES
from librarian.store.tables import active_days, change_items, changes, memories, revisions, uses


class Moment(NamedTuple):
    change: int  # the last one made by then
    at: datetime
    by_time: bool = False  # a clock that was set back may have dated some later changes before it


def moment_at(connection: Connection, at: datetime) -> Moment:
    later = connection.scalar(select(func.min(changes.c.id)).where(changes.c.at > at))
    return Moment(later - 1 if later else audit.head(connection).id, at, by_time=True)


def go_back(connection: Connection, moment: Moment, *, searchable: bool = False) -> None:
    """From now on, this connection sees the memories, uses and active days of that moment."""
    later = changes.c.at > moment.at if moment.by_time else changes.c.id > moment.change
    trail = select(change_items.c.memory_id, changes.c.id, later).join(changes).order_by(changes.c.id)
    revision_then: dict[int, int] = {}
    next_change: dict[int, int] = {}
    for memory, change, is_later in connection.execute(trail):
        if memory not in next_change:
            (next_change if is_later else revision_then)[memory] = change
    for table in (uses, active_days):
        connection.exec_driver_sql(f"CREATE TEMP TABLE {table.name} AS SELECT * FROM main.{table.name}")
        connection.execute(table.delete().where(table.c.noted_at > moment.at))
    connection.exec_driver_sql(
        "CREATE TEMP TABLE memories AS SELECT * FROM main.memories "
        "WHERE purged_by IS NULL AND id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(revision_then)),),
    )
    for name, columns in {"id_scope": "id, scope", "superseded_by": "superseded_by", "key": "key"}.items():
        connection.exec_driver_sql(f"CREATE INDEX temp.ix_memories_{name} ON memories ({columns})")
    connection.exec_driver_sql("CREATE INDEX temp.ix_uses_memory_id ON uses (memory_id)")
    for batch in batches(_earlier_states(connection, revision_then, next_change)):
        connection.execute(memories.update().where(memories.c.id == bindparam("number")), batch)
    if searchable:
        connection.exec_driver_sql("CREATE TEMP TABLE proposals AS SELECT * FROM main.proposals LIMIT 0")
        connection.exec_driver_sql(keywords.CREATE.replace(keywords.TABLE, f"temp.{keywords.TABLE}"))
        active = connection.execute(select(*memories.c["id", "text", "key"]).filter_by(state="active")).all()
        for rows in batches(active):
            connection.exec_driver_sql(keywords.INSERT, [keywords.row(*row) for row in rows])


def _earlier_states(
    connection: Connection, revision_then: dict[int, int], next_change: dict[int, int]
) -> Iterator[dict[str, Any]]:
    """Each memory that has changed since, as the first of those changes found it."""
    since = select(revisions).where(revisions.c.change_id >= min(next_change.values(), default=0))
    for id, change, before in connection.execute(since).all() if next_change else ():
        if id in revision_then and change == next_change.get(id):
            yield _state(id, revision_then[id], before)


def _state(id: int, revision: int, before: dict[str, Any]) -> dict[str, Any]:
    state = {name: before[name] for name in COLUMNS}
    state |= {name: before[name] and datetime.fromisoformat(before[name]) for name in TIMES}
    return state | {"number": id, "revision": revision, "digest": digest(before["text"])}
