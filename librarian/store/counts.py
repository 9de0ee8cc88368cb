"""What paging and the event stream ask of the log and the memories."""

from collections.abc import Collection

from sqlalchemy import Connection, func, select

from librarian.store.sql import batches
from librarian.store.tables import change_items, changes, memories


def count_changes(
    connection: Connection, *, memory: int | None, dream: int | None, proposal: int | None
) -> int:
    query = select(func.count()).select_from(changes)
    if memory is not None:
        query = query.where(changes.c.id.in_(select(change_items.c.change_id).filter_by(memory_id=memory)))
    if dream is not None:
        query = query.where(changes.c.dream_id == dream)
    if proposal is not None:
        query = query.where(changes.c.proposal_id == proposal)
    return connection.scalar(query) or 0


def last_change(connection: Connection) -> int:
    return connection.scalar(select(func.max(changes.c.id))) or 0


def ids_by_uid(connection: Connection, uids: Collection[str]) -> dict[str, str]:
    query = select(memories.c.uid, memories.c.id)
    return {
        uid: f"m{id}"
        for batch in batches(uids)
        for uid, id in connection.execute(query.where(memories.c.uid.in_(batch)))
    }
