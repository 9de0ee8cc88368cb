"""Reads memories, with the uses and the strength that are derived for them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import date, datetime
from random import Random
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, func, or_, select

from librarian.domain.errors import NotFound
from librarian.domain.files import Entry, Role, Tracking
from librarian.domain.ids import number
from librarian.domain.loads import parse_readers
from librarian.domain.memory import (
    GLOBAL,
    DecayPolicy,
    Memory,
    MemoryFilter,
    Origin,
    Record,
    State,
    days_after,
)
from librarian.domain.times import latest
from librarian.store.memories.queries import (
    FIELD_NAMES,
    Queries,
    by_numbers,
    conditions,
    days_until,
    merged_copies,
    queries_for,
)
from librarian.store.sql import batches, select_in
from librarian.store.states import decoded
from librarian.store.tables import changes, memories, origins
from librarian.text.strings import exact_form


class _Usage(NamedTuple):
    times: int = 0
    last_used_at: datetime | None = None
    touched_at: datetime | None = None


_UNUSED = _Usage()


def _tracking(row: Row[Any], said_at: datetime | None, recorded_at: datetime) -> Tracking:
    readers, loading = parse_readers(row.readers)
    entry = None
    if row.entry_line:
        entry = Entry(title=row.entry_title or "", line=row.entry_line, is_dated=row.entry_is_dated)
    return Tracking(
        readers=readers,
        loading=loading,
        applies_to=row.applies_to,
        unattended=row.auto and row.removable,
        stands_alone=bool(row.removable),
        role=Role(row.role or Role.INSTRUCTIONS),
        entry=entry,
        is_detail=bool(row.is_detail),
        is_undated=not said_at or bool(row.dated_by_tracking and said_at == recorded_at),
    )


class MemoryReader:
    def __init__(self, connection: Connection, policy: DecayPolicy, now: datetime) -> None:
        self.connection = connection
        self.policy = policy
        self.now = now
        self._days: dict[str, list[date]] = {}

    def get(self, id: str) -> Memory:
        wanted = number(id, "m")
        if memory := self.by_number([wanted]).get(wanted):
            return memory
        raise NotFound(f"there is no memory m{wanted}", hint="librarian list --all")

    def by_number(self, numbers: Iterable[int]) -> dict[int, Memory]:
        return {
            number(memory.id, "m"): memory
            for batch in batches(sorted(set(numbers)))
            for memory in self._read(by_numbers(), {"numbers": batch})
        }

    def matching(
        self,
        where: MemoryFilter,
        *,
        limit: int | None = None,
        offset: int = 0,
        after: int = 0,
        newest_first: bool = False,
    ) -> list[Memory]:
        order = memories.c.id.desc() if newest_first else memories.c.id
        ids = (
            select(memories.c.id)
            .where(memories.c.id > after, *conditions(where))
            .order_by(order)
            .limit(limit)
            .offset(offset or None)
        )
        found = self.among(ids)
        return found[::-1] if newest_first else found

    def count(self, where: MemoryFilter) -> int:
        query = select(func.count()).select_from(memories).where(*conditions(where))
        return self.connection.scalar(query) or 0

    def count_by_state(self) -> dict[str, int]:
        query = select(memories.c.state, func.count()).where(memories.c.purged_by.is_(None))
        rows = self.connection.execute(query.group_by(memories.c.state))
        return {state.value: 0 for state in State} | dict(rows.all())

    def first_written_at(self) -> datetime | None:
        at: datetime | None = self.connection.scalar(select(changes.c.at).where(changes.c.id == 1))
        return at

    def scopes(self) -> list[str]:
        return list(self.connection.scalars(select(memories.c.scope).distinct().order_by(memories.c.scope)))

    def among(self, ids: Select[Any]) -> list[Memory]:
        """The memories whose numbers the query selects, in the order of their numbers."""
        return self._read(queries_for(ids), {})

    def _read(self, queries: Queries, values: dict[str, Any]) -> list[Memory]:
        usage = self._usage(queries, values)
        rows = self.connection.execute(queries.rows, values)
        return [self._memory(row, usage) for row in rows]

    def _memory(self, row: Row[Any], usages: dict[int, _Usage]) -> Memory:
        own = decoded(dict(zip(FIELD_NAMES, row, strict=False)))
        recorded_at = own["recorded_at"]
        tracking = None if row.auto is None else _tracking(row, own["created_at"], recorded_at)
        usage = usages.get(id := row.id, _UNUSED)
        touched_at = max(recorded_at, usage.touched_at) if usage.touched_at else recorded_at
        idle_days = days_after(self._active_days(own["scope"]), touched_at.date())
        lasts = own["pinned"] or bool(tracking)
        strength = self.policy.strength(own["type"], own["confidence"], lasts, usage.times, idle_days)
        return Memory(
            **own,
            id=f"m{id}",
            tracking=tracking,
            use_count=usage.times,
            last_used_at=usage.last_used_at,
            idle_days=idle_days,
            strength=0.0 if own["expires_at"] and own["expires_at"] < self.now else strength,
        )

    def _active_days(self, scope: str) -> list[date]:
        if scope not in self._days:
            query = days_until(of_every_scope=scope == GLOBAL)
            values = {"today": self.now.date(), "scope": scope}
            self._days[scope] = list(self.connection.scalars(query, values))
        return self._days[scope]

    def _usage(self, queries: Queries, values: dict[str, Any]) -> dict[int, _Usage]:
        """Each memory's uses, with those of the copies merged into it. Undoing a merge thus moves no row."""
        own = self.connection.execute(queries.own_uses, values)
        usage = defaultdict(_Usage, {row[0]: _Usage(*row[1:]) for row in own})
        inherited = self.connection.execute(queries.inherited_uses, values)
        for survivor, times, used_at, touched_at, recorded_at in inherited:
            mine = usage[survivor]
            usage[survivor] = _Usage(
                mine.times + (times or 0),
                latest(mine.last_used_at, used_at),
                latest(mine.touched_at, touched_at, recorded_at),
            )
        return usage

    def origins(self, memory: Memory) -> list[Origin]:
        """Where the memory, and every copy merged into it, was found."""
        own = number(memory.id, "m")
        copies = select(merged_copies(select(memories.c.id).where(memories.c.id == own)).c.id)
        o = origins.c
        rows = self.connection.execute(
            select(o.source, o.external_id, o.heading, o.line, o.end_line, o.said_at)
            .where((o.memory_id == own) | o.memory_id.in_(copies), o.source.is_not(None))
            .order_by(o.memory_id)
        )
        return [Origin(**row._asdict()) for row in rows]

    def saying(self, record: Record) -> Memory | None:
        """An active memory of the record's scope and key that says exactly the same."""
        m, wanted = memories.c, exact_form(record.text)
        words = sorted(filter(str.isascii, wanted.split()), key=len)[-1:]  # spares most rows the exact form
        query = select(m.id, m.text).where(*conditions(MemoryFilter(scope=record.scope, text="".join(words))))
        rows = self.connection.execute(query.where(m.key == record.key).order_by(m.id)).all()
        return next((self.get(f"m{id}") for id, text in rows if exact_form(text) == wanted), None)

    def anchored_at(self, references: Collection[str]) -> list[Memory]:
        """The active memories from these sources or their parts (`docs/api.md#auth`), copies counted."""
        source = origins.c.source
        parts = (
            source.startswith(name.rstrip("/") + mark, autoescape=True)
            for name in references
            for mark in "#:/"
        )
        level = self.among(select(origins.c.memory_id).where(or_(source.in_(references), *parts)))
        found: dict[str, Memory] = {}
        while level := [memory for memory in level if memory.id not in found]:
            found |= {memory.id: memory for memory in level}
            survivors = (number(m.superseded_by, "m") for m in level if m.merged and m.superseded_by)
            level = list(self.by_number(survivors).values())
        return [memory for memory in found.values() if memory.state is State.ACTIVE]

    def predecessors(self, numbers: Iterable[int]) -> dict[int, int]:
        """These memories and all that they have replaced, each with the one of these that stands for it."""
        m = memories.c
        level = heirs = {number: number for number in numbers}
        while level:
            earlier = select_in(self.connection, select(m.id, m.superseded_by), m.superseded_by, level)
            level = {id: heirs[by] for id, by in earlier if id not in heirs}
            heirs = heirs | level
        return heirs

    def chain(self, memory: Memory) -> list[Memory]:
        """All that led to the memory's latest successor, each before what replaced it."""
        m, seen = memories.c, {memory.id}
        while memory.superseded_by and memory.superseded_by not in seen:
            seen.add(memory.superseded_by)
            memory = self.get(memory.superseded_by)
        chain, level = {memory.id: memory}, [memory]
        while level:
            level = [
                earlier
                for batch in batches(number(later.id, "m") for later in level)
                for earlier in reversed(self.among(select(m.id).where(m.superseded_by.in_(batch))))
                if earlier.id not in chain
            ]
            chain |= {earlier.id: earlier for earlier in level}
        return list(chain.values())[::-1]


def sample(reader: MemoryReader, where: MemoryFilter, most: int) -> tuple[list[Memory], int]:
    """At most so many of the memories that match, and the number that do."""
    query = select(memories.c.id).where(*conditions(where)).order_by(memories.c.id)
    numbers = reader.connection.scalars(query).all()
    # Not every nth, which would be of one kind wherever kinds take turns. The seed keeps a chart still.
    chosen = Random(0).sample(numbers, min(most, len(numbers)))
    return list(reader.by_number(chosen).values()), len(numbers)
