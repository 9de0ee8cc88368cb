"""The one writer. A revision, its mutation and its audit entry go into the caller's single transaction."""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from librarian.domain.change import DREAM_ACTOR, FILE_ACTOR, Change, ChangeAction, Reason
from librarian.domain.edits import LineEdit
from librarian.domain.files import Patch
from librarian.domain.ids import number
from librarian.domain.memory import Memory, State
from librarian.domain.plan import Automatic
from librarian.domain.ports import Arrival, FileEditor
from librarian.operations import apply_operations
from librarian.store import tables
from librarian.store.files import patches
from librarian.store.history.audit import Entry, Item, head
from librarian.store.memories import keyword_index
from librarian.store.memories.queries import RENEWAL, USE
from librarian.store.queue import enqueue, flaws
from librarian.store.sql import execute_in, insert_all, insert_missing, select_in
from librarian.store.states import columns_of, keyed_digest, stored_form
from librarian.store.tables import changes, memories
from librarian.text.strings import digest, exact_form

_UPDATE = memories.update().where(memories.c.id == bindparam("number"))


class Decision(NamedTuple):
    """The step that a change takes a proposal through."""

    proposal: int
    before: str
    after: str


class Writer:
    def __init__(self, connection: Connection, now: datetime, actor: str, files: FileEditor) -> None:
        self.connection = connection
        self.now = now
        self.actor = actor
        self._files = files

    def insert(
        self,
        action: ChangeAction,
        arrivals: Sequence[Arrival],
        reason: Reason = Reason.REQUESTED,
        decision: Decision | None = None,
    ) -> Change:
        return self._mutate(action, reason, (), (), arrivals=arrivals, decision=decision)

    def change(
        self,
        action: ChangeAction,
        after: Iterable[Memory],
        *,
        reason: Reason = Reason.REQUESTED,
        arrivals: Sequence[Arrival] = (),
        decision: Decision | None = None,
        undoes: Collection[int] = (),
        edit: LineEdit | None = None,
        tidy: bool = False,
    ) -> Change:
        """Give memories the states in `after`, at a person's request. Their files follow.

        An `edit` works the other way round: it changes a line of a file, and the memories follow.
        """
        after, made, added = self._files.stage(list(after), undoes, edit, tidy)
        arrivals = [*arrivals, *added]
        done = self._mutate(action, reason, after, made, arrivals=arrivals, decision=decision, undoes=undoes)
        self._files.follow(made)
        return done

    def purge(self, after: Sequence[Memory]) -> Change:
        """No revision is kept. Each memory gets a new salt, so the log's digests of its past say nothing."""
        change = self._mutate(ChangeAction.PURGE, Reason.REQUESTED, after, ())
        erased = [number(memory.id, "m") for memory in after if memory.purged]
        execute_in(
            self.connection, memories.update().values(purged_by=memories.c.revision), memories.c.id, erased
        )
        return change

    def follow_file(
        self, action: ChangeAction, after: Sequence[Memory], made: Sequence[Patch] = ()
    ) -> Change:
        """Record what a person has done to a tracked file."""
        return self._mutate(action, Reason.FILE_CHANGED, after, made)

    def apply_unasked(self, change: Automatic, dream: int) -> Change:
        """The only way for a dream to touch a memory. It admits exact duplicates and decay alone."""
        if change.action is ChangeAction.MERGE:
            allowed = len({(m.scope, m.heading, exact_form(m.text)) for m in change.memories}) == 1
            allowed &= len({m.key for m in change.memories} - {None}) < 2
        else:
            allowed = change.action is ChangeAction.DECAY and not any(m.pinned for m in change.memories)
        retired = {operation.memory for operation in change.operations}
        lines = [m.tracking for m in change.memories if m.tracking and m.id in retired]
        if not allowed or not all(line.unattended and change.action is ChangeAction.MERGE for line in lines):
            raise AssertionError(f"a dream may not {change.action} these memories unasked")
        after = list(apply_operations(change.memories, change.operations, self.now).values())
        staged, made, _ = self._files.stage(after, ())
        done = self._mutate(change.action, change.reason, staged, made, dream=dream)
        self._files.follow(made)
        return done

    def reindex(self) -> None:
        """Build the keyword index anew, leaving nothing of the old one in the file."""
        keyword_index.rebuild(self.connection)

    def note_use(self, used: Collection[Memory], at: datetime | None = None) -> None:
        """A use is an event: no revision and no audit entry, and it outdates nothing."""
        rows = [self._use(number(memory.id, "m"), USE, 1, at or self.now) for memory in used]
        insert_all(self.connection, tables.uses, rows)
        self.note_activity({memory.scope for memory in used}, at)

    def note_activity(self, scopes: Iterable[str], at: datetime | None = None) -> None:
        day = {"day": (at or self.now).date(), "noted_at": self.now}
        insert_missing(self.connection, tables.active_days, [{"scope": scope} | day for scope in scopes])

    def hold(self, held: Iterable[int], action: str) -> None:
        insert_missing(self.connection, tables.holds, [{"memory_id": id, "action": action} for id in held])

    def _mutate(
        self,
        action: ChangeAction,
        reason: Reason,
        after: Iterable[Memory],
        made: Sequence[Patch],
        *,
        arrivals: Sequence[Arrival] = (),
        dream: int | None = None,
        decision: Decision | None = None,
        undoes: Collection[int] = (),
    ) -> Change:
        purging = action is ChangeAction.PURGE
        new = {number(m.id, "m"): columns_of(m) for m in (*after, *(arrival.memory for arrival in arrivals))}
        existing = new.keys() - {number(arrival.memory.id, "m") for arrival in arrivals}
        old = {
            row.id: row._mapping
            for row in select_in(self.connection, select(memories), memories.c.id, existing)
        }
        before = {id: stored_form(row) for id, row in old.items()}
        salts = {id: old[id]["salt"] if id in old and not purging else secrets.token_bytes(16) for id in new}
        items = {
            id: Item(
                keyed_digest(before[id], old[id]["salt"]) if id in old else None,
                keyed_digest(stored_form(columns), salts[id]),
            )
            for id, columns in new.items()
        }
        proposal = decision.proposal if decision else None
        edits = patches.attachment(made, salts, flaws.salt_of(self.connection, proposal)) if made else None
        entry = self._log(action, reason, items, dream, decision, undoes, edits)
        rows = {
            id: columns | {"salt": salts[id], "revision": entry.id, "digest": digest(columns["text"])}
            for id, columns in new.items()
        }
        self._admit(arrivals, rows)
        if old:
            if not purging:
                snapshots = [{"memory_id": id, "change_id": entry.id, "before": before[id]} for id in old]
                insert_all(self.connection, tables.revisions, snapshots)
            self.connection.execute(_UPDATE, [rows[id] | {"number": id} for id in old])
            keyword_index.remove(self.connection, old)
        active = ((id, row["text"], row["key"]) for id, row in new.items() if row["state"] == State.ACTIVE)
        keyword_index.add(self.connection, active)
        patches.save(self.connection, entry.id, made)
        self._renew(id for id in old if _starts_afresh(action, old[id], new[id]))
        if decision:
            enqueue.set_state(self.connection, decision.proposal, decision.after)
        enqueue.review_standing(self.connection, old.keys(), proposal)
        return entry.change()

    def _admit(self, arrivals: Sequence[Arrival], rows: Mapping[int, dict[str, Any]]) -> None:
        added, origins, uses = [], [], []
        for memory, uid, origin in arrivals:
            id = number(memory.id, "m")
            added.append(rows[id] | {"id": id, "uid": uid, "recorded_at": memory.recorded_at or self.now})
            if origin:
                origins.append({"file_id": None, "removable": None, **origin, "memory_id": id})
            if memory.use_count or memory.last_used_at:
                uses.append(self._use(id, USE, memory.use_count, memory.last_used_at))
        for table, table_rows in ((memories, added), (tables.origins, origins), (tables.uses, uses)):
            insert_all(self.connection, table, table_rows)
        # Memories that another store recorded long ago start their idle count here.
        self._renew(number(memory.id, "m") for memory, *_ in arrivals if memory.recorded_at)
        self.note_activity({arrival.memory.scope for arrival in arrivals})

    def _renew(self, numbers: Iterable[int]) -> None:
        insert_all(self.connection, tables.uses, [self._use(id, RENEWAL, 0, self.now) for id in numbers])

    def _use(self, memory: int, kind: str, times: int, at: datetime | None) -> dict[str, Any]:
        return {"memory_id": memory, "kind": kind, "times": times, "at": at, "noted_at": self.now}

    def _log(
        self,
        action: ChangeAction,
        reason: Reason,
        items: Mapping[int, Item],
        dream: int | None,
        decision: Decision | None,
        undoes: Collection[int],
        attachment: str | None,
    ) -> Entry:
        last, previous = head(self.connection)
        proposal, before, after = decision or (None, None, None)
        entry = Entry(
            id=last + 1,
            at=self.now,
            actor=DREAM_ACTOR if dream else FILE_ACTOR if reason is Reason.FILE_CHANGED else self.actor,
            action=action,
            reason=reason,
            dream_id=dream,
            proposal_id=proposal,
            proposal_before=before,
            proposal_after=after,
            attachment=attachment,
            previous=previous,
            items=items,
            undoes=tuple(sorted(undoes)),
        )
        entry = replace(entry, hash=entry.computed_hash())
        insert_all(self.connection, changes, [entry.row()])
        rows = [{"change_id": entry.id, "memory_id": id, **item._asdict()} for id, item in items.items()]
        insert_all(self.connection, tables.change_items, rows)
        undone = [{"change_id": entry.id, "target_id": target} for target in undoes]
        insert_all(self.connection, tables.reversals, undone)
        return entry


def _starts_afresh(action: ChangeAction, old: Mapping[Any, Any], new: Mapping[str, Any]) -> bool:
    """A memory that is restored or reworded has not been idle."""
    reworded = action is ChangeAction.EDIT and old["text"] != new["text"]
    return bool(new["state"] == State.ACTIVE and (old["state"] != State.ACTIVE or reworded))
