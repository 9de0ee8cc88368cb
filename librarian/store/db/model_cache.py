"""Keeps what models have computed, by model and text digest."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sqlalchemy import select

from librarian.store import tables
from librarian.store.db.database import Database
from librarian.store.sql import batches, insert_missing, select_in

_AT_ONCE = 2_048  # vectors: 3 MB, so that each part reuses the memory of the last


class StoredCache:
    """A `ModelCache`. Each call is a short transaction, so other writers go on during a long dream."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def vectors(self, model: str, digests: Collection[str]) -> dict[str, bytes]:
        v = tables.vectors.c
        query = select(v.digest, v.vector).where(v.model == model)
        with self._database.read() as connection:
            return dict(select_in(connection, query, v.digest, digests))

    def vectors_in_parts(self, model: str, digests: Collection[str]) -> Iterator[dict[str, bytes]]:
        for part in batches(sorted(digests), _AT_ONCE):  # the order of the index, so few pages are touched
            yield self.vectors(model, part)

    def save_vectors(self, model: str, vectors: Mapping[str, bytes]) -> None:
        rows = [{"model": model, "digest": digest, "vector": vector} for digest, vector in vectors.items()]
        with self._database.write() as connection:
            insert_missing(connection, tables.vectors, rows)

    def answers(self, model: str, pairs: Collection[tuple[str, str]]) -> dict[tuple[str, str], Any]:
        a = tables.answers.c
        query = select(a.first, a.second, a.answer).where(a.model == model)
        wanted = set(pairs)
        with self._database.read() as connection:
            rows = select_in(connection, query, a.first, {first for first, _ in wanted})
        return {(first, second): answer for first, second, answer in rows if (first, second) in wanted}

    def save_answers(self, model: str, answers: Mapping[tuple[str, str], Any]) -> None:
        rows = [
            {"model": model, "first": a, "second": b, "answer": answer} for (a, b), answer in answers.items()
        ]
        with self._database.write() as connection:
            insert_missing(connection, tables.answers, rows)

    def clear(self) -> None:
        """Drop everything derived: vectors, answers, and what earlier nights found."""
        with self._database.write() as connection:
            found = (tables.links, tables.marks, tables.looks, tables.names, tables.names_edition)
            for table in (tables.vectors, tables.answers, *found):
                connection.execute(table.delete())
