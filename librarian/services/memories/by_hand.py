"""Pinning, archiving and their reverses. Each gives None if the memory is that way already."""

from dataclasses import replace

from librarian.domain.change import Change, ChangeAction
from librarian.domain.errors import Refused
from librarian.domain.ids import number
from librarian.domain.memory import Memory, State
from librarian.store.memories.reader import MemoryReader
from librarian.store.writer import Writer


def require_active(memory: Memory, verb: str) -> Memory:
    if memory.state is not State.ACTIVE:
        raise Refused(
            f"cannot {verb} {memory.id}: it is {memory.state}. Nothing was changed.",
            hint=f"librarian unarchive {memory.id}",
        )
    return memory


def pin(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = require_active(reader.get(id), "pin")
    return None if memory.pinned else writer.change(ChangeAction.PIN, [replace(memory, pinned=True)])


def unpin(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = reader.get(id)
    return writer.change(ChangeAction.UNPIN, [replace(memory, pinned=False)]) if memory.pinned else None


def archive(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = reader.get(id)
    if memory.state is State.ARCHIVED:
        return None
    require_active(memory, "archive")
    return writer.change(ChangeAction.ARCHIVE, [replace(memory, state=State.ARCHIVED)])


def unarchive(reader: MemoryReader, writer: Writer, id: str) -> Change | None:
    memory = reader.get(id)
    if memory.state is State.ACTIVE:
        return None
    if memory.purged:
        raise Refused(
            f"cannot unarchive {memory.id}: it was purged by c{memory.revision}. Nothing was changed."
        )
    # The operator wants it back, so tonight's dream must not take it away again unasked.
    if memory.merged:
        writer.hold([number(memory.id, "m")], ChangeAction.MERGE)
    if reader.policy.has_faded(replace(memory, idle_days=0)):
        writer.hold([number(memory.id, "m")], ChangeAction.DECAY)
    back = replace(memory, state=State.ACTIVE, superseded_by=None, merged=False, deprecated_at=None)
    if memory.has_expired(writer.now):
        back = replace(back, expires_at=None)
    return writer.change(ChangeAction.UNARCHIVE, [back])
