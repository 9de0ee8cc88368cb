"""The store as it was. Temporary tables take the names of the real ones, so every reader works unchanged."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from librarian.domain.text import digest
from librarian.store import keywords
from librarian.store.sql import batches
from librarian.store.states import COLUMNS, TIMES
from librarian.store.tables import active_days, change_items, changes, memories, revisions, uses


class Moment(NamedTuple):
    change: int  # the last one made by then
    at: datetime


def moment_at(connection: Connection, at: datetime) -> Moment:
    return Moment(connection.scalar(select(func.max(changes.c.id)).where(changes.c.at <= at)) or 0, at)


def go_back(connection: Connection, moment: Moment, *, searchable: bool = False) -> None:
    """From now on, this connection sees the memories, uses and active days of that moment."""
    i = change_items.c
    last = (
        select(i.memory_id, func.max(i.change_id)).where(i.change_id <= moment.change).group_by(i.memory_id)
    )
    revision_then = dict(connection.execute(last).all())
    for table in (uses, active_days):
        connection.exec_driver_sql(f"CREATE TEMP TABLE {table.name} AS SELECT * FROM main.{table.name}")
        connection.execute(table.delete().where(table.c.noted_at > moment.at))
    connection.exec_driver_sql(
        "CREATE TEMP TABLE memories AS SELECT * FROM main.memories WHERE purged_by IS NULL "
        "AND id IN (SELECT memory_id FROM change_items WHERE change_id <= ?)",
        (moment.change,),
    )
    for name, columns in {"id_scope": "id, scope", "superseded_by": "superseded_by", "key": "key"}.items():
        connection.exec_driver_sql(f"CREATE INDEX temp.ix_memories_{name} ON memories ({columns})")
    connection.exec_driver_sql("CREATE INDEX temp.ix_uses_memory_id ON uses (memory_id)")
    for batch in batches(_earlier_states(connection, moment, revision_then)):
        connection.execute(memories.update().where(memories.c.id == bindparam("number")), batch)
    if searchable:
        connection.exec_driver_sql("CREATE TEMP TABLE proposals AS SELECT * FROM main.proposals LIMIT 0")
        connection.exec_driver_sql(keywords.CREATE.replace(keywords.TABLE, f"temp.{keywords.TABLE}"))
        active = connection.execute(select(*memories.c["id", "text", "key"]).filter_by(state="active")).all()
        for rows in batches(active):
            connection.exec_driver_sql(keywords.INSERT, [keywords.row(*row) for row in rows])


def _earlier_states(
    connection: Connection, moment: Moment, revision_then: dict[int, int]
) -> Iterator[dict[str, Any]]:
    """Each memory that has changed since, as the first of those changes found it."""
    r = revisions.c
    since = select(r.memory_id, r.before).where(r.change_id > moment.change).order_by(r.change_id.desc())
    for id, before in dict(connection.execute(since).all()).items():
        if id in revision_then:
            state = {name: before[name] for name in COLUMNS}
            state |= {name: before[name] and datetime.fromisoformat(before[name]) for name in TIMES}
            yield state | {"number": id, "revision": revision_then[id], "digest": digest(before["text"])}
