"""What the plain readers need of a connection. `sqlite3`'s own is one."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol


class Sql(Protocol):
    def execute(self, query: str, values: Sequence[Any] | Mapping[str, Any] = ..., /) -> Any:
        """Takes SQLite's SQL, and gives a cursor."""


def stored_time(moment: datetime) -> str:
    """A time in UTC, spelt so that it compares with a column's."""
    return f"{moment.year:04}-{moment:%m-%d %H:%M:%S.%f}"
