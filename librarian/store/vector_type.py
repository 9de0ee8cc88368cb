"""A column of float32 vectors, as bytes: a blob on SQLite, and pgvector's own type on PostgreSQL."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Dialect, LargeBinary, func
from sqlalchemy.types import UserDefinedType

from librarian.store.postgres import vectors


class _Pgvector(UserDefinedType[bytes]):
    """Of no fixed length, since each model has its own."""

    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "vector"

    def column_expression(self, column: ColumnElement[bytes]) -> ColumnElement[bytes]:
        return func.vector_send(column, type_=self)

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return vectors.pack

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any]:
        return lambda sent: sent and vectors.unpack(sent)


VECTOR = LargeBinary().with_variant(_Pgvector(), "postgresql")
