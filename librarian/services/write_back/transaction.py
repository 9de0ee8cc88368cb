"""Keeps tracked files in step with one transaction."""

from collections.abc import Collection, Iterator, Sequence
from difflib import unified_diff
from pathlib import Path

from librarian.agent_files.edit import journal
from librarian.agent_files.parse.document import Document, Line
from librarian.domain.edits import LineEdit
from librarian.domain.files import FileDiff, Patch
from librarian.domain.memory import Memory
from librarian.domain.ports import Arrival
from librarian.services.write_back.draft import Draft
from librarian.services.write_back.flaw_lines import bare_lines, follow
from librarian.services.write_back.plan_edits import Redraft
from librarian.store.files import patches, tracked
from librarian.store.history import audit
from librarian.store.memories.reader import MemoryReader

JOURNAL = "journal"


class WriteBack:
    """A `FileEditor`. Edits gather in memory, and reach the disk together just before the commit."""

    def __init__(self, reader: MemoryReader) -> None:
        self._reader = reader
        self._drafts: dict[str, Draft] = {}

    def stage(
        self,
        after: Sequence[Memory],
        undoes: Collection[int],
        edit: LineEdit | None = None,
        tidy: bool = False,
    ) -> tuple[Sequence[Memory], list[Patch], list[Arrival]]:
        in_files = edit or any(memory.tracking for memory in after)
        if not (in_files or patches.of_lines(self._reader.connection, undoes)):
            return after, [], []
        redraft = Redraft(self._reader, self._drafts)
        if tidy:
            redraft.clear_away(after)
        else:
            redraft.make(after, undoes)
        if edit:
            redraft.edit_line(edit)
        self._drafts |= redraft.drafts
        # The next step of this transaction must find each line in its new file.
        for path in redraft.rearranged:
            if file := (draft := redraft.drafts[path]).file:
                tracked.save_file(self._reader.connection, file)
                self._place(draft, file)
        return redraft.as_written(after), redraft.patches, redraft.arrivals

    def _place(self, draft: Draft, file: tracked.File) -> None:
        lines = zip(draft.order, draft.document.lines, strict=True)
        placements = (placement(id, draft.document, line) for id, line in lines)
        tracked.place(self._reader.connection, file, placements)

    def follow(self, made: Sequence[Patch]) -> None:
        for patch in made:
            follow(self._reader.connection, patch)

    def flush(self, home: Path) -> Path | None:
        """Write the files. Returns the journal's note, to be removed once the database has committed."""
        for draft in self._drafts.values():
            if draft.file:
                self._place(draft, draft.file)
                tracked.save_content(
                    self._reader.connection, draft.file, draft.data, draft.document.applies_to
                )
        if not (changed := [draft for draft in self._drafts.values() if draft.data != draft.on_disk]):
            return None
        writes = [journal.Write(draft.path, draft.on_disk, draft.data, draft.mode) for draft in changed]
        return journal.write_all(home / JOURNAL, writes, audit.head(self._reader.connection).hash)


def placement(memory: str, document: Document, line: Line) -> tracked.Placement:
    removable = document.stands_alone(line)
    return tracked.Placement(
        memory, line.line, line.end_line, removable, line.role, line.entry, line.is_detail
    )


def diffs(made: Sequence[Patch]) -> Iterator[FileDiff]:
    """What the patches do to each file, taken together."""
    for path in dict.fromkeys(patch.path for patch in made):
        own = [patch for patch in made if patch.path == path]
        old, new = bare_lines(own[0].before), bare_lines(own[-1].after)
        hunks = list(unified_diff(old, new, n=2, lineterm=""))[2:]
        yield FileDiff(path=path, lines=tuple(hunks), deleted=own[-1].after is None)
