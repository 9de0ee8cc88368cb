"""Turns records into memories, and memories back into records."""

import sqlite3
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, func, select

from librarian.domain.change import Change, ChangeAction, Reason
from librarian.domain.ids import number, optional_id
from librarian.domain.memory import GLOBAL, Memory, Record, State
from librarian.store.memories.reader import MemoryReader
from librarian.store.sql import batches, next_id
from librarian.store.tables import memories, origins, uses
from librarian.store.writer import Arrival, Decision, Writer
from librarian.text.strings import digest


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
        Arrival(_memory(record, id, None), uuid.uuid4().hex, origin)
        for id, (record, origin) in enumerate(lines, next_id(writer.connection, memories))
    ]
    return writer.insert(
        action, arrivals, Reason.FILE_CHANGED if action is ChangeAction.ADD else Reason.REQUESTED
    )


def new_line(record: Record, id: int, path: str, file: int) -> Arrival:
    """A line that an edit is adding to a tracked file."""
    uid = uuid.uuid4().hex
    return Arrival(_memory(record, id, None), uid, origin(record, path, uid) | {"file_id": file})


def add(writer: Writer, record: Record, decision: Decision | None = None) -> Change:
    memory, uid = _memory(record, next_id(writer.connection, memories), None), uuid.uuid4().hex
    arrival = Arrival(memory, uid, origin(record, record.source, uid) if record.source else None)
    return writer.insert(
        ChangeAction.ADD, [arrival], Reason.ACCEPTED if decision else Reason.REQUESTED, decision
    )


def successor(writer: Writer, old: Memory, text: str) -> Arrival:
    """A memory said now, of the old one's kind and in its place."""
    record = Record(
        text=text, scope=old.scope, type=old.type, tags=old.tags, key=old.key, heading=old.heading
    )
    memory = _memory(record, next_id(writer.connection, memories), None)
    return Arrival(replace(memory, created_at=writer.now), uuid.uuid4().hex)


def take_in(writer: Writer, batch: Sequence[Found], *, last: bool) -> tuple[Change | None, list[Found]]:
    """Store the records that are new, as one change.

    Also returns those that wait for a successor which a later batch may bring. After the `last`, none waits.
    """
    connection = writer.connection
    keys = {found.origin["key"]: found for found in reversed(batch)}
    uids = {uid for record, _ in batch for uid in (record.uid, record.successor_uid) if uid}
    numbers = _numbers(connection, memories.c.uid, memories.c.id, uids)
    known = _numbers(connection, origins.c.key, origins.c.memory_id, keys).keys() | numbers.keys()
    new = [
        found for found in batch if keys[found.origin["key"]] is found and found.origin["key"] not in known
    ]

    waiting = (
        [] if last else [f for f in new if f.record.successor_uid and f.record.successor_uid not in numbers]
    )
    postponed = {found.origin["key"] for found in waiting}
    numbered = list(
        enumerate((f for f in new if f.origin["key"] not in postponed), next_id(connection, memories))
    )
    numbers |= {found.record.uid: id for id, found in numbered if found.record.uid}
    arrivals = [
        Arrival(
            _memory(record, id, numbers.get(record.successor_uid or "")),
            record.uid or uuid.uuid4().hex,
            origin,
        )
        for id, (record, origin) in numbered
    ]
    return (writer.insert(ChangeAction.IMPORT, arrivals) if arrivals else None), waiting


def _numbers(
    connection: Connection, key: Column[Any], id: Column[Any], wanted: Iterable[str]
) -> dict[str, int]:
    return {
        k: n
        for batch in batches(wanted)
        for k, n in connection.execute(select(key, id).where(key.in_(batch)))
    }


def _memory(record: Record, id: int, successor: int | None) -> Memory:
    if record.state is State.ACTIVE or successor == id:
        successor = None
    return Memory(
        id=f"m{id}",
        text=record.text,
        scope=record.scope or GLOBAL,
        type=record.type,
        state=record.state,
        tags=record.tags,
        pinned=record.pinned,
        confidence=record.confidence,
        created_at=record.created_at,
        heading=record.heading,
        key=record.key,
        superseded_by=optional_id("m", successor),
        merged=record.merged and successor is not None,
        valid_from=record.valid_from,
        deprecated_at=record.deprecated_at,
        expires_at=record.expires_at,
        recorded_at=record.recorded_at,
        use_count=max(0, record.use_count - record.inherited_uses),
        last_used_at=record.last_used_at,
    )


def records_of(reader: MemoryReader, page: Sequence[Memory], *, with_copies: bool) -> list[Record]:
    """The memories as an export. `with_copies` says that their merged copies are exported too."""
    connection = reader.connection
    ids = [number(memory.id, "m") for memory in page]
    linked = {*ids, *(number(memory.superseded_by, "m") for memory in page if memory.superseded_by)}
    uids = {
        f"m{id}": uid
        for batch in batches(linked)
        for id, uid in connection.execute(
            select(memories.c.id, memories.c.uid).where(memories.c.id.in_(batch))
        )
    }
    own = (
        select(uses.c.memory_id, func.sum(uses.c.times))
        .where(uses.c.memory_id.in_(ids))
        .group_by(uses.c.memory_id)
    )
    own_uses = dict(connection.execute(own).all())
    ends = select(origins.c.memory_id, origins.c.end_line).where(origins.c.memory_id.in_(ids))
    end_lines = dict(connection.execute(ends).all())
    shared = set(Record.__slots__) & set(Memory.__slots__)
    return [
        Record(
            **{name: getattr(memory, name) for name in shared},
            uid=uids[memory.id],
            successor_uid=uids.get(memory.superseded_by or ""),
            inherited_uses=memory.use_count - own_uses.get(id, 0) if with_copies else 0,
            end_line=end_lines.get(id),
        )
        for id, memory in zip(ids, page, strict=True)
    ]
