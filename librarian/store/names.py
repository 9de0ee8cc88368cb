"""The links from memories to the files and symbols that they name. Derived from their texts."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from sqlalchemy import Connection, select

from librarian.domain.memory import State
from librarian.store.history import audit
from librarian.store.sql import batches, insert_all, select_in
from librarian.store.tables import memories, names, names_edition

_m, _n = memories.c, names.c


def is_current(connection: Connection, edition: str) -> bool:
    return _last_read(connection, edition) == audit.head(connection).id


def _last_read(connection: Connection, edition: str) -> int:
    return connection.scalar(select(names_edition.c.last_change).filter_by(edition=edition)) or 0


def catch_up(connection: Connection, edition: str, read: Callable[[str], Mapping[str, bool]]) -> None:
    """`read` gives a text's names, each with whether it is whole. Another edition reads every text again."""
    since = _last_read(connection, edition)
    changed = select(_m.id).where(_m.revision > since)
    connection.execute(names.delete().where(_n.memory_id.in_(changed)) if since else names.delete())
    texts = connection.execute(changed.add_columns(_m.text).where(_m.purged_by.is_(None))).all()
    rows = ({"name": n, "memory_id": id, "whole": w} for id, text in texts for n, w in read(text).items())
    for batch in batches(rows, 10_000):
        insert_all(connection, names, batch)
    connection.execute(names_edition.delete())
    connection.execute(names_edition.insert(), {"edition": edition, "last_change": audit.head(connection).id})


def of_memories(connection: Connection, numbers: Collection[int]) -> dict[int, list[str]]:
    """As each spells them."""
    found = defaultdict(list)
    query = select(_n.memory_id, _n.name).where(_n.whole).order_by(_n.name)
    for memory, name in select_in(connection, query, _n.memory_id, numbers):
        found[memory].append(name)
    return found


def naming(connection: Connection, name: str, scopes: Collection[str] | None, limit: int) -> list[int]:
    """The active ones first, and then the latest."""
    query = select(_m.id).join(names).where(_n.name == name, _m.purged_by.is_(None))
    query = query if scopes is None else query.where(_m.scope.in_(scopes))
    return list(connection.scalars(query.order_by(_m.state != State.ACTIVE, _m.id.desc()).limit(limit)))
