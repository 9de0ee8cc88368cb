"""The audit log's entries, and the hash that chains them."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from librarian.domain.change import Change, ChangeAction, Reason
from librarian.domain.ids import optional_id
from librarian.domain.times import iso
from librarian.store.sql import select_in
from librarian.store.tables import change_items, changes, reversals

FIRST_PREVIOUS = "0" * 64


class Item(NamedTuple):
    """Keyed digests of a memory's state on both sides of a change."""

    before: str | None
    after: str


@dataclass(frozen=True, kw_only=True)
class Entry:
    id: int
    at: datetime
    actor: str
    action: str
    reason: str
    dream_id: int | None = None
    proposal_id: int | None = None
    proposal_before: str | None = None
    proposal_after: str | None = None
    attachment: str | None = None
    previous: str
    hash: str = ""
    items: Mapping[int, Item]
    undoes: tuple[int, ...] = ()

    def computed_hash(self) -> str:
        """Released databases hold these hashes: the list and its order are fixed."""
        content = [
            *(self.id, iso(self.at), self.actor, self.action, self.reason, self.dream_id),
            *(self.proposal_id, self.proposal_before, self.proposal_after, self.attachment, self.previous),
            sorted(self.items.items()),
            sorted(self.undoes),
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def row(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in changes.c.keys()}  # noqa: SIM118 (it iterates columns)

    def change(self, undone_by: int | None = None) -> Change:
        return Change(
            id=f"c{self.id}",
            action=ChangeAction(self.action),
            actor=self.actor,
            at=self.at,
            memories=tuple(f"m{memory}" for memory in sorted(self.items)),
            reason=Reason(self.reason),
            dream=optional_id("d", self.dream_id),
            proposal=optional_id("p", self.proposal_id),
            undoes=tuple(f"c{target}" for target in self.undoes),
            undone_by=optional_id("c", undone_by),
        )


def read_entries(connection: Connection, numbers: Iterable[int]) -> list[Entry]:
    """The entries that exist, in the order asked for."""
    numbers = list(numbers)
    items: dict[int, dict[int, Item]] = defaultdict(dict)
    for row in select_in(connection, select(change_items), change_items.c.change_id, set(numbers)):
        items[row.change_id][row.memory_id] = Item(row.before, row.after)
    undoes = defaultdict(list)
    for change, target in select_in(connection, select(reversals), reversals.c.change_id, set(numbers)):
        undoes[change].append(target)
    rows = {row.id: row._asdict() for row in select_in(connection, select(changes), changes.c.id, numbers)}
    return [Entry(**rows[n], items=items[n], undoes=tuple(sorted(undoes[n]))) for n in numbers if n in rows]


class Head(NamedTuple):
    id: int
    hash: str


_HEAD = select(changes.c.id, changes.c.hash).order_by(changes.c.id.desc()).limit(1)


def head(connection: Connection) -> Head:
    """The latest entry, whose hash covers all before it."""
    return Head(*(connection.execute(_HEAD).first() or (0, FIRST_PREVIOUS)))


def last_before(connection: Connection, at: datetime, up_to: int) -> int:
    """The highest entry, of those up to this number, that is older than `at`. 0 if there is none."""
    query = select(changes.c.id).where(changes.c.id <= up_to, changes.c.at < at)
    return connection.scalar(query.order_by(changes.c.id.desc()).limit(1)) or 0


def holds(connection: Connection, hash: str) -> bool:
    return connection.scalar(select(changes.c.id).where(changes.c.hash == hash)) is not None


def last_purges(connection: Connection) -> dict[int, int]:
    """For each memory whose past has been erased, the purge that last did so."""
    query = select(change_items.c.memory_id, func.max(changes.c.id)).join(changes)
    purges = query.where(changes.c.action == ChangeAction.PURGE).group_by(change_items.c.memory_id)
    return dict(connection.execute(purges).all())
