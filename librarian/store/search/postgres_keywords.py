"""Keyword search over a `tsvector`, made to find and rank much as FTS5 does.

PostgreSQL's own parser keeps a path or a dotted name as one word, its English drops "not" and "before", and
`ts_rank` does not know how rare a word is. So words are split here, stemmed there, and ranked by BM25.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Sequence
from itertools import groupby

from librarian.store.search.keywords import MOST_MATCHES, TABLE
from librarian.store.search.plain_connection import Sql

_STEM = "CASE WHEN length(word) < 3 THEN word ELSE (ts_lexize('memory_stems', word))[1] END"  # as in FTS5
INSERT = f"""
    INSERT INTO {TABLE} (id, size, terms)
    SELECT id, cardinality(words), array_to_tsvector(ARRAY(SELECT {_STEM} FROM unnest(words) word))
    FROM unnest(%s::integer[], %s::text[]) AS new (id, line), string_to_array(line, ' ') words
"""
_QUERIES = f"SELECT word, quote_literal({_STEM}) FROM unnest(CAST(%s AS text[])) word"
_COUNTS = f"""
    SELECT query, (SELECT count(*) FROM {TABLE} WHERE terms @@ CAST(query AS tsquery))
    FROM unnest(CAST(%s AS text[])) query
"""
_K1, _B = 1.2, 0.75  # FTS5's
_RANKED = f"""
    SELECT t.id FROM unnest(CAST(%(queries)s AS tsquery[]), CAST(%(weights)s AS float8[]))
            AS asked (query, weight)
        JOIN {TABLE} t ON t.terms @@ asked.query JOIN memories m ON m.id = t.id
    WHERE m.scope = ANY(%(scopes)s) GROUP BY t.id, t.size HAVING count(*) >= %(least)s
    ORDER BY sum(CAST(weight AS numeric)) / (1 + {_K1} * (1 - {_B} + {_B} * t.size / %(usual)s)) DESC, t.id
    LIMIT %(most)s
"""
_NTH = f"""
    SELECT 1 FROM {TABLE} t JOIN memories m ON m.id = t.id
    WHERE t.terms @@ CAST(%s AS tsquery) AND m.scope = ANY(%s) LIMIT 1 OFFSET %s
"""
_LONGEST_WORD = 200  # a lexeme has at most 2 KB
_ASCII_WORD = re.compile("[a-z0-9]+")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")


def words(text: str) -> list[str]:
    """Runs of letters, digits and marks, in lower case and without Latin accents."""
    if (text := text.lower()).isascii():
        found = _ASCII_WORD.findall(text)
    else:
        bare = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text)))
        runs = groupby(bare, key=lambda letter: unicodedata.category(letter)[0] in "LNM")
        found = ["".join(run) for is_word, run in runs if is_word]
    return [word[:_LONGEST_WORD] for word in found]


def matching(sql: Sql, terms: Sequence[str], scopes: Collection[str], limit: int) -> list[int]:
    """The best first."""
    asked = sql.execute(_COUNTS, [sorted(set(_queries(sql, terms).values()))])
    if not (counts := {query: count for query, count in asked if count}):
        return []
    total, usual = sql.execute(f"SELECT count(*), CAST(avg(size) AS float8) FROM {TABLE}").fetchone()
    telling = [query for query, count in counts.items() if count < MOST_MATCHES]
    tries = [(tuple(telling), 1), (tuple(counts), len(counts)), (tuple(counts), 1)]
    for queries, least in dict.fromkeys(tries):
        odds = (max(1, (total - counts[query] + 0.5) / (counts[query] + 0.5)) for query in queries)
        values = {"queries": list(queries), "weights": [math.log(each) + 1e-6 for each in odds]}
        rest = {"scopes": list(scopes), "least": least, "usual": usual or 1, "most": limit}
        if found := [number for (number,) in sql.execute(_RANKED, values | rest)]:
            return found
    return []


def common(sql: Sql, terms: Sequence[str], scopes: Collection[str], least: int) -> list[str]:
    queries = _queries(sql, terms) if least <= MOST_MATCHES else {}
    return [term for term, q in queries.items() if sql.execute(_NTH, [q, list(scopes), least - 1]).fetchone()]


def _queries(sql: Sql, terms: Sequence[str]) -> dict[str, str]:
    """Each term as a `tsquery`. Its words hold no punctuation, so none is taken for an operator."""
    parts = {term: found for term in terms if (found := words(term))}
    stems = dict(sql.execute(_QUERIES, [[word for found in parts.values() for word in found]]))
    return {term: " & ".join(stems[word] for word in found) for term, found in parts.items()}
