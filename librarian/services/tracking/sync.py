"""Records what people did to their files, as audited changes that keep each line's identity."""

import os
import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import accumulate
from pathlib import Path

from librarian.agent_files.edit.alignment import Alignment, Seen, align
from librarian.agent_files.kinds import INDEX
from librarian.agent_files.parse import roles
from librarian.agent_files.parse.document import Document, never_closed
from librarian.agent_files.parse.text import Text, bare
from librarian.domain.change import Change, ChangeAction
from librarian.domain.files import Patch
from librarian.domain.memory import Memory, Skipped, State
from librarian.services.tracking.loader import identity_of, project_key
from librarian.services.tracking.scan import MISSING, ChangedFile, Survey, is_exposed, readers_of
from librarian.services.write_back.transaction import placement
from librarian.store.changes import intake
from librarian.store.files import patches, tracked
from librarian.store.files.tracked import File
from librarian.store.memories.reader import MemoryReader
from librarian.store.writer import Writer
from librarian.text.strings import exact_form

_DEFAULT_MODE = 0o644


def record(reader: MemoryReader, writer: Writer, survey: Survey) -> tuple[list[Change], list[Skipped]]:
    """The changes made, and the files that could not be read. A missing file archives nothing."""
    connection = writer.connection
    known = tracked.known_files(connection)
    scopes: dict[str, dict[File, ChangedFile]] = defaultdict(dict)
    skipped = list(survey.skipped)
    for scanned in survey.changed:
        if known.get(path := str(scanned.document.path)) != scanned.known:
            continue  # another process has just read it
        if why := _swallows_lines(reader, scanned):
            skipped = [skip for skip in skipped if skip.where.rpartition(":")[0] != path]
            skipped.append(Skipped(path, why))
        else:
            file = _registered(writer, scanned)
            scopes[file.scope][file] = scanned
    gone = [file for file in (*survey.missing, *survey.dropped) if known.get(file.path) == file]
    indexes = {path: known.get(path) for path in {str(Path(file.path).with_name(INDEX)) for file in gone}}
    listings = {
        path: patches.read_content(connection, file.content) for path, file in indexes.items() if file
    }
    changes = []
    for scope, scans in sorted(scopes.items()):
        changes += _Sync(reader, writer, scope, scans).run([file for file in gone if file.scope == scope])

    for file in gone:
        left = tracked.present(reader, file)
        last = patches.read_content(connection, file.content)
        if left and file in survey.dropped and last and Document(Path(file.path), last).topic:
            patch = Patch.between(left[0].id, file.path, last, None, _DEFAULT_MODE)
            made = [patch, *_unlisting(left[0], listings)]
            changes.append(writer.follow_file(ChangeAction.ARCHIVE, _archived(left), made))
            tracked.save_file(connection, replace(file, content=None))
        elif left:
            why = f"{MISSING}, so its memories stay as they are; `librarian untrack` lets it go"
            skipped.append(Skipped(file.path, why))
    for path, readers in survey.new_readers.items():
        for file in tracked.known_files(connection, path).values():
            tracked.save_file(connection, replace(file, readers=readers))
    return changes, skipped


def _swallows_lines(reader: MemoryReader, scanned: ChangedFile) -> str | None:
    """Why not to read the file, if a block that was left open has taken in lines that nobody deleted."""
    document, known = scanned.document, scanned.known
    if not (known and known.root and (block := document.unclosed)):
        return None
    last = Text.of(patches.read_content(reader.connection, known.content) or b"").lines
    said = {line.text for line in document.lines}
    vanished = (memory for memory in tracked.present(reader, known) if memory.text not in said)
    lines = document.text.bare_lines
    unread = set(lines).difference(lines[line.line - 1] for line in document.lines)
    if any(m.line and m.line <= len(last) and bare(last[m.line - 1]) in unread for m in vanished):
        return f"at or above line {block.line}, {never_closed(block)}; the file is not read until it is"
    return None


def _unlisting(topic: Memory, listings: Mapping[str, bytes | None]) -> Iterator[Patch]:
    """The removal of a deleted topic's line from its index as that was last read, so it can be put back."""
    path = Path(str(topic.source))
    if listing := listings.get(str(index := path.with_name(INDEX))):
        document = Document(index, listing)
        for entry in document.index:
            if [os.path.normpath(path.parent / target) for target in entry.targets] == [str(path)]:
                after = document.text.spliced(entry.line - 1, entry.end_line, []).encoded()
                yield Patch.between(topic.id, str(index), listing, after, _DEFAULT_MODE)


def _registered(writer: Writer, scanned: ChangedFile) -> File:
    connection, found, known = writer.connection, scanned.found, scanned.known
    if found is None:
        assert known is not None
        return known
    keeps_scope = known and known.root and not is_exposed(known, found)
    scope = scanned.root.scope or (known.scope if known and keeps_scope else None)
    if scope is None:
        key = project_key(found)
        scope = tracked.scope_for(connection, key) if key else found.scope_without_project
    file = File(
        id=known.id if known else tracked.new_file_id(connection),
        path=str(found.path),
        root=scanned.root.path,
        identity=identity_of(found),
        scope=scope,
        readers=readers_of(found, known.readers if known and known.root else ""),
        folder=found.folder,
        applies_to=None,
        content=known.content if known else None,
        keeps_details=known.keeps_details if known else None,
    )
    tracked.save_file(connection, file)
    return file


def _archived(memories: Sequence[Memory]) -> list[Memory]:
    return [replace(memory, state=State.ARCHIVED) for memory in memories]


class _Sync:
    """One scope's changed files, together, since a line may have moved from one to another."""

    def __init__(
        self, reader: MemoryReader, writer: Writer, scope: str, scans: Mapping[File, ChangedFile]
    ) -> None:
        self._reader, self._writer, self._scope = reader, writer, scope
        self._connection = writer.connection
        self._files = {file.path: file for file in scans}
        self._scans = {file.path: scanned for file, scanned in scans.items()}
        self._held = {
            file.path: tracked.present(reader, file, imported_too=scanned.found is not None)
            for file, scanned in scans.items()
        }

    def run(self, missing: Sequence[File]) -> list[Change]:
        homeless = [memory for file in missing for memory in tracked.present(self._reader, file)]
        absent = tracked.absent(self._reader, self._scope, list(self._files))
        held = [memory for memories in self._held.values() for memory in memories]
        past = tracked.past_wordings(self._connection, (memory.id for memory in (*held, *absent)))
        documents = [(self._scans[path].document, memories) for path, memories in self._held.items()]
        found = align(documents, homeless, absent, past)

        changes = list(self._follow(found, past))
        placed = [(m.id, seen) for m, seen in (*found.kept, *found.moved, *found.edited, *found.returned)]
        for first in (True, False):
            if lines := [seen for seen in found.new if self._is_first(seen) == first]:
                changes.append(self._add(ChangeAction.TRACK if first else ChangeAction.ADD, lines))
                placed += zip(changes[-1].memories, lines, strict=True)

        placements = defaultdict(list)
        for id, (document, line) in placed:
            placements[str(document.path)].append(placement(id, document, line))
        for path, file in self._files.items():
            document = self._scans[path].document
            content = patches.save_content(self._connection, document.data)
            read = replace(file, content=content, applies_to=document.applies_to, edition=roles.EDITION)
            tracked.save_file(self._connection, read)
            tracked.place(self._connection, file, placements[path])
        self._follow_renames(found, missing, [path for path in placements if placements[path]])
        return changes

    def _follow_renames(self, found: Alignment, missing: Sequence[File], in_use: Collection[str]) -> None:
        """A file whose lines have all left was renamed. Its retired lines now belong where most went."""
        went_to: dict[str | None, Counter[str]] = defaultdict(Counter)
        for memory, seen in (*found.moved, *found.edited):
            went_to[memory.source][str(seen.document.path)] += 1
        for file in (*missing, *self._files.values()):
            if went_to[file.path] and file.path not in in_use:
                heir = self._files[went_to[file.path].most_common(1)[0][0]]
                tracked.pass_on_retired(self._connection, file, heir)
        for file in missing:
            if went_to[file.path]:  # should it come back, it has to be read again
                tracked.save_file(self._connection, replace(file, content=None))

    def _follow(self, found: Alignment, past: Mapping[str, Mapping[str, str | None]]) -> Iterator[Change]:
        def as_seen(memory: Memory, seen: Seen) -> Memory:
            said = memory.created_at
            if seen.line.text in past.get(memory.id, ()) and seen.line.text != memory.text:
                said = datetime.fromisoformat(when) if (when := past[memory.id][seen.line.text]) else None
            elif exact_form(seen.line.text) != exact_form(memory.text):
                said = self._said(seen)
            back = replace(memory, state=State.ACTIVE, superseded_by=None, merged=False, deprecated_at=None)
            return replace(
                back, text=seen.line.text, heading=seen.line.heading, scope=self._scope, created_at=said
            )

        rescoped = [(memory, seen) for memory, seen in found.kept if memory.scope != self._scope]
        steps = {
            ChangeAction.MOVE: found.moved + rescoped,
            ChangeAction.EDIT: found.edited,
            ChangeAction.UNARCHIVE: found.returned,
        }
        for action, pairs in steps.items():
            if pairs:
                yield self._writer.follow_file(action, [as_seen(*pair) for pair in pairs])
        if found.deleted:
            departures = [patch for path in self._files for patch in self._departures(path, found.deleted)]
            yield self._writer.follow_file(ChangeAction.ARCHIVE, _archived(found.deleted), departures)

    def _departures(self, path: str, deleted: Sequence[Memory]) -> Iterator[Patch]:
        """Each deleted line as a patch on the file as it was, so that it can be put back."""
        leaving = {memory.line: memory for memory in deleted if memory.source == path}
        last = patches.read_content(self._connection, self._files[path].content) if leaving else None
        if last is None:
            return
        document = Document(Path(path), last, keeps_details=True)
        codec, bom = document.text.encoding
        offsets = list(accumulate((len(raw.encode(codec)) for raw in document.text.lines), initial=len(bom)))
        for line in document.lines:
            if (memory := leaving.get(line.line)) and memory.text == line.text:
                start, end = offsets[line.line - 1], offsets[line.end_line]
                yield Patch(
                    memory=memory.id,
                    path=path,
                    before=last,
                    start=start,
                    end=end,
                    replacement=b"",
                    mode=_DEFAULT_MODE,
                )

    def _is_first(self, seen: Seen) -> bool:
        scanned = self._scans[str(seen.document.path)]
        return not (scanned.known and scanned.known.root)

    def _add(self, action: ChangeAction, lines: Sequence[Seen]) -> Change:
        found = []
        for seen in lines:
            record = replace(seen.document.record(seen.line), scope=self._scope, created_at=self._said(seen))
            origin = intake.origin(record, str(seen.document.path), uuid.uuid4().hex)
            found.append(intake.Found(record, origin))
        return intake.add_lines(self._writer, action, found)

    def _said(self, seen: Seen) -> datetime | None:
        """From the file or git; failing those, now, if the line is known to have just appeared."""
        document, line = seen
        path = str(document.path)
        stated = document.stated_time
        # Front matter that has not moved on since the file's other lines does not date a new one.
        stale = stated and any(held.created_at and held.created_at >= stated for held in self._held[path])
        scanned = self._scans[path]
        is_new = scanned.has_appeared or scanned.loaded.commit_times or not self._is_first(seen)
        said = scanned.loaded.said_at(line, by_front_matter=not stale)
        return said or (self._writer.now if is_new else None)
