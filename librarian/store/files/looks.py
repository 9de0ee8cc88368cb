"""What the rules last found in each project, so that a night need not read an unchanged one again."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from librarian.domain.flaws import Flaw
from librarian.store.search.flaw_json import from_stored, to_stored
from librarian.store.sql import delete_in, insert_all
from librarian.store.tables import looks


class Look(NamedTuple):
    stamp: str  # of all that the rules read, but for the memories in no file
    last_change: int  # one of those that has changed since has to be read again
    flaws: tuple[Flaw, ...]


def read(connection: Connection) -> dict[str, Look]:
    return {
        row.project: Look(row.stamp, row.last_change, tuple(map(from_stored, row.flaws)))
        for row in connection.execute(select(looks))
    }


def save(connection: Connection, new: Mapping[str, Look], projects: Collection[str]) -> None:
    """The looks of any other than these `projects` are dropped."""
    gone = set(connection.scalars(select(looks.c.project))).difference(projects)
    delete_in(connection, looks.c.project, gone.union(new))
    rows = [
        {"project": project, **look._asdict(), "flaws": [to_stored(flaw) for flaw in look.flaws]}
        for project, look in new.items()
    ]
    insert_all(connection, looks, rows)
