"""Reads changes and revisions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from sqlalchemy import ColumnElement, func, select

from librarian.domain.change import Change, ChangeAction, Revision
from librarian.domain.errors import NotFound
from librarian.domain.ids import number
from librarian.domain.memory import Memory, State
from librarian.store.history.audit import Entry, read_entries
from librarian.store.memories.reader import MemoryReader
from librarian.store.sql import select_in
from librarian.store.states import with_state
from librarian.store.tables import change_items, changes, memories, reversals, revisions


class HistoryReader:
    def __init__(self, reader: MemoryReader) -> None:
        self.reader = reader
        self.connection = reader.connection

    def entry(self, wanted: int) -> Entry:
        if found := read_entries(self.connection, [wanted]):
            return found[0]
        raise NotFound(f"there is no change c{wanted}", hint="librarian log")

    def numbers(
        self,
        *,
        memory: int | None = None,
        dream: int | None = None,
        proposal: int | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[int]:
        """The latest first."""
        query = select(changes.c.id).where(*_about(memory, dream, proposal)).order_by(changes.c.id.desc())
        return list(self.connection.scalars(query.limit(limit).offset(offset or None)))

    def count(self, *, memory: int | None, dream: int | None, proposal: int | None) -> int:
        query = select(func.count()).select_from(changes).where(*_about(memory, dream, proposal))
        return self.connection.scalar(query) or 0

    def touched_between(self, first: int, last: int) -> dict[int, int]:
        """The memories of the changes after `first` and up to `last`, each with the change that added it."""
        i = change_items.c
        touched = select(i.memory_id).where(i.change_id > first, i.change_id <= last)
        query = select(i.memory_id, func.min(i.change_id)).where(i.memory_id.in_(touched))
        return dict(self.connection.execute(query.group_by(i.memory_id)).all())

    def harmful(self) -> set[str]:
        """The active memories with more harmful marks than useful ones, since each was last edited."""
        steps = {ChangeAction.HARMFUL: 1, ChangeAction.USEFUL: -1, ChangeAction.EDIT: 0}
        query = select(changes.c.id, changes.c.action, memories.c.id).select_from(change_items).join(changes)
        query = query.join(memories, memories.c.id == change_items.c.memory_id)
        query = query.where(changes.c.action.in_(steps), memories.c.state == State.ACTIVE)
        rows = self.connection.execute(query).all()
        undone = self.undone_by(change for change, _, _ in rows)
        balance: dict[int, int] = defaultdict(int)
        for change, action, memory in sorted(rows):
            if change not in undone:
                balance[memory] = max(0, balance[memory] + steps[action]) if steps[action] else 0
        return {f"m{memory}" for memory, marks in balance.items() if marks}

    def tidied_away(self) -> Iterable[str]:
        """The texts that dreams and accepted proposals have retired, and that still are."""
        tidying = changes.c.dream_id.is_not(None) | changes.c.proposal_id.is_not(None)
        tidying &= changes.c.action != ChangeAction.ROLLBACK
        last = select(changes.c.id).where(changes.c.id == memories.c.revision, tidying)
        retired = select(memories.c.text).where(memories.c.state != State.ACTIVE)
        return self.connection.scalars(retired.where(last.exists()))

    def changes(self, numbers: Collection[int]) -> list[Change]:
        undone_by = self.undone_by(numbers)
        return [entry.change(undone_by.get(entry.id)) for entry in read_entries(self.connection, numbers)]

    def undone_by(self, numbers: Iterable[int]) -> dict[int, int]:
        """For each change that stands undone, the rollback that did it and was not itself undone."""
        rollbacks = defaultdict(list)
        level = set(numbers)
        while level:
            query = select(reversals.c.target_id, reversals.c.change_id)
            found = select_in(self.connection, query, reversals.c.target_id, level)
            for target, rollback in found:
                rollbacks[target].append(rollback)
            level = {rollback for _, rollback in found} - rollbacks.keys()
        undone: dict[int, int] = {}
        for target in sorted(rollbacks, reverse=True):
            if (last := max(rollbacks[target])) not in undone:
                undone[target] = last
        return undone

    def before(self, change: int, touched: Collection[Memory]) -> dict[str, Memory]:
        """These memories as the change found them. One that it added is left out."""
        known = {number(memory.id, "m"): memory for memory in touched}
        query = select(revisions.c.memory_id, revisions.c.before).where(revisions.c.change_id == change)
        rows = select_in(self.connection, query, revisions.c.memory_id, known)
        return {f"m{memory}": with_state(known[memory], stored) for memory, stored in rows}

    def after(self, change: int, memory: Memory) -> Memory:
        """The memory as the change left it, which is how the next change found it."""
        r = revisions.c
        following = select(r.before).where(r.memory_id == number(memory.id, "m"), r.change_id > change)
        stored = self.connection.scalar(following.order_by(r.change_id).limit(1))
        return replace(with_state(memory, stored) if stored else memory, revision=change)

    def revisions(self, change: Change, touched: Collection[Memory]) -> list[Revision]:
        wanted = number(str(change.id), "c")
        before = self.before(wanted, touched)
        # Where a purge has taken the revision, the change shows as having left the memory as it is.
        i = change_items.c
        kept = select(i.memory_id).where(i.change_id == wanted, i.before.is_not(None))
        changed = {f"m{id}" for id in self.connection.scalars(kept)} - before.keys()
        before |= {memory.id: self.after(wanted, memory) for memory in touched if memory.id in changed}
        return [
            Revision(change=change, before=before.get(m.id), after=self.after(wanted, m)) for m in touched
        ]


def _about(memory: int | None, dream: int | None, proposal: int | None) -> Iterator[ColumnElement[bool]]:
    if memory is not None:
        yield changes.c.id.in_(select(change_items.c.change_id).filter_by(memory_id=memory))
    if dream is not None:
        yield changes.c.dream_id == dream
    if proposal is not None:
        yield changes.c.proposal_id == proposal
