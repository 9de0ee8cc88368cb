"""`library.events`: what any process has done since a point, read off the log, the dreams and the spool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import Any, Self

from librarian.discovery import spool
from librarian.domain.change import Change, Dream, DreamState
from librarian.domain.errors import BadInput
from librarian.domain.ids import number
from librarian.domain.text import one_line
from librarian.library import nights
from librarian.library.context import Context
from librarian.store import audit, happenings
from librarian.store.history import HistoryReader

_AT_ONCE = 200  # of each kind
_PLACE = r"([0-9-]{10}|)\.([0-9]{1,12})"
_CURSOR = re.compile(rf"c([0-9]{{1,9}})_d([0-9]{{1,9}})(r?)_{_PLACE}_{_PLACE}")


@dataclass(frozen=True, kw_only=True)
class Cursor:
    """How far a listener has got. As text it survives a restart of either side."""

    change: int
    dream: int
    dreaming: bool  # that dream had not ended
    seen: tuple[str, int]  # a day of the spool, and a place in its file
    used: tuple[str, int]

    def __str__(self) -> str:
        places = (f"{day}.{offset}" for day, offset in (self.seen, self.used))
        return "_".join([f"c{self.change}", f"d{self.dream}{'r' * self.dreaming}", *places])

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _CURSOR.fullmatch(text)):
            raise BadInput(f"'{one_line(text, 60)}' is not the id of an event")
        return cls(
            change=int(match[1]),
            dream=int(match[2]),
            dreaming=bool(match[3]),
            seen=(match[4], int(match[5])),
            used=(match[6], int(match[7])),
        )


@dataclass(frozen=True, kw_only=True)
class Observed:
    """An agent's tool call, as the spool holds it."""

    at: datetime
    conversation: str
    cwd: str
    kind: str
    tool: str
    input: str
    error: str | None


@dataclass(frozen=True, kw_only=True)
class Served:
    """The memories that a hook put before an agent."""

    at: datetime
    conversation: str
    memories: tuple[str, ...]


@dataclass(frozen=True)
class Event:
    kind: str  # change, dream, observation or served
    value: Change | Dream | Observed | Served
    cursor: Cursor  # just after it


class Events:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._home = str(context.home)

    def now(self) -> Cursor:
        with self._context.database.read() as connection:
            change = audit.head(connection).id
        last = next(iter(nights.recent_dreams(self._context, 1)), None)
        return Cursor(
            change=change,
            dream=number(last.id, "d") if last else 0,
            dreaming=last is not None and last.state is DreamState.RUNNING,
            seen=spool.end(self._home, spool.SEEN),
            used=spool.end(self._home, spool.USED),
        )

    def after(self, cursor: Cursor) -> tuple[list[Event], Cursor]:
        """The next few hundred events at most, and where to go on from."""
        now, events = self.now(), list[Event]()
        # A restore or a purge may have cut short what the listener had read.
        cursor = replace(
            cursor,
            change=min(cursor.change, now.change),
            dream=min(cursor.dream, now.dream),
            seen=min(cursor.seen, now.seen),
            used=min(cursor.used, now.used),
        )
        for change in self._changes(cursor.change, now.change):
            cursor = replace(cursor, change=number(str(change.id), "c"))
            events.append(Event("change", change, cursor))
        if cursor.change == now.change:  # so that a dream ends after its changes
            for dream in self._dreams(cursor, now):
                cursor = replace(
                    cursor, dream=number(dream.id, "d"), dreaming=dream.state is DreamState.RUNNING
                )
                events.append(Event("dream", dream, cursor))
        for entry, place in self._spooled(spool.SEEN, cursor.seen):
            cursor = replace(cursor, seen=place)
            if {"kind", "tool", "input"} <= entry.keys():
                events.append(Event("observation", _observed(entry), cursor))
        for entry, place in self._spooled(spool.USED, cursor.used):
            cursor = replace(cursor, used=place)
            if entry.get("memories") and isinstance(entry["memories"], list):
                events.append(Event("served", self._served(entry), cursor))
        return events, cursor

    def _changes(self, after: int, last: int) -> list[Change]:
        with self._context.read() as reader:
            return HistoryReader(reader).changes(range(after + 1, min(last, after + _AT_ONCE) + 1))

    def _dreams(self, cursor: Cursor, now: Cursor) -> Iterator[Dream]:
        if (cursor.dream, cursor.dreaming) == (now.dream, now.dreaming):
            return
        for dream in reversed(nights.recent_dreams(self._context, None)):
            at, running = number(dream.id, "d"), dream.state is DreamState.RUNNING
            if at == now.dream and now.dreaming:  # if it has ended since, its changes are yet to be told
                dream, running = replace(dream, state=DreamState.RUNNING, finished_at=None), True
            if cursor.dream < at <= now.dream or (at == cursor.dream and cursor.dreaming and not running):
                yield dream

    def _spooled(self, kind: str, place: tuple[str, int]) -> Iterator[tuple[dict[str, Any], tuple[str, int]]]:
        """A line that cannot be read is an entry with nothing in it, so that the cursor passes it."""
        for line, after in islice(spool.lines_after(self._home, kind, *place), _AT_ONCE):
            at, entry = spool.parse(line) or (None, {})
            yield entry | {"at": at}, after

    def _served(self, entry: dict[str, Any]) -> Served:
        uids = [*map(str, entry["memories"])]
        with self._context.database.read() as connection:
            ids = happenings.ids_by_uid(connection, uids)
        memories = tuple(ids[uid] for uid in uids if uid in ids)
        return Served(at=entry["at"], conversation=str(entry.get("conversation", "")), memories=memories)


def _observed(entry: dict[str, Any]) -> Observed:
    words = {name: str(entry.get(name, "")) for name in ("conversation", "cwd", "kind", "tool", "input")}
    return Observed(at=entry["at"], error=entry.get("error"), **words)
