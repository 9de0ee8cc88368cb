"""A driver's own connection, for the readers that cannot wait for SQLAlchemy to load."""

import json
import struct
import sys
from array import array
from collections.abc import Mapping, Sequence
from datetime import datetime
from string import Template
from typing import Any, ClassVar

_HEADER = struct.Struct(">HH")  # the dimensions, and a word that is unused


class Sql:
    """A connection to SQLite. PostgreSQL's subclass has its own `PARAMETER` and `PARTS`."""

    PARAMETER = ":{}"
    # The parts of a shared query that each database writes in its own way.
    PARTS: ClassVar[Mapping[str, str]] = {
        "join": "CROSS JOIN",  # keeps the planner to the order written
        "active": "+m.state = 'active'",  # the + keeps it off the index of states
        "vector": "v.vector",
        "numbers": "(SELECT CAST(value AS INTEGER) FROM json_each(:numbers))",
        "digests": "(SELECT value FROM json_each(:digests))",
    }

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def execute(self, query: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> Any:
        """Takes this database's own SQL, and gives a cursor. Times and JSON come as text."""
        return self._connection.execute(query, values)

    def ask(self, query: str, **values: Any) -> Any:
        """Takes a query that both databases share. Each `$name` is one of `PARTS` or of the values."""
        parameters = {name: self.PARAMETER.format(name) for name in values}
        query = Template(query).substitute(parameters, **self.PARTS)
        return self.execute(query, {name: _bound(value) for name, value in values.items()})


def _bound(value: Any) -> Any:
    if isinstance(value, datetime):  # in UTC, and spelt so that it compares with a column's text
        return f"{value.year:04}-{value:%m-%d %H:%M:%S.%f}"
    return json.dumps(value) if isinstance(value, list) else value


class Packed(bytes):
    """A parameter in pgvector's binary form."""


def pack(vector: bytes) -> Packed:
    return Packed(_HEADER.pack(len(vector) // 4, 0) + _swapped(vector))


def unpack(sent: bytes) -> bytes:
    """From what `vector_send` gives."""
    return _swapped(sent[_HEADER.size :])


def _swapped(data: bytes) -> bytes:
    floats = array("f", data)
    if sys.byteorder == "little":
        floats.byteswap()
    return floats.tobytes()
