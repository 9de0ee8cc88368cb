"""Whether changes can be undone as things stand, and if not, what has to be undone first."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import select

from librarian.domain.change import ChangeAction
from librarian.domain.errors import Refused
from librarian.store.history.audit import Entry, last_purges, read_entries
from librarian.store.history.reader import HistoryReader
from librarian.store.sql import select_in
from librarian.store.states import keyed_digest, stored_form
from librarian.store.tables import change_items, memories

_DONE_TO = {
    ChangeAction.EDIT: "edited",
    ChangeAction.PIN: "pinned",
    ChangeAction.UNPIN: "unpinned",
    ChangeAction.ARCHIVE: "archived",
    ChangeAction.DECAY: "archived",
    ChangeAction.UNARCHIVE: "unarchived",
    ChangeAction.ROLLBACK: "rolled back",
}


def current_digests(history: HistoryReader, numbers: Iterable[int]) -> dict[int, str | None]:
    rows = select_in(history.connection, select(memories), memories.c.id, numbers)
    return {row.id: keyed_digest(stored_form(row._mapping), row.salt) for row in rows}


def without_purged(history: HistoryReader, entries: Iterable[Entry]) -> list[Entry]:
    """What is left of each change. A purge does not keep the rest of it from being undone."""
    purges = last_purges(history.connection)
    left = ((e, {id: item for id, item in e.items.items() if e.id > purges.get(id, 0)}) for e in entries)
    return [replace(entry, items=items) for entry, items in left if items or not entry.items]


def undoable(entries: Iterable[Entry], states: dict[int, str | None]) -> bool:
    """Whether each entry in turn finds its memories as it left them. Takes `states` back along the way."""
    for entry in entries:
        for memory, item in entry.items.items():
            if states[memory] != item.after:
                return False
            states[memory] = item.before
    return True


def blocked(
    history: HistoryReader, entries: Sequence[Entry], states: Mapping[int, str | None], name: str
) -> Refused:
    entry, memory = next((e, m) for e in entries for m, item in e.items.items() if states[m] != item.after)
    culprit = history.entry(history.numbers(memory=memory, limit=1)[0])
    if culprit.id == entry.id:
        return Refused(
            f"cannot roll back {name}: m{memory} was altered outside the librarian. Nothing was changed.",
            hint="librarian verify",
        )
    verb = _DONE_TO.get(ChangeAction(culprit.action), "changed")
    steps = " ".join(f"c{step.id}" for step in _steps_first(history, entries))
    return Refused(
        f"cannot roll back {name}: m{memory} was {verb} afterwards by c{culprit.id}. Nothing was changed.",
        # A memory's or proposal's last change is another one once those steps are taken, so name the change.
        hint=f"librarian rollback {steps} {name if name.startswith('d') else f'c{entries[0].id}'}",
    )


def _steps_first(history: HistoryReader, entries: Sequence[Entry]) -> list[Entry]:
    """The changes to undo first, the latest first: all that touched these memories since, and so on."""
    own = {entry.id for entry in entries}
    later: dict[int, Entry] = {}
    level = list(entries)
    while level:
        since: dict[int, int] = {}
        for entry in level:
            for memory in entry.items:
                since[memory] = min(entry.id, since.get(memory, entry.id))
        query = select(change_items.c.memory_id, change_items.c.change_id)
        rows = select_in(history.connection, query, change_items.c.memory_id, since)
        found = {change for memory, change in rows if change > since[memory]}
        level = without_purged(history, read_entries(history.connection, found - later.keys() - own))
        later |= {entry.id: entry for entry in level}
    steps = [later[id] for id in sorted(later, reverse=True) if later[id].action != ChangeAction.MOVE]

    # A change and its rollback cancel out, unless something between them depends on it.
    cancelled: set[int] = set()
    for step in steps:
        if step.undoes and step.id not in cancelled and later.keys() - cancelled >= set(step.undoes):
            cancelled |= {step.id, *step.undoes}
    fewer = [step for step in steps if step.id not in cancelled]
    states = current_digests(history, {memory for entry in [*steps, *entries] for memory in entry.items})
    return fewer if undoable([*fewer, *entries], states) else steps
