"""The SQL that selects memories, with their origins and uses."""

import json
import re
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import (
    CTE,
    ColumnElement,
    Executable,
    Select,
    String,
    and_,
    bindparam,
    case,
    cast,
    func,
    or_,
    select,
)

from librarian.domain.memory import MemoryFilter, State
from librarian.store import states
from librarian.store.sql import contains
from librarian.store.tables import active_days, files, memories, names, origins, sources, uses
from librarian.text.names import plain_name

USE = "use"
RENEWAL = "renewal"
_MOST_WORDS = 100  # of a search: SQLite limits the depth of an expression

_FIELDS = (
    *memories.c[*states.COLUMNS, "recorded_at", "revision"],
    memories.c.purged_by.is_not(None).label("purged"),
    *origins.c["external_id", "source", "line"],
)
FIELD_NAMES = [column.name for column in _FIELDS]  # the first columns of a row, named as in `Memory`
_TRACKING = (
    sources.c.auto,
    *files.c["readers", "applies_to"],
    *origins.c["removable", "role", "is_detail", "dated_by_tracking"],
    *origins.c["entry_title", "entry_line", "entry_is_dated"],
)


class Queries(NamedTuple):
    rows: Executable
    own_uses: Executable
    inherited_uses: Executable


@cache
def by_numbers() -> Queries:
    """Building these takes several times as long as running them."""
    return queries_for(select(memories.c.id).where(memories.c.id.in_(bindparam("numbers", expanding=True))))


@cache
def days_until(*, of_every_scope: bool) -> Executable:
    """The active days up to `today`, of `scope` or of them all."""
    query = select(active_days.c.day).distinct().where(active_days.c.day <= bindparam("today"))
    if not of_every_scope:
        query = query.where(active_days.c.scope == bindparam("scope"))
    return query.order_by(active_days.c.day)


def queries_for(ids: Select[Any]) -> Queries:
    m, u, copies = memories.c, uses.c, merged_copies(ids)
    placed = memories.outerjoin(origins).outerjoin(files).outerjoin(sources)
    totals = func.sum(u.times), func.max(case((u.kind == USE, u.at))), func.max(u.at)
    return Queries(
        select(*_FIELDS, m.id, *_TRACKING).select_from(placed).where(m.id.in_(ids)).order_by(m.id),
        select(u.memory_id, *totals).where(u.memory_id.in_(ids)).group_by(u.memory_id),
        select(copies.c.survivor, *totals, func.max(copies.c.recorded_at))
        .outerjoin(uses, u.memory_id == copies.c.id)
        .group_by(copies.c.survivor),
    )


def merged_copies(ids: Select[Any]) -> CTE:
    m = memories.c
    first = select(m.superseded_by.label("survivor"), m.id, m.recorded_at).where(
        m.merged, m.superseded_by.in_(ids)
    )
    copies = first.cte("copies", recursive=True)
    deeper = select(copies.c.survivor, m.id, m.recorded_at).where(m.merged, m.superseded_by == copies.c.id)
    return copies.union(deeper)


def _holding(words: list[str]) -> ColumnElement[bool]:
    """Every one of the words. An id alone names that memory."""
    if len(words) == 1 and re.fullmatch(r"m[0-9]{1,9}", words[0]):
        return or_(memories.c.id == int(words[0][1:]), contains(memories.c.text, words[0]))
    return and_(*(contains(memories.c.text, word) for word in list(dict.fromkeys(words))[:_MOST_WORDS]))


def conditions(where: MemoryFilter) -> list[ColumnElement[bool]]:
    m = memories.c
    equal = {m.state: where.state, m.scope: where.scope, m.type: where.type, m.pinned: where.pinned}
    found = [column == value for column, value in equal.items() if value is not None]
    if where.state is not State.ACTIVE:
        found.append(m.purged_by.is_(None))
    if where.keyed:
        found.append(m.key.is_not(None))
    if where.tag:
        found.append(contains(cast(m.tags, String), json.dumps(where.tag)))
    if where.text:
        found.append(contains(m.text, where.text))
    if words := (where.words or "").lower().split():
        found.append(_holding(words))
    if where.about is not None:
        found.append(m.id.in_(select(names.c.memory_id).where(names.c.name == plain_name(where.about))))
    if where.source:
        found.append(m.id.in_(select(origins.c.memory_id).where(contains(origins.c.source, where.source))))
    return found
