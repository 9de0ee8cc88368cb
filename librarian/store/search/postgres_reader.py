"""Reads for a recall on PostgreSQL, with the driver alone."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any, ClassVar

import psycopg
from psycopg.adapt import Dumper
from psycopg.pq import Format
from psycopg.types.string import TextLoader

from librarian.domain.errors import StoreError
from librarian.domain.memory import DecayPolicy
from librarian.domain.recalled import Listed, Near
from librarian.store.search import plain_connection, postgres_keywords
from librarian.store.search.plain_connection import Sql
from librarian.store.search.postgres_address import Address, cause
from librarian.store.search.reader import PlainReader

_ACTIVE = """
    memories m {} JOIN vectors v ON v.model = %(model)s AND v.digest = m.digest
    WHERE m.scope = %(scope)s AND m.state = 'active'
"""
_NEAR = f"SELECT m.id, -(v.vector <#> %(query)s), length(m.text) FROM {_ACTIVE.format('')}"
_UNEMBEDDED = f"SELECT m.id, m.text FROM {_ACTIVE.format('LEFT')} AND v.digest IS NULL"

_USED = """
    INSERT INTO uses (memory_id, kind, times, at, noted_at)
    SELECT id, 'use', 1, %(at)s, %(at)s FROM memories WHERE uid = ANY(%(uids)s) AND purged_by IS NULL
"""


class _VectorDumper(Dumper):
    """It names no type, so the server takes it for what the statement needs there."""

    format = Format.BINARY

    def dump(self, obj: bytes) -> bytes:
        return bytes(obj)


psycopg.adapters.register_dumper(plain_connection.Packed, _VectorDumper)


class _PostgresSql(Sql):
    PARAMETER = "%({})s"
    PARTS: ClassVar[Mapping[str, str]] = {
        "join": "JOIN",
        "active": "m.state = 'active'",
        "vector": "vector_send(v.vector)",
        "numbers": "(SELECT CAST(value AS INTEGER) FROM json_array_elements_text(CAST(%(numbers)s AS json)))",
        "digests": "(SELECT value FROM json_array_elements_text(CAST(%(digests)s AS json)))",
    }

    def execute(self, query: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> Any:
        cursor = self._connection.cursor()
        for type in ("timestamptz", "date", "json"):
            cursor.adapters.register_loader(type, TextLoader)
        return cursor.execute(query, values)


@contextmanager
def open_plain(
    address: Address, policy: DecayPolicy, now: datetime, patience: float
) -> Iterator["PostgresReader"]:
    """For a hook. Raises `StoreError`."""
    try:
        with closing(address.connect(patience, autocommit=True)) as connection:
            yield PostgresReader(connection, policy, now)
    except psycopg.Error as error:
        raise StoreError(f"{address.name} cannot be read: {cause(error)}") from None


class PostgresReader(PlainReader):
    """Also a `VectorSearch`."""

    def __init__(self, connection: psycopg.Connection[Any], policy: DecayPolicy, now: datetime) -> None:
        super().__init__(_PostgresSql(connection), policy, now)

    def by_keyword(self, terms: Sequence[str], scopes: Collection[str], limit: int) -> list[int]:
        return postgres_keywords.matching(self.connection, terms, scopes, limit)

    def common(self, terms: Sequence[str], scopes: Collection[str], least: int) -> list[str]:
        return postgres_keywords.common(self.connection, terms, scopes, least)

    def listed(self, scope: str, model: str, since: tuple[int, str] | None) -> tuple[bool, Iterable[Listed]]:
        whole, rows = super().listed(scope, model, since)
        return whole, (
            Listed(number, active, sent and plain_connection.unpack(sent), text, length)
            for number, active, sent, text, length in rows
        )

    def note_uses(self, uids: Collection[str], at: datetime) -> None:
        """For a hook, whose spool no dream on another machine reads. One here does not count it again."""
        self.connection.execute(_USED, {"uids": list(uids), "at": at})

    def size(self, scope: str) -> int:
        query = "SELECT count(*) FROM memories WHERE scope = %s AND state = 'active'"
        return int(self.connection.execute(query, [scope]).fetchone()[0])

    def unembedded(self, scope: str, model: str) -> Iterable[Listed]:
        rows = self.connection.execute(_UNEMBEDDED, {"scope": scope, "model": model})
        return (Listed(number, True, None, text, len(text)) for number, text in rows)

    def nearest(self, scope: str, model: str, query: bytes, limit: int) -> list[Near]:
        """An exact scan: an approximate index gives too few rows once a scope has filtered them."""
        return self._near("ORDER BY 2 DESC, m.id LIMIT %(most)s", scope, model, query, most=limit)

    def cosines(self, scope: str, model: str, query: bytes, numbers: Collection[int]) -> list[Near]:
        return self._near("AND m.id = ANY(%(numbers)s)", scope, model, query, numbers=list(numbers))

    def _near(self, ending: str, scope: str, model: str, query: bytes, **values: object) -> list[Near]:
        values |= {"scope": scope, "model": model, "query": plain_connection.pack(query)}
        return [Near(*row) for row in self.connection.execute(f"{_NEAR} {ending}", values)]
