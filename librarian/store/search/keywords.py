"""Keyword search on SQLite, over an FTS5 index."""

from collections.abc import Collection, Mapping, Sequence

from librarian.store.search.plain_connection import Sql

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
# Among many matches, one with a single everyday word of the query is ranked only if too few hold more.
_MANY_MATCHES, _EVERYDAY, _MOST_PAIRED = 2_000, 300, 10
_AMONG = f"AND +t.rowid IN (SELECT rowid FROM {TABLE} WHERE {TABLE} MATCH ?)"
_BEST = "ORDER BY t.rank, t.rowid LIMIT ?"


def matching(connection: Sql, terms: Sequence[str], scopes: Collection[str], limit: int) -> list[int]:
    """The best first, by BM25."""
    phrases = list(map(_quoted, terms))
    counts = {phrase: connection.execute(_COUNT, [phrase, MOST_MATCHES]).fetchone()[0] for phrase in phrases}
    rarest_first = sorted(filter(counts.__getitem__, phrases), key=counts.__getitem__)
    telling = [phrase for phrase in rarest_first if counts[phrase] < MOST_MATCHES]
    if promising := _promising({phrase: counts[phrase] for phrase in telling}):
        values = [" OR ".join(telling), *scopes, promising, limit]
        rows = connection.execute(f"{_matches_in(scopes)} {_AMONG} {_BEST}", values).fetchall()
        if len(rows) == limit:
            return [number for (number,) in rows]
    query = f"{_matches_in(scopes)} {_BEST}"
    tries = [" OR ".join(telling), " AND ".join(rarest_first), " OR ".join(rarest_first)]
    for expression in filter(None, dict.fromkeys(tries)):
        if found := [number for (number,) in connection.execute(query, [expression, *scopes, limit])]:
            return found
    return []


def _promising(counts: Mapping[str, int]) -> str:
    """What matches a rare phrase, or two everyday ones. Empty if that would spare no work."""
    everyday = [phrase for phrase, count in counts.items() if count > _EVERYDAY]
    if sum(counts.values()) < _MANY_MATCHES or not 0 < len(everyday) <= _MOST_PAIRED:
        return ""
    pairs = [f"{one} AND ({' OR '.join(everyday[at:])})" for at, one in enumerate(everyday[:-1], 1)]
    return " OR ".join([*(phrase for phrase in counts if phrase not in everyday), *pairs])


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
