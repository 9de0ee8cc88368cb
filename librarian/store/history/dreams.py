"""The record of each pass: when it ran, and how it ended."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Select, func, select

from librarian.domain.change import Dream, DreamState
from librarian.store.history import audit
from librarian.store.sql import next_id
from librarian.store.tables import dreams

INTERRUPTED = "it was stopped before it finished, and applied nothing of its plan"
_ENDINGS = select(dreams.c.last_change, dreams.c.finished_at).where(dreams.c.last_change.is_not(None))
_LATEST_FIRST = select(dreams).order_by(dreams.c.id.desc())


def start(connection: Connection, now: datetime) -> int:
    """The caller holds the dream's lock, so a pass still marked as running was killed."""
    killed = dreams.update().where(dreams.c.state == DreamState.RUNNING)
    connection.execute(killed.values(state=DreamState.FAILED, warnings=[INTERRUPTED]))
    id = next_id(connection, dreams)
    running = dreams.insert().values(id=id, state=DreamState.RUNNING, started_at=now)
    connection.execute(running.values(applied=0, proposed=0, warnings=[]))
    return id


def finish(
    connection: Connection,
    id: int,
    state: DreamState,
    now: datetime,
    warnings: Sequence[str],
    *,
    applied: int,
    proposed: int,
    health: int | None,
) -> None:
    ended = dreams.update().where(dreams.c.id == id)
    ended = ended.values(state=state, finished_at=now, last_change=audit.head(connection).id)
    connection.execute(
        ended.values(warnings=list(warnings), applied=applied, proposed=proposed, health=health)
    )


def fail(connection: Connection, id: int, now: datetime, cause: str) -> None:
    """A pass that was interrupted just after its last commit has succeeded, and stays so."""
    running = dreams.update().where(dreams.c.id == id, dreams.c.state == DreamState.RUNNING)
    connection.execute(running.values(state=DreamState.FAILED, finished_at=now, warnings=[cause]))


def end_of(connection: Connection, id: int) -> tuple[int, datetime] | None:
    """The last change made by the end of a dream, and that time."""
    ended = connection.execute(_ENDINGS.where(dreams.c.id == id)).first()
    return (ended[0], ended[1]) if ended else None


def end_of_last_but_one(connection: Connection) -> int:
    return int(connection.scalar(_ENDINGS.order_by(dreams.c.id.desc()).offset(1).limit(1)) or 0)


def latest(connection: Connection, limit: int | None, state: DreamState | None = None) -> list[Dream]:
    query = _LATEST_FIRST.filter_by(state=state) if state else _LATEST_FIRST
    return _read(connection, query.limit(limit))


def latest_between(connection: Connection, start: datetime, end: datetime) -> list[Dream]:
    """Those since the last that started at another time. A clock that is set back meets a night twice."""
    outside = (dreams.c.started_at < start) | (dreams.c.started_at >= end)
    last_outside = connection.scalar(select(func.max(dreams.c.id)).where(outside))
    return _read(connection, _LATEST_FIRST.where(dreams.c.id > (last_outside or 0)))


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
            health=row.health,
        )
        for row in connection.execute(query)
    ]
