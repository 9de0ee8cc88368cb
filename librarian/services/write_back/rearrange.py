"""Edits that change which memories a file holds: a move to a topic file, or a rule that is added."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from librarian.agent_files.edit.alignment import align
from librarian.agent_files.edit.carry_over import carried_over
from librarian.agent_files.parse.text import Text
from librarian.agent_files.readers import on_demand
from librarian.domain.files import Patch
from librarian.domain.ids import number
from librarian.domain.loads import parse_readers, stored_readers
from librarian.domain.memory import PURGED, Memory, State
from librarian.domain.ports import Arrival
from librarian.services.write_back.draft import Draft
from librarian.store.changes import intake
from librarian.store.files import tracked
from librarian.store.memories.reader import MemoryReader
from librarian.store.sql import next_id
from librarian.store.tables import memories


@dataclass(frozen=True)
class Rearranged:
    drafts: list[Draft]
    changed: list[Memory]  # those that are now in another file, under another heading, or in no file
    arrivals: list[Arrival]


def as_topic_of(source: Draft, topic: Draft, reader: MemoryReader) -> Draft:
    """A new file, tracked along with the one that its lines come from."""
    if source.file is None:
        return topic
    name, (readers, loading) = str(topic.path), parse_readers(source.file.readers)
    earlier = tracked.known_files(reader.connection, name).get(name)
    file = replace(
        source.file,
        id=earlier.id if earlier else tracked.new_file_id(reader.connection),
        path=name,
        identity=str(Path(source.file.identity).parent / topic.path.relative_to(source.path.parent)),
        readers=stored_readers(readers, on_demand(loading)),
        content=earlier.content if earlier else None,
    )
    return replace(topic, file=file, mode=source.mode)


def undone(patch: Patch, draft: Draft) -> Draft | None:
    """The file without the patch, around later edits. A file that the patch made must be as it was left."""
    if any(PURGED in line for line in _lines(patch.before) - _lines(patch.after)):
        return None
    if draft.data == patch.after:
        return replace(draft, data=patch.before, mode=patch.mode if draft.data is None else draft.mode)
    if patch.before is None or patch.after is None or draft.data is None:
        return None
    if not _added_by(patch) <= _lines(draft.data):
        return None
    return replace(draft, data=carried_over(patch.after, patch.before, draft.data))


def rearranged(
    reader: MemoryReader,
    drafts: Sequence[Draft],
    returning: Sequence[Memory] = (),
    undoes: Sequence[Patch] = (),
) -> Rearranged | None:
    """Each draft has its new data and its old order. None if a memory would be lost or reworded.

    The only memories that may go are the lines that the patches in `undoes` added.
    """
    own = [draft for draft in drafts if draft.file]
    held = reader.by_number(number(id, "m") for draft in own for id in draft.order)
    found = align([(d.document, [held[number(id, "m")] for id in d.order]) for d in own], [], returning, {})
    added = "\n".join(line for patch in undoes for line in _added_by(patch))
    if found.edited or any(memory.text not in added for memory in found.deleted):
        return None

    files = {draft.path: draft.file for draft in own if draft.file}
    ids = {seen: memory.id for memory, seen in (*found.kept, *found.moved, *found.returned)}
    arrivals = []
    for id, (document, line) in enumerate(found.new, next_id(reader.connection, memories)):
        file = files[document.path]
        record = replace(document.record(line), scope=file.scope, created_at=reader.now)
        arrivals.append(intake.new_line(record, id, file.path, file.id))
    ids |= {seen: arrival.memory.id for seen, arrival in zip(found.new, arrivals, strict=True)}
    changed = [replace(memory, heading=seen.line.heading) for memory, seen in (*found.moved, *found.returned)]
    changed += [replace(memory, state=State.ARCHIVED) for memory in found.deleted]
    by_place = {(seen.document.path, seen.line.line): id for seen, id in ids.items()}

    def in_order(draft: Draft) -> Draft:
        order = tuple(by_place[draft.path, line.line] for line in draft.document.lines) if draft.file else ()
        return replace(draft, order=order, read_as=draft.document)

    return Rearranged(list(map(in_order, drafts)), changed, arrivals)


def _added_by(patch: Patch) -> set[str]:
    return _lines(patch.after) - _lines(patch.before)


def _lines(data: bytes | None) -> set[str]:
    return {line.strip() for line in Text.of(data or b"").lines} - {""}
