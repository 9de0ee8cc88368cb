"""What a recall asks, and what it gives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol, runtime_checkable

from librarian.domain.memory import Memory


class Mode(StrEnum):
    HYBRID = "hybrid"
    KEYWORD = "keyword"
    SEMANTIC = "semantic"


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    memory: Memory
    score: float
    similarity: float | None = None  # the cosine to the query, if meaning was searched
    by_keyword: bool = False
    disputed_by: tuple[str, ...] = ()  # what contradicts it, while the operator has not decided
    disproved_by: tuple[str, ...] = ()  # what in its repository shows it to be wrong, likewise

    @property
    def disputed(self) -> bool:
        return bool(self.disputed_by or self.disproved_by)


@dataclass(frozen=True, slots=True, kw_only=True)
class Recall:
    hits: tuple[Hit, ...]  # the best first
    tokens: int = 0
    tokens_cut: int = 0  # of the hits that the budget left out
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Probe:
    """A query, and the memory that must go on answering it."""

    id: str
    query: str
    scope: str
    memory: str
    own: bool  # added by the operator, not kept from a recall
    at: datetime


class Listed(NamedTuple):
    """A memory as the semantic search needs it. `text` is given only where `vector` is not."""

    number: int
    active: bool
    vector: bytes | None
    text: str | None
    length: int


class Dispute(NamedTuple):
    by: tuple[int, ...] = ()
    outdated: bool = False  # the other is the later, and so comes first
    proofs: tuple[str, ...] = ()  # from its repository


class Catalogue(Protocol):
    """Active memories, as a recall reads them."""

    def by_keyword(self, terms: Sequence[str], scopes: Collection[str], limit: int) -> list[int]:
        """The best first."""

    def common(self, terms: Sequence[str], scopes: Collection[str], least: int) -> list[str]:
        """The terms that at least so many memories hold."""

    def edition(self) -> tuple[int, str]:
        """Changes whenever a memory does."""

    def listed(self, scope: str, model: str, since: tuple[int, str] | None) -> tuple[bool, Iterable[Listed]]:
        """Whether this is the whole scope; if not, it is every memory changed since that edition."""

    @property
    def expired(self) -> Collection[int]:
        """Past their time, and not yet archived. A search finds them, but `memories` leaves them out."""

    def memories(self, numbers: Collection[int]) -> Mapping[int, Memory]: ...

    def disputes(self, numbers: Collection[int]) -> Mapping[int, Dispute]: ...


class Near(NamedTuple):
    number: int
    cosine: float
    length: int


@runtime_checkable
class VectorSearch(Protocol):
    """A catalogue that can compare the vectors of a scope's active memories where they are kept."""

    def size(self, scope: str) -> int: ...

    def unembedded(self, scope: str, model: str) -> Iterable[Listed]: ...

    def nearest(self, scope: str, model: str, query: bytes, limit: int) -> list[Near]: ...

    def cosines(self, scope: str, model: str, query: bytes, numbers: Collection[int]) -> list[Near]: ...
