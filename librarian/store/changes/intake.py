"""Turns records into memories, and memories back into records."""

import sqlite3
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import func, select

from librarian.domain.change import Change, ChangeAction, Reason
from librarian.domain.ids import number, optional_id
from librarian.domain.memory import GLOBAL, Memory, Record, State
from librarian.domain.ports import Arrival
from librarian.store import states
from librarian.store.memories.reader import MemoryReader
from librarian.store.sql import next_id, select_in
from librarian.store.tables import memories, origins, uses
from librarian.store.writer import Decision, Writer
from librarian.text.strings import digest

_m, _o = memories.c, origins.c
_SHARED = set(Record.__slots__) & set(Memory.__slots__)  # the fields that pass from one to the other


class Found(NamedTuple):
    """A record with the origin that makes importing it twice harmless."""

    record: Record
    origin: dict[str, Any]


class OriginFinder:
    """Names each record of one import. Copies within a file are told apart by their occurrence."""

    def __init__(self) -> None:
        # A gigabyte has too many records to count in memory; SQLite spills this to a private, unnamed file.
        self._seen = sqlite3.connect("")
        self._seen.execute("CREATE TABLE seen (name TEXT PRIMARY KEY, times INTEGER) WITHOUT ROWID")

    def locate(self, record: Record, source: str) -> Found:
        made_at = record.first_created_at or record.created_at
        context = (record.external_id, record.scope, record.heading, made_at)
        name = digest(source, digest(record.text), *(str(part or "") for part in context))
        self._seen.execute(
            "INSERT INTO seen VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET times = times + 1", [name]
        )
        (occurrence,) = self._seen.execute("SELECT times FROM seen WHERE name = ?", [name]).fetchone()
        return Found(record, origin(record, source, record.uid or f"{name}-{occurrence}", occurrence))

    def close(self) -> None:
        self._seen.close()


def origin(record: Record, source: str, key: str, occurrence: int = 1) -> dict[str, Any]:
    return {
        "key": key,
        "source": record.source if record.source or record.recorded_at else source,
        "external_id": record.external_id,
        "text_digest": digest(record.text),
        "occurrence": occurrence,
        "heading": record.heading,
        "line": record.line,
        "end_line": record.end_line,
        "said_at": record.created_at,
    }


def add_lines(writer: Writer, action: ChangeAction, lines: Sequence[Found]) -> Change:
    """New lines of tracked files."""
    arrivals = [
        Arrival(_memory(record, id), uuid.uuid4().hex, origin)
        for id, (record, origin) in enumerate(lines, next_id(writer.connection, memories))
    ]
    reason = Reason.FILE_CHANGED if action is ChangeAction.ADD else Reason.REQUESTED
    return writer.insert(action, arrivals, reason)


def new_line(record: Record, id: int, path: str, file: int) -> Arrival:
    """A line that an edit is adding to a tracked file."""
    uid = uuid.uuid4().hex
    return Arrival(_memory(record, id), uid, origin(record, path, uid) | {"file_id": file})


def add(writer: Writer, record: Record, decision: Decision | None = None) -> Change:
    memory, uid = _memory(record, next_id(writer.connection, memories)), uuid.uuid4().hex
    arrival = Arrival(memory, uid, origin(record, record.source, uid) if record.source else None)
    reason = Reason.ACCEPTED if decision else Reason.REQUESTED
    return writer.insert(ChangeAction.ADD, [arrival], reason, decision)


def successor(writer: Writer, old: Memory, text: str) -> Arrival:
    """A memory said now, of the old one's kind and in its place."""
    record = Record(
        text=text, scope=old.scope, type=old.type, tags=old.tags, key=old.key, heading=old.heading
    )
    memory = _memory(record, next_id(writer.connection, memories))
    return Arrival(replace(memory, created_at=writer.now), uuid.uuid4().hex)


def take_in(writer: Writer, batch: Sequence[Found], *, last: bool) -> tuple[Change | None, list[Found]]:
    """Store the records that are new, as one change.

    Also returns those that wait for a successor which a later batch may bring. After the `last`, none waits.
    """
    connection = writer.connection
    keys = {found.origin["key"] for found in batch}
    uids = {uid for record, _ in batch for uid in (record.uid, record.successor_uid) if uid}
    numbers = dict(select_in(connection, select(_m.uid, _m.id), _m.uid, uids))
    known = {key for (key,) in select_in(connection, select(_o.key), _o.key, keys)} | numbers.keys()
    ready, waiting = list[Found](), list[Found]()
    for found in batch:
        key, successor = found.origin["key"], found.record.successor_uid
        if key not in known:
            known.add(key)
            (waiting if successor and successor not in numbers and not last else ready).append(found)
    numbered = list(enumerate(ready, next_id(connection, memories)))
    numbers |= {found.record.uid: id for id, found in numbered if found.record.uid}
    arrivals = []
    for id, (record, origin) in numbered:
        memory = _memory(record, id, numbers.get(record.successor_uid or ""))
        arrivals.append(Arrival(memory, record.uid or uuid.uuid4().hex, origin))
    return (writer.insert(ChangeAction.IMPORT, arrivals) if arrivals else None), waiting


def _memory(record: Record, id: int, successor: int | None = None) -> Memory:
    if record.state is State.ACTIVE or successor == id:
        successor = None
    state = {name: getattr(record, name) for name in _SHARED if name in states.COLUMNS}
    state |= {"scope": record.scope or GLOBAL, "merged": record.merged and successor is not None}
    return Memory(
        **state,
        id=f"m{id}",
        superseded_by=optional_id("m", successor),
        recorded_at=record.recorded_at,
        use_count=max(0, record.use_count - record.inherited_uses),
        last_used_at=record.last_used_at,
    )


def records_of(reader: MemoryReader, page: Sequence[Memory], *, with_copies: bool) -> list[Record]:
    """The memories as an export. `with_copies` says that their merged copies are exported too."""
    connection = reader.connection
    ids = [number(memory.id, "m") for memory in page]
    linked = {*ids, *(number(memory.superseded_by, "m") for memory in page if memory.superseded_by)}
    uids = {f"m{id}": uid for id, uid in select_in(connection, select(_m.id, _m.uid), _m.id, linked)}
    totals = select(uses.c.memory_id, func.sum(uses.c.times)).group_by(uses.c.memory_id)
    own_uses = dict(select_in(connection, totals, uses.c.memory_id, ids))
    end_lines = dict(select_in(connection, select(_o.memory_id, _o.end_line), _o.memory_id, ids))
    return [
        Record(
            **{name: getattr(memory, name) for name in _SHARED},
            uid=uids[memory.id],
            successor_uid=uids.get(memory.superseded_by or ""),
            inherited_uses=memory.use_count - own_uses.get(id, 0) if with_copies else 0,
            end_line=end_lines.get(id),
        )
        for id, memory in zip(ids, page, strict=True)
    ]
