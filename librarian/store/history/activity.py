"""What the store saw happen to memories, by time, and which ones the spool names."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, select

from librarian.domain.change import ChangeAction, Reason
from librarian.store.memories.queries import USE
from librarian.store.sql import select_in
from librarian.store.tables import change_items, changes, memories, uses

Span = tuple[datetime, datetime]


def used_in(connection: Connection, span: Span, limit: int) -> list[tuple[datetime, int]]:
    query = select(uses.c.at, uses.c.memory_id).where(uses.c.kind == USE, uses.c.at.between(*span))
    return [(at, id) for at, id in connection.execute(query.order_by(uses.c.at, uses.c.id).limit(limit))]


def added_in(connection: Connection, span: Span, limit: int) -> list[tuple[datetime, int]]:
    """Those that were said to the store one by one: no import, accepted proposal or line of a file."""
    c = changes.c
    query = select(c.at, change_items.c.memory_id).select_from(change_items.join(changes))
    query = query.where(c.action == ChangeAction.ADD, c.reason == Reason.REQUESTED, c.at.between(*span))
    return [(at, id) for at, id in connection.execute(query.order_by(c.id).limit(limit))]


def ids_by_uid(connection: Connection, uids: Collection[str]) -> dict[str, str]:
    query = select(memories.c.uid, memories.c.id)
    return {uid: f"m{id}" for uid, id in select_in(connection, query, memories.c.uid, uids)}
