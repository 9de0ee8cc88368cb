"""The one writer. A revision, its mutation and its audit entry go into the caller's single transaction."""

import secrets
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from librarian.domain.change import DREAM_ACTOR, FILE_ACTOR, Change, ChangeAction, Reason
from librarian.domain.files import Patch
from librarian.domain.ids import number
from librarian.domain.memory import Memory, State
from librarian.domain.operations import apply_operations
from librarian.domain.plan import Automatic
from librarian.domain.ports import FileEditor
from librarian.domain.proposal import ProposalState
from librarian.domain.text import digest, exact_form
from librarian.store import filing, keywords, patches, tables
from librarian.store.audit import Entry, Item, head
from librarian.store.memories import RENEWAL, USE
from librarian.store.sql import batches, insert_all, insert_missing
from librarian.store.states import columns_of, keyed_digest, stored_form
from librarian.store.tables import changes, memories

_UPDATE = memories.update().where(memories.c.id == bindparam("number"))


class Decision(NamedTuple):
    """The step that a change takes a proposal through."""

    proposal: int
    before: str
    after: str


class Arrival(NamedTuple):
    """A new memory, numbered by the caller inside this transaction."""

    memory: Memory
    uid: str
    origin: Mapping[str, Any] | None = None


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
        rows, items, origins, uses = [], {}, [], []
        for memory, uid, origin in arrivals:
            id, salt, columns = number(memory.id, "m"), secrets.token_bytes(16), columns_of(memory)
            items[id] = Item(None, keyed_digest(stored_form(columns), salt))
            rows.append(
                columns
                | {"id": id, "uid": uid, "salt": salt, "digest": digest(memory.text)}
                | {"recorded_at": memory.recorded_at or self.now}
            )
            if origin:
                origins.append({**origin, "memory_id": id})
            if memory.use_count or memory.last_used_at:
                uses.append(
                    {"memory_id": id, "kind": USE, "times": memory.use_count, "at": memory.last_used_at}
                )
        entry = self._log(action, reason, items, decision=decision)
        insert_all(self.connection, memories, [row | {"revision": entry.id} for row in rows])
        self._index(dict(zip(items, rows, strict=True)))
        if decision:
            filing.set_state(self.connection, decision.proposal, decision.after)
        insert_all(self.connection, tables.origins, origins)
        insert_all(self.connection, tables.uses, uses)
        # Memories that another store recorded long ago start their idle count here.
        self._renew(number(memory.id, "m") for memory, *_ in arrivals if memory.recorded_at)
        self.note_activity({arrival.memory.scope for arrival in arrivals})
        return entry.change()

    def change(
        self,
        action: ChangeAction,
        after: Iterable[Memory],
        *,
        reason: Reason = Reason.REQUESTED,
        decision: Decision | None = None,
        undoes: Collection[int] = (),
    ) -> Change:
        """Give memories the states in `after`, at a person's request. Their files follow."""
        after = list(after)
        return self._mutate(
            action, reason, after, self._files.stage(after, undoes), decision=decision, undoes=undoes
        )

    def follow_file(
        self, action: ChangeAction, after: Sequence[Memory], made: Sequence[Patch] = ()
    ) -> Change:
        """Record what a person has done to a tracked file."""
        return self._mutate(action, Reason.FILE_CHANGED, after, made)

    def apply_unasked(self, change: Automatic, dream: int) -> Change:
        """The only way for a dream to touch a memory. It admits exact duplicates and decay alone."""
        if change.action is ChangeAction.MERGE:
            allowed = len({(m.scope, m.heading, m.key, exact_form(m.text)) for m in change.memories}) == 1
        else:
            allowed = change.action is ChangeAction.DECAY and not any(m.pinned for m in change.memories)
        retired = {operation.memory for operation in change.operations}
        lines = [m.tracking for m in change.memories if m.tracking and m.id in retired]
        if not allowed or not all(line.unattended and change.action is ChangeAction.MERGE for line in lines):
            raise AssertionError(f"a dream may not {change.action} these memories unasked")
        after = list(apply_operations(change.memories, change.operations, self.now).values())
        return self._mutate(change.action, change.reason, after, self._files.stage(after, ()), dream=dream)

    def reindex(self) -> None:
        """Build the keyword index anew, leaving nothing of the old one in the file."""
        self.connection.exec_driver_sql(f"DROP TABLE IF EXISTS {keywords.TABLE}")
        self.connection.exec_driver_sql(keywords.CREATE)
        rows = self.connection.execute(select(*memories.c["id", "text", "key", "state"])).mappings()
        for batch in batches(rows.all()):
            self._index({row["id"]: row for row in batch})

    def _index(self, states: Mapping[int, Mapping[Any, Any]]) -> None:
        """Put the active ones into the keyword index."""
        active = {id: state for id, state in states.items() if state["state"] == State.ACTIVE}
        if active:
            rows = [keywords.row(id, state["text"], state["key"]) for id, state in active.items()]
            self.connection.exec_driver_sql(keywords.INSERT, rows)

    def note_use(self, used: Collection[Memory], at: datetime | None = None) -> None:
        """A use is an event: no revision and no audit entry, and it outdates nothing."""
        rows = [{"memory_id": number(m.id, "m"), "kind": USE, "times": 1, "at": at or self.now} for m in used]
        insert_all(self.connection, tables.uses, rows)
        self.note_activity({memory.scope for memory in used}, at)

    def note_activity(self, scopes: Iterable[str], at: datetime | None = None) -> None:
        insert_missing(
            self.connection,
            tables.active_days,
            [{"scope": s, "day": (at or self.now).date()} for s in scopes],
        )

    def hold(self, held: Iterable[int], action: str) -> None:
        insert_missing(self.connection, tables.holds, [{"memory_id": id, "action": action} for id in held])

    def _mutate(
        self,
        action: ChangeAction,
        reason: Reason,
        after: Iterable[Memory],
        made: Sequence[Patch],
        *,
        dream: int | None = None,
        decision: Decision | None = None,
        undoes: Collection[int] = (),
    ) -> Change:
        new = {number(memory.id, "m"): columns_of(memory) for memory in after}
        old = {
            row.id: row._mapping
            for batch in batches(new)
            for row in self.connection.execute(select(memories).where(memories.c.id.in_(batch)))
        }
        before = {id: stored_form(row) for id, row in old.items()}
        items = {
            id: Item(
                keyed_digest(before[id], old[id]["salt"]), keyed_digest(stored_form(columns), old[id]["salt"])
            )
            for id, columns in new.items()
        }
        seal = patches.seal(made, {id: row["salt"] for id, row in old.items()})
        entry = self._log(action, reason, items, dream, decision, undoes, seal)
        patches.save(self.connection, entry.id, made)
        if new:
            snapshots = [
                {"memory_id": id, "change_id": entry.id, "before": state} for id, state in before.items()
            ]
            insert_all(self.connection, tables.revisions, snapshots)
            rows = [
                c | {"number": id, "revision": entry.id, "digest": digest(c["text"])} for id, c in new.items()
            ]
            self.connection.execute(_UPDATE, rows)
            self.connection.exec_driver_sql(keywords.DELETE, [(id,) for id in new])
            self._index(new)
        self._renew(
            id
            for id, columns in new.items()
            if columns["state"] == State.ACTIVE
            and (
                old[id]["state"] != State.ACTIVE
                or (action is ChangeAction.EDIT and old[id]["text"] != columns["text"])
            )
        )
        reopened = []
        if decision:
            filing.set_state(self.connection, decision.proposal, decision.after)
            reopened = [decision.proposal] if decision.after == ProposalState.PENDING else []
        filing.review_standing(self.connection, new.keys(), reopened)
        return entry.change()

    def _renew(self, numbers: Iterable[int]) -> None:
        rows = [{"memory_id": id, "kind": RENEWAL, "times": 0, "at": self.now} for id in numbers]
        insert_all(self.connection, tables.uses, rows)

    def _log(
        self,
        action: ChangeAction,
        reason: Reason,
        items: Mapping[int, Item],
        dream: int | None = None,
        decision: Decision | None = None,
        undoes: Collection[int] = (),
        attachment: str | None = None,
    ) -> Entry:
        last, previous = head(self.connection)
        entry = Entry(
            id=last + 1,
            at=self.now,
            actor=DREAM_ACTOR if dream else FILE_ACTOR if reason is Reason.FILE_CHANGED else self.actor,
            action=action,
            reason=reason,
            dream_id=dream,
            proposal_id=decision.proposal if decision else None,
            proposal_before=decision.before if decision else None,
            proposal_after=decision.after if decision else None,
            attachment=attachment,
            previous=previous,
            items=items,
            undoes=tuple(sorted(undoes)),
        )
        entry = replace(entry, hash=entry.computed_hash())
        insert_all(self.connection, changes, [entry.row()])
        rows = [{"change_id": entry.id, "memory_id": id, **item._asdict()} for id, item in items.items()]
        insert_all(self.connection, tables.change_items, rows)
        insert_all(
            self.connection, tables.reversals, [{"change_id": entry.id, "target_id": t} for t in undoes]
        )
        return entry
