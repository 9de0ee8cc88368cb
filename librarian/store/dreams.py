"""The record of each pass: when it ran, and how it ended."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, select

from librarian.domain.change import Dream, DreamState
from librarian.store.sql import next_id
from librarian.store.tables import dreams

INTERRUPTED = "it was stopped before it finished, and changed no memory"
_LATEST_FIRST = select(dreams).order_by(dreams.c.id.desc())


def start(connection: Connection, now: datetime) -> int:
    """The caller holds the dream's lock, so a pass still marked as running was killed."""
    killed = dreams.update().where(dreams.c.state == DreamState.RUNNING)
    connection.execute(killed.values(state=DreamState.FAILED, warnings=[INTERRUPTED]))
    id = next_id(connection, dreams)
    values = {
        "id": id,
        "state": DreamState.RUNNING,
        "started_at": now,
        "applied": 0,
        "proposed": 0,
        "warnings": [],
    }
    connection.execute(dreams.insert(), values)
    return id


def finish(
    connection: Connection,
    id: int,
    state: DreamState,
    now: datetime,
    warnings: Sequence[str],
    applied: int = 0,
    proposed: int = 0,
) -> None:
    values = {
        "state": state,
        "finished_at": now,
        "warnings": list(warnings),
        "applied": applied,
        "proposed": proposed,
    }
    connection.execute(dreams.update().where(dreams.c.id == id), values)


def fail(connection: Connection, id: int, now: datetime, cause: str) -> None:
    """A pass that was interrupted just after its last commit has succeeded, and stays so."""
    running = dreams.update().where(dreams.c.id == id, dreams.c.state == DreamState.RUNNING)
    connection.execute(running.values(state=DreamState.FAILED, finished_at=now, warnings=[cause]))


def latest(connection: Connection, limit: int | None, state: DreamState | None = None) -> list[Dream]:
    query = _LATEST_FIRST.filter_by(state=state) if state else _LATEST_FIRST
    return _read(connection, query.limit(limit))


def between(connection: Connection, start: datetime, end: datetime) -> list[Dream]:
    return _read(connection, _LATEST_FIRST.where(dreams.c.started_at >= start, dreams.c.started_at < end))


def _read(connection: Connection, query: Select[Any]) -> list[Dream]:
    return [
        Dream(
            id=f"d{row.id}",
            state=DreamState(row.state),
            started_at=row.started_at,
            finished_at=row.finished_at,
            applied=row.applied,
            proposed=row.proposed,
            warnings=tuple(row.warnings),
        )
        for row in connection.execute(query)
    ]
