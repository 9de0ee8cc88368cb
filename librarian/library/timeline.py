"""`library.history`: what was done, and undoing it."""

from collections.abc import Iterable

from librarian.domain.change import Change, Dream, Reason, Revision
from librarian.domain.errors import NotFound
from librarian.domain.files import FileDiff
from librarian.domain.ids import number, optional_number
from librarian.services.context import Context, Outcome
from librarian.services.night import schedule
from librarian.services.timeline import Difference, Story, When, differences, story
from librarian.services.tracking.catch_up import catch_up
from librarian.services.write_back.transaction import diffs
from librarian.store.changes.rollback import roll_back
from librarian.store.files import patches
from librarian.store.history.reader import HistoryReader
from librarian.store.memories.reader import MemoryReader
from librarian.store.writer import Writer


class History:
    def __init__(self, context: Context) -> None:
        self._context = context

    def get(self, id: str) -> Change:
        with self._context.read() as reader:
            history = HistoryReader(reader)
            return history.changes([history.entry(number(id, "c")).id])[0]

    def log(
        self,
        *,
        memory: str | None = None,
        dream: str | None = None,
        proposal: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Change]:
        """The latest first."""
        with self._context.read() as reader:
            history = HistoryReader(reader)
            numbers = history.numbers(
                memory=optional_number(memory, "m"),
                dream=optional_number(dream, "d"),
                proposal=optional_number(proposal, "p"),
                limit=limit,
                offset=offset,
            )
            return history.changes(numbers)

    def count(
        self, *, memory: str | None = None, dream: str | None = None, proposal: str | None = None
    ) -> int:
        """Of the changes that `log` would list."""
        with self._context.read() as reader:
            return HistoryReader(reader).count(
                memory=optional_number(memory, "m"),
                dream=optional_number(dream, "d"),
                proposal=optional_number(proposal, "p"),
            )

    def revisions(self, change: Change, *, limit: int | None = None) -> list[Revision]:
        """The change's memories, each as it found it and as it left it."""
        with self._context.read() as reader:
            touched = reader.by_number(number(id, "m") for id in change.memories[:limit])
            return HistoryReader(reader).revisions(change, touched.values())

    def file_changes(self, change: Change) -> list[FileDiff]:
        """How the librarian edited tracked files in this change."""
        if change.reason is Reason.FILE_CHANGED:
            return []
        with self._context.read() as reader:
            return list(diffs(patches.of_changes(reader.connection, [number(str(change.id), "c")])))

    def revisions_of(self, memory: str) -> list[Revision]:
        """One memory's life, from its arrival."""
        with self._context.read() as reader:
            history, found = HistoryReader(reader), reader.get(memory)
            changes = history.changes(history.numbers(memory=number(found.id, "m")))
            return [history.revisions(change, [found])[0] for change in reversed(changes)]

    def blame(self, memory: str) -> Story:
        """Every change to the memory, to what it replaced, and to what replaced it."""
        with self._context.read() as reader:
            return story(reader, memory)

    def diff(self, start: When | None = None, end: When | None = None) -> list[Difference]:
        """What differs between two moments: by default, the end of the last dream but one, and now."""
        with self._context.read() as reader:
            return list(differences(reader, start, end))

    def dreams(self, *, limit: int | None = None) -> list[Dream]:
        """The latest first."""
        return schedule.recent_dreams(self._context, limit)

    def dream(self, id: str) -> Dream:
        wanted = f"d{number(id, 'd')}"
        for dream in self.dreams():
            if dream.id == wanted:
                return dream
        raise NotFound(f"there is no dream {wanted}", hint="librarian status")

    def rollback(self, target: str) -> Change | None:
        """Undo a change, a proposal's decision, a dream, or a memory's last change.

        Returns None for a dream that changed no memory.
        """
        catch_up(self._context)
        with self._context.write() as (reader, writer):
            return _roll_back(reader, writer, target)

    def rollback_each(self, targets: Iterable[str]) -> Outcome:
        catch_up(self._context)
        return self._context.each(_roll_back, targets)


def _roll_back(reader: MemoryReader, writer: Writer, target: str) -> Change | None:
    return roll_back(HistoryReader(reader), writer, target)
