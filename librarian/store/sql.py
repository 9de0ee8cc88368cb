"""Pieces of SQL that several queries share, written to run on SQLite and PostgreSQL alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, Executable, Table
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

T = TypeVar("T")

_MAX_PARAMETERS = 900  # under the 999 that the oldest SQLite builds allow in one statement


def batches(items: Iterable[T], size: int = _MAX_PARAMETERS) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def select_in(
    connection: Connection,
    query: sa.Select[*tuple[Any, ...]],
    column: ColumnElement[Any],
    values: Iterable[Any],
) -> list[Any]:
    """The query's rows whose column has one of the values, of which there may be any number."""
    return [
        row for batch in batches(values) for row in connection.execute(query.where(column.in_(batch))).all()
    ]


def execute_in(
    connection: Connection,
    statement: sa.Update | sa.Delete,
    column: ColumnElement[Any],
    values: Iterable[Any],
) -> None:
    """As `select_in`, for an update or a delete."""
    for batch in batches(values):
        connection.execute(statement.where(column.in_(batch)))


def delete_in(connection: Connection, column: sa.Column[Any], values: Iterable[Any]) -> None:
    execute_in(connection, column.table.delete(), column, values)


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def next_id(connection: Connection, table: Table) -> int:
    """Ids have no gaps, so a missing row shows. Only safe inside a write transaction."""
    return int(connection.scalar(_last_id(table)) or 0) + 1


def insert_all(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(_insert(table), rows)


def insert_missing(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert the rows whose key is not there yet."""
    if rows:
        connection.execute(_insert_missing(table, is_postgres(connection)), rows)


# Building a small statement takes longer than running it, so each is built once.
@cache
def _last_id(table: Table) -> Executable:
    return sa.select(sa.func.max(table.c.id))


@cache
def _insert(table: Table) -> Executable:
    return table.insert()


@cache
def _insert_missing(table: Table, on_postgres: bool) -> Executable:
    if on_postgres:
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table).on_conflict_do_nothing()
    from sqlalchemy.dialects import sqlite

    return sqlite.insert(table).on_conflict_do_nothing()


class _Lowered(sa.FunctionElement[str]):
    type = sa.String()
    inherit_cache = True


@compiles(_Lowered)
def _lowered(element: _Lowered, compiler: SQLCompiler, **options: Any) -> str:
    name = "memory_lower" if compiler.dialect.name == "postgresql" else "lower"
    return f"{name}({compiler.process(element.clauses, **options)})"


def contains(column: ColumnElement[Any], text: str) -> ColumnElement[bool]:
    """A literal match in any letter case: `%` and `_` are not wildcards."""
    return _Lowered(column).contains(text.lower(), autoescape=True)
