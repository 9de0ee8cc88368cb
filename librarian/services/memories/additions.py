"""Stores records that are said now, as opposed to those that an import finds."""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from librarian.domain.change import ChangeAction
from librarian.domain.errors import BadInput
from librarian.domain.fields import check_name, check_record, check_tags
from librarian.domain.memory import Memory, Record
from librarian.domain.times import later_expiry
from librarian.limits import MAX_SOURCE_CHARS
from librarian.store.changes import intake
from librarian.store.memories.reader import MemoryReader
from librarian.store.writer import Writer

PURGED_AGAIN = "that text was purged, so it is not remembered again. Nothing was changed."
_UNNAMED_SOURCE = "api"  # an external id is kept in an origin, and an origin needs a source


def checked(records: Iterable[Record]) -> list[Record]:
    given, good = list(records), []
    for position, record in enumerate(given, 1):
        try:
            source = check_name(record.source or "", "the source", MAX_SOURCE_CHARS).removeprefix("./")
            good.append(replace(check_record(record), source=source or None))
        except BadInput as error:
            if len(given) == 1:
                raise
            raise BadInput(f"record {position}: {error.message}. Nothing was changed.") from None
    return good


def store(writer: Writer, records: Sequence[Record]) -> Sequence[str]:
    """One change for them all. Gives their ids, in order."""
    records = [replace(record, created_at=record.created_at or writer.now) for record in records]
    if len(records) == 1:
        (record,) = records
        source = record.source or (_UNNAMED_SOURCE if record.external_id else None)
        return intake.add(writer, replace(record, source=source)).memories
    found = [intake.Found(each, intake.origin(each, _UNNAMED_SOURCE, uuid.uuid4().hex)) for each in records]
    change, _ = intake.take_in(writer, found, last=True)
    return change.memories if change else ()


def store_or_reinforce(reader: MemoryReader, writer: Writer, record: Record) -> str:
    if not (same := reader.saying(record)):
        return store(writer, [record])[0]
    writer.note_use([same])
    tags = check_tags([*same.tags, *record.tags])
    again = replace(same, created_at=writer.now, tags=tags, pinned=same.pinned or record.pinned)
    again = replace(again, expires_at=_renewed_expiry(same, record, writer.now))
    if again != same:
        writer.change(ChangeAction.REINFORCE, [again])
    return same.id


def _renewed_expiry(memory: Memory, again: Record, now: datetime) -> datetime | None:
    """The latest word holds, but saying a thing again never cuts short a pin or a line of a file."""
    if again.expires_at is None:
        return None if memory.has_expired(now) else memory.expires_at
    if memory.pinned or memory.tracking:
        return later_expiry(memory.expires_at, again.expires_at)
    return again.expires_at
