"""The store's side of discovery."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection, func, select

from librarian.store.memories import MemoryReader
from librarian.store.memory_queries import USE
from librarian.store.sql import batches
from librarian.store.tables import memories, proposals, uses
from librarian.store.writer import Writer

_p = proposals.c


def known_texts(connection: Connection, scopes: Collection[str]) -> list[tuple[str, str]]:
    """With their scopes: every memory, retired or not, and every memory that was ever proposed."""
    stored = select(memories.c.scope, memories.c.text).where(memories.c.scope.in_(scopes))
    drafts = select(_p.scope, _p.draft).where(_p.scope.in_(scopes), _p.draft.is_not(None))
    return [
        *((scope, text) for scope, text in connection.execute(stored)),
        *((scope, draft["text"]) for scope, draft in connection.execute(drafts)),
    ]


def dreamt_up_since(connection: Connection, since: datetime) -> int:
    query = select(func.count()).where(_p.draft.is_not(None), _p.dream_id.is_not(None), _p.filed_at > since)
    return connection.scalar(query) or 0


def note_uses(reader: MemoryReader, writer: Writer, used: Counter[tuple[str, datetime]]) -> None:
    """By uid and time. Those that are stored already are left, so the same spool can be taken in twice."""
    numbers: dict[str, int] = {}
    stored: Counter[tuple[str, datetime]] = Counter()
    for batch in batches({uid for uid, _ in used}):
        live = (memories.c.uid.in_(batch), memories.c.purged_by.is_(None))
        named = select(*memories.c["uid", "id"]).where(*live)
        numbers |= {row.uid: row.id for row in reader.connection.execute(named)}
        query = select(memories.c.uid, uses.c.at).join(uses).where(*live, uses.c.kind == USE)
        stored.update((uid, at) for uid, at in reader.connection.execute(query))
    found = reader.by_number(numbers.values())
    for (uid, at), times in (used - stored).items():
        if uid in numbers:
            writer.note_use([found[numbers[uid]]] * times, at)
