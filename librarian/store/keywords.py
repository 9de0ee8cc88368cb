"""Keyword search on SQLite, over an FTS5 index."""

from collections.abc import Collection, Sequence

from librarian.store.plain_sql import Sql

TABLE = "memory_terms"
CREATE = (
    f"CREATE VIRTUAL TABLE {TABLE} USING fts5(terms, "
    "tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\")"
)

_MATCHES = f"""
    SELECT t.rowid FROM {TABLE} t CROSS JOIN memories m INDEXED BY ix_memories_id_scope ON m.id = t.rowid
    WHERE {TABLE} MATCH ? AND m.scope IN ({{}})
"""
_COUNT = f"SELECT count(*) FROM (SELECT 1 FROM {TABLE} WHERE {TABLE} MATCH ? LIMIT ?)"
# Ranking costs time for each memory that matches, and a word that thousands hold tells them apart least.
MOST_MATCHES = 3_000


def matching(connection: Sql, terms: Sequence[str], scopes: Collection[str], limit: int) -> list[int]:
    """The best first, by BM25."""
    phrases = list(map(_quoted, terms))
    counts = {phrase: connection.execute(_COUNT, [phrase, MOST_MATCHES]).fetchone()[0] for phrase in phrases}
    rarest_first = sorted(filter(counts.__getitem__, phrases), key=counts.__getitem__)
    telling = [phrase for phrase in rarest_first if counts[phrase] < MOST_MATCHES]
    query = f"{_matches_in(scopes)} ORDER BY t.rank, t.rowid LIMIT ?"
    tries = [" OR ".join(telling), " AND ".join(rarest_first), " OR ".join(rarest_first)]
    for expression in filter(None, dict.fromkeys(tries)):
        if found := [number for (number,) in connection.execute(query, [expression, *scopes, limit])]:
            return found
    return []


def common(connection: Sql, terms: Sequence[str], scopes: Collection[str], least: int) -> list[str]:
    """In a very large store, counting that far would cost more than it gains, and none is named."""
    query = f"{_matches_in(scopes)} LIMIT 1 OFFSET ?"
    asked = terms if least <= MOST_MATCHES else ()
    return [
        term for term in asked if connection.execute(query, [_quoted(term), *scopes, least - 1]).fetchone()
    ]


def _matches_in(scopes: Collection[str]) -> str:
    return _MATCHES.format(", ".join("?" * len(scopes)))


def _quoted(term: str) -> str:
    """So that it is never taken for FTS5's own syntax."""
    return '"' + term.replace('"', '""') + '"'
