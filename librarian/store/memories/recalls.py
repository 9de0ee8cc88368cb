"""What recalls leave behind: probes for the guard, and a count of tokens."""

from collections.abc import Container
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from librarian.domain.ids import number
from librarian.domain.recalled import Probe
from librarian.store.sql import insert_all, next_id
from librarian.store.tables import probes, savings

_FORGET_ANSWER = probes.delete().where(probes.c.memory_id == bindparam("memory"), ~probes.c.own)


def note_answer(connection: Connection, query: str, scope: str, memory: str, now: datetime) -> None:
    """Each memory keeps its latest query, so a busy week does not push out the probe of a fading one."""
    connection.execute(_FORGET_ANSWER, {"memory": number(memory, "m")})
    add_probe(connection, query, scope, memory, now, own=False)


def add_probe(
    connection: Connection, query: str, scope: str, memory: str, now: datetime, *, own: bool
) -> Probe:
    id = next_id(connection, probes)
    row = {"id": id, "query": query, "scope": scope, "memory_id": number(memory, "m"), "own": own, "at": now}
    insert_all(connection, probes, [row])
    return _probe(**row)


def read_probes(connection: Connection, answered_by: Container[int] | None = None) -> list[Probe]:
    rows = connection.execute(select(probes).order_by(probes.c.id))
    return [_probe(**row._asdict()) for row in rows if answered_by is None or row.memory_id in answered_by]


def _probe(id: Any, memory_id: Any, **rest: Any) -> Probe:
    return Probe(id=f"q{id}", memory=f"m{memory_id}", **rest)


def remove_probe(connection: Connection, id: int) -> bool:
    return bool(connection.execute(probes.delete().where(probes.c.id == id)).rowcount)


def note_saving(connection: Connection, tokens: int, now: datetime) -> None:
    if tokens:
        connection.execute(savings.insert(), {"at": now, "tokens": tokens})


def tokens_saved(connection: Connection) -> int:
    """By every budget that has cut a recall short."""
    return int(connection.scalar(select(func.sum(savings.c.tokens))) or 0)
