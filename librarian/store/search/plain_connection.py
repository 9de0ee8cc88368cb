"""What the plain readers need of a connection. `sqlite3`'s own is one."""

import struct
import sys
from array import array
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol

_HEADER = struct.Struct(">HH")  # the dimensions, and a word that is unused


class Sql(Protocol):
    def execute(self, query: str, values: Sequence[Any] | Mapping[str, Any] = ..., /) -> Any:
        """Takes SQLite's SQL, and gives a cursor."""


def stored_time(moment: datetime) -> str:
    """A time in UTC, spelt so that it compares with a column's."""
    return f"{moment.year:04}-{moment:%m-%d %H:%M:%S.%f}"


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
