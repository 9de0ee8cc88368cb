"""`library.events`: what any process has done since a point, read off the log, the dreams and the spool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any, Self

from sqlalchemy import Connection

from librarian.discovery import spool
from librarian.domain.change import Change, Dream, DreamState
from librarian.domain.errors import BadInput
from librarian.domain.ids import number
from librarian.services.context import Context
from librarian.services.night import schedule
from librarian.store.history import activity, audit
from librarian.store.history.reader import HistoryReader
from librarian.text.strings import one_line

_AT_ONCE = 200  # of each kind
_PLACE = r"([0-9-]{10}|)\.([0-9]{1,12})"
_MARKS = r"([0-9a-f]{8})\.(-?[0-9]{1,10})\.(-?[0-9]{1,10})"
_HASH_DIGITS = 8
_CURSOR = re.compile(rf"c([0-9]{{1,9}})_d([0-9]{{1,9}})(r?)_{_PLACE}_{_PLACE}(?:_{_MARKS})?")


@dataclass(frozen=True, kw_only=True)
class Cursor:
    """How far a listener has got. As text it survives a restart of either side."""

    change: int
    dream: int
    dreaming: bool  # that dream had not ended
    seen: tuple[str, int]  # a day of the spool, and a place in its file
    used: tuple[str, int]
    # After a restore, numbers are given out again. These tell which change and dream were meant.
    change_hash: str = ""  # empty in an id from an earlier release
    change_at: int = 0  # Unix time
    dream_at: int = 0

    def __str__(self) -> str:
        places = (f"{day}.{offset}" for day, offset in (self.seen, self.used))
        parts = [f"c{self.change}", f"d{self.dream}{'r' if self.dreaming else ''}", *places]
        if self.change_hash:
            parts.append(f"{self.change_hash}.{self.change_at}.{self.dream_at}")
        return "_".join(parts)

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
            change_hash=match[8] or "",
            change_at=int(match[9] or 0),
            dream_at=int(match[10] or 0),
        )

    def past_change(self, entry: audit.Entry | None) -> Self:
        if entry is None:
            return replace(self, change=0, change_hash=audit.FIRST_PREVIOUS[:_HASH_DIGITS], change_at=0)
        digits = entry.hash[:_HASH_DIGITS]
        return replace(self, change=entry.id, change_hash=digits, change_at=_seconds(entry.at))

    def past_dream(self, dream: Dream | None) -> Self:
        if dream is None:
            return replace(self, dream=0, dreaming=False, dream_at=0)
        running, started = dream.state is DreamState.RUNNING, _seconds(dream.started_at)
        return replace(self, dream=number(dream.id, "d"), dreaming=running, dream_at=started)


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
            head = _entry(connection, audit.head(connection).id)
        last = next(iter(schedule.recent_dreams(self._context, 1)), None)
        seen, used = spool.end(self._home, spool.SEEN), spool.end(self._home, spool.USED)
        start = Cursor(change=0, dream=0, dreaming=False, seen=seen, used=used)
        return start.past_change(head).past_dream(last)

    def rewound(self, cursor: Cursor) -> Cursor | None:
        """Where to go on from, if a restore has taken away the cursor's change or dream. Otherwise None.

        It is before all that was done since the cursor's time, so an event may come twice but none is missed.
        """
        back = self._rewind_dreams(self._rewind_changes(cursor))
        return None if back == cursor else back

    def _rewind_changes(self, cursor: Cursor) -> Cursor:
        with self._context.database.read() as connection:
            head = audit.head(connection).id
            entry = _entry(connection, min(cursor.change, head))
            if cursor.change <= head and (not entry or entry.hash.startswith(cursor.change_hash)):
                return cursor
            if cursor.change_hash:
                since = datetime.fromtimestamp(cursor.change_at, UTC)
                entry = _entry(connection, audit.last_before(connection, since, up_to=cursor.change))
        return cursor.past_change(entry)

    def _rewind_dreams(self, cursor: Cursor) -> Cursor:
        if not cursor.dream:
            return cursor
        # The latest alone nearly always settles it.
        for limit in (1, None):
            for dream in schedule.recent_dreams(self._context, limit):
                at = number(dream.id, "d")
                is_old = not cursor.change_hash or _seconds(dream.started_at) <= cursor.dream_at
                if at <= cursor.dream and is_old:
                    return cursor if at == cursor.dream else cursor.past_dream(dream)
        return cursor.past_dream(None)

    def after(self, cursor: Cursor) -> tuple[list[Event], Cursor]:
        """The next few hundred events at most, and where to go on from."""
        cursor = self.rewound(cursor) or cursor
        now, events = self.now(), list[Event]()
        # A purge may have cut short what the listener had read.
        cursor = replace(cursor, seen=min(cursor.seen, now.seen), used=min(cursor.used, now.used))
        if not cursor.change_hash:  # any dream that it names began no later than the latest
            cursor = replace(cursor, dream_at=now.dream_at)
            if cursor.change == now.change:
                cursor = replace(cursor, change_hash=now.change_hash, change_at=now.change_at)
        for change, logged in self._changes(cursor.change, now.change):
            cursor = cursor.past_change(logged)
            events.append(Event("change", change, cursor))
        if cursor.change == now.change:  # so that a dream ends after its changes
            for dream in self._dreams(cursor, now):
                cursor = cursor.past_dream(dream)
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

    def _changes(self, after: int, last: int) -> Iterator[tuple[Change, audit.Entry]]:
        numbers = range(after + 1, min(last, after + _AT_ONCE) + 1)
        with self._context.read() as reader:
            changes = HistoryReader(reader).changes(numbers)
            return zip(changes, audit.read_entries(reader.connection, numbers), strict=True)

    def _dreams(self, cursor: Cursor, now: Cursor) -> Iterator[Dream]:
        if (cursor.dream, cursor.dreaming) == (now.dream, now.dreaming):
            return
        for dream in reversed(schedule.recent_dreams(self._context, None)):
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
            ids = activity.ids_by_uid(connection, uids)
        memories = tuple(ids[uid] for uid in uids if uid in ids)
        return Served(at=entry["at"], conversation=str(entry.get("conversation", "")), memories=memories)


def _entry(connection: Connection, change: int) -> audit.Entry | None:
    return next(iter(audit.read_entries(connection, [change])), None)


def _seconds(at: datetime) -> int:
    return int(at.timestamp())


def _observed(entry: dict[str, Any]) -> Observed:
    words = {name: str(entry.get(name, "")) for name in ("conversation", "cwd", "kind", "tool", "input")}
    return Observed(at=entry["at"], error=entry.get("error"), **words)
