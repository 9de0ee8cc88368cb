"""What the plain readers need of a connection. `sqlite3`'s own is one."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol


class Sql(Protocol):
    def execute(self, query: str, values: Sequence[Any] | Mapping[str, Any] = ..., /) -> Any:
        """Takes SQLite's SQL, and gives a cursor."""
