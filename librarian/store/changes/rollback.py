"""Undoes changes by comparing states."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import select

from librarian.domain.change import Change, ChangeAction
from librarian.domain.errors import NotFound, Refused
from librarian.domain.ids import parse_id
from librarian.domain.memory import Memory, State
from librarian.domain.proposal import ProposalState
from librarian.store.files import tracked
from librarian.store.history.audit import Entry, read_entries
from librarian.store.history.obstacles import blocked, current_digests, undoable, without_purged
from librarian.store.history.reader import HistoryReader
from librarian.store.queue import flaws
from librarian.store.states import columns_of
from librarian.store.tables import dreams, proposals
from librarian.store.writer import Decision, Writer


def roll_back(history: HistoryReader, writer: Writer, target: str) -> Change | None:
    """Undo a change, a proposal's decision, a whole dream or a memory's last change, as one new change.

    Returns None for a dream that changed nothing.
    """
    kind, wanted = parse_id(target, "cpdm")
    name = f"{kind}{wanted}"
    entries = _entries_for(history, kind, wanted)
    if not entries:
        return None
    if entries[0].action == ChangeAction.PURGE:
        raise Refused(
            f"c{entries[0].id} is a purge, the one change that cannot be undone. Nothing was changed."
        )
    if not (entries := without_purged(history, entries)):
        raise Refused(f"cannot roll back {name}: what it changed has been purged. Nothing was changed.")
    states = current_digests(history, {memory for entry in entries for memory in entry.items})
    current = history.reader.by_number(states)
    if lines := [memory for memory in current.values() if memory.tracking]:
        _spare_files(history, entries[0], lines[0], name)
    states |= _moves_aside(history, entries, current, states)
    entries = _still_in_force(history, entries, states, name)
    if not undoable(entries, dict(states)):
        raise blocked(history, entries, states, name)

    restored: dict[str, Memory] = {}
    for entry in entries:
        touched = [current[memory] for memory in entry.items]
        before = history.before(entry.id, touched)
        restored |= {memory.id: before.get(memory.id) or _withdrawn(memory) for memory in touched}
        if entry.dream_id is not None:
            writer.hold(entry.items, entry.action)
    undone = entries[0]
    restored |= {
        m.id: replace(restored[m.id], heading=m.heading, scope=m.scope) for m in lines if m.id in restored
    }
    origin, undoing = _first_cause(history, undone)
    untracked = tracked.untracked_files_of(history.connection, current.keys())
    untracked += flaws.untracked_file_of(history.connection, undone.proposal_id)
    if origin.action == ChangeAction.TRACK and undoing:  # the person's lines stay in their files
        tracked.release(history.connection, {str(memory.source) for memory in lines})
        tracked.drop_empty_roots(history.connection)
    elif untracked and any(entry.attachment for entry in entries):
        raise Refused(
            f"cannot roll back {name}: it edited {untracked[0]}, which is no longer tracked. "
            "Nothing was changed.",
            hint=f"librarian track {shlex.quote(untracked[0])} && librarian rollback {name}",
        )
    decision = None
    if undone.proposal_id is not None:
        decision = Decision(undone.proposal_id, str(undone.proposal_after), str(undone.proposal_before))
    change = writer.change(
        ChangeAction.ROLLBACK, restored.values(), decision=decision, undoes=[entry.id for entry in entries]
    )
    if origin.action == ChangeAction.TRACK and not undoing:
        tracked.take_back(history.connection, untracked)
    return change


def _first_cause(history: HistoryReader, entry: Entry) -> tuple[Entry, bool]:
    """The change behind any number of rollbacks, and whether one more undoes it or does it again."""
    undoing = True
    while entry.undoes:
        entry, undoing = history.entry(entry.undoes[0]), not undoing
    return entry, undoing


def _spare_files(history: HistoryReader, entry: Entry, line: Memory, name: str) -> None:
    """Some changes cannot be undone in a person's file."""
    if entry.action == ChangeAction.MOVE:
        raise Refused(
            f"{name} only recorded where lines stand in {line.source}, and their scope. Nothing was changed.",
            hint="move them back in the file, or pass another --scope to `librarian track`",
        )
    if _first_cause(history, entry)[0].action == ChangeAction.IMPORT:
        raise Refused(
            f"cannot roll back {name}: its memories are now the lines of {line.source}. Nothing was changed.",
            hint=f"librarian untrack {shlex.quote(str(line.source))}, and then roll it back",
        )


def _moves_aside(
    history: HistoryReader,
    entries: Sequence[Entry],
    current: Mapping[int, Memory],
    states: Mapping[int, str | None],
) -> dict[int, str | None]:
    """A line that has only come under another heading counts as unchanged: the layout is its owner's."""
    last = {memory: entry for entry in reversed(entries) for memory in entry.items}
    aside: dict[int, str | None] = {}
    for id, memory in current.items():
        if memory.source and states[id] != last[id].items[id].after:
            left = replace(history.after(last[id].id, memory), heading=memory.heading, scope=memory.scope)
            by_file = memory.tracking or history.entry(memory.revision).action == ChangeAction.MOVE
            if by_file and columns_of(left) == columns_of(memory):
                aside[id] = last[id].items[id].after
    return aside


def _withdrawn(memory: Memory) -> Memory:
    """Undoing an add archives the memory: nothing is deleted."""
    return replace(memory, state=State.ARCHIVED) if memory.state is State.ACTIVE else memory


def _entries_for(history: HistoryReader, kind: str, wanted: int) -> list[Entry]:
    """The latest first."""
    connection = history.connection
    if kind == "c":
        return [history.entry(wanted)]
    if kind == "m":
        return [history.entry(history.reader.get(f"m{wanted}").revision)]
    if kind == "d":
        if connection.scalar(select(dreams.c.id).where(dreams.c.id == wanted)) is None:
            raise NotFound(f"there is no dream d{wanted}", hint="librarian status")
        return read_entries(connection, history.numbers(dream=wanted))
    state = _proposal_state(history, wanted)
    if state is None:
        raise NotFound(f"there is no proposal p{wanted}", hint="librarian log")
    if state not in (ProposalState.ACCEPTED, ProposalState.REJECTED):
        raise Refused(f"p{wanted} is {state}, so it has no decision to roll back. Nothing was changed.")
    return read_entries(connection, history.numbers(proposal=wanted, limit=1))


def _proposal_state(history: HistoryReader, proposal: int | None) -> str | None:
    state: str | None = history.connection.scalar(select(proposals.c.state).where(proposals.c.id == proposal))
    return state


def _still_in_force(
    history: HistoryReader, entries: Sequence[Entry], states: Mapping[int, str | None], name: str
) -> list[Entry]:
    """Leave out what has been undone already, and refuse if that is everything."""
    undone_by = history.undone_by(entry.id for entry in entries)

    def stands(entry: Entry) -> bool:
        if any(item.before != item.after for item in entry.items.values()):
            return entry.id not in undone_by or undoable([entry], {m: states[m] for m in entry.items})
        if entry.proposal_id is None:
            return entry.id not in undone_by
        # A rejection changes no memory, so here the proposal's state is the one to compare.
        state = _proposal_state(history, entry.proposal_id)
        return entry.proposal_after == (ProposalState.PENDING if state == ProposalState.OUTDATED else state)

    if in_force := [entry for entry in entries if stands(entry)]:
        return in_force
    if rollback := undone_by.get(entries[0].id):
        raise Refused(
            f"{name} was already rolled back by c{rollback}. Nothing was changed.",
            hint=f"to do it again: librarian rollback c{rollback}",
        )
    (last,) = history.numbers(proposal=entries[0].proposal_id, limit=1)
    raise Refused(
        f"cannot roll back {name}: p{entries[0].proposal_id} was decided afterwards by c{last}. "
        "Nothing was changed.",
        hint=f"librarian rollback c{last}",
    )
