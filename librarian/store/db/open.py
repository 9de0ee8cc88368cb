"""Picks the database that a home uses."""

from pathlib import Path

from librarian.domain.times import Clock
from librarian.store.db.database import Database


def database_for(home: Path, clock: Clock, url: str | None = None) -> Database:
    if url is not None:
        from librarian.store.search.postgres_address import Address

        address = Address(url)  # first, since it explains a missing driver
        from librarian.store.db.postgres import PostgresDatabase

        return PostgresDatabase(home, clock, address)
    from librarian.store.db.sqlite import SqliteDatabase

    return SqliteDatabase(home, clock)
