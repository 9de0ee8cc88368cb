"""Copies every row of a store into an empty one, on either database, and compares the two."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select

from librarian.domain.ports import Progress, no_progress
from librarian.store.memories import keyword_index
from librarian.store.sql import is_postgres
from librarian.store.tables import metadata, savings, uses

_ROWS_AT_ONCE = 1_000


def copy_rows(
    source: Connection, target: Connection, tables: Sequence[Table], progress: Progress = no_progress
) -> dict[str, int]:
    """`tables` has parents first. Gives the number of rows in each."""
    counts = {table: _count(source, table) for table in tables}
    done = 0
    for table in counts:
        names = table.columns.keys()
        for rows in _rows(source, table):
            progress("copying", done, sum(counts.values()))
            target.execute(table.insert(), [dict(zip(names, row, strict=True)) for row in rows])
            done += len(rows)
    keyword_index.rebuild(target)
    if is_postgres(target):
        for table in (uses, savings):  # the database numbers these itself
            sequence = func.pg_get_serial_sequence(table.name, "id")
            target.execute(select(func.setval(sequence, func.max(table.c.id))))
        # Or it plans as if the tables were still empty.
        target.exec_driver_sql(f"ANALYZE {', '.join(counted.name for counted in counts)}")
    return {table.name: count for table, count in counts.items()}


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(table.select().exists())) for table in metadata.sorted_tables)


def differences(source: Connection, copy: Connection, progress: Progress = no_progress) -> Iterator[str]:
    for done, table in enumerate(metadata.sorted_tables):
        progress("comparing", done, len(metadata.tables))
        if _digest(source, table) != _digest(copy, table):
            yield f"the rows of {table.name} differ"


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def _rows(connection: Connection, table: Table) -> Iterator[Sequence[Row[Any]]]:
    query = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
    with connection.execute(query) as rows:
        yield from rows.partitions()


def _digest(connection: Connection, table: Table) -> bytes:
    """Both databases order text by its bytes, so the rows come alike."""
    whole = hashlib.sha256()
    for rows in _rows(connection, table):
        for row in rows:
            whole.update(json.dumps(list(row), default=_spelt).encode())
    return whole.digest()


def _spelt(value: Any) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)
