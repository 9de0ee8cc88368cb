"""A memory, how it fades, and the record that one is made from."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Annotated

from librarian.domain.files import Tracking

GLOBAL = "global"
PURGED = "[purged]"  # stands where a text was erased
ARCHIVE_BELOW = 0.2  # a memory with less strength has faded


class State(StrEnum):
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"


class MemoryType(StrEnum):
    """Listed from the least durable to the most."""

    TASK = "task"
    DISCOVERY = "discovery"
    REFERENCE = "reference"
    FACT = "fact"
    PROCEDURE = "procedure"
    PREFERENCE = "preference"
    LESSON = "lesson"


class Stored:
    """Marks a field of a memory's state: the part that is a column, is audited, and is rolled back.

    Released stores hold digests of version 1. A later version's field is in a digest only while it is not at
    its default, so adding one changes no digest.
    """

    def __init__(self, version: int) -> None:
        self.version = version


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """One statement. Reading, writing and auditing all go by these fields."""

    id: str
    text: Annotated[str, Stored(1)]
    scope: Annotated[str, Stored(1)] = GLOBAL
    type: Annotated[MemoryType, Stored(1)] = MemoryType.FACT
    state: Annotated[State, Stored(1)] = State.ACTIVE
    tags: Annotated[tuple[str, ...], Stored(1)] = ()
    pinned: Annotated[bool, Stored(1)] = False
    confidence: Annotated[float, Stored(1)] = 1.0
    created_at: Annotated[datetime | None, Stored(1)] = None  # when it was said; None if nobody knows
    # The headings above it in its file, outermost first, joined by " > ".
    heading: Annotated[str | None, Stored(1)] = None
    key: Annotated[str | None, Stored(1)] = None  # names a fact that has one value, such as "editor"
    superseded_by: Annotated[str | None, Stored(1)] = None
    # Superseded as a duplicate, so its uses and origins count for the survivor.
    merged: Annotated[bool, Stored(1)] = False
    valid_from: Annotated[datetime | None, Stored(1)] = None
    deprecated_at: Annotated[datetime | None, Stored(1)] = None
    # After this it is not served, and the next dream archives it.
    expires_at: Annotated[datetime | None, Stored(2)] = None

    # The rest is outside revisions: it never changes, or it is derived from events.
    recorded_at: datetime | None = None
    external_id: str | None = None
    source: str | None = None
    line: int | None = None
    tracking: Tracking | None = None
    use_count: int = 0
    last_used_at: datetime | None = None
    idle_days: int = 0  # active days since it was last used, recorded or restored
    strength: float = 1.0
    purged: bool = False  # only its id is left, and no list shows it
    revision: int = 0  # the number of the last change to it

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at < now


@dataclass(frozen=True)
class DecayPolicy:
    half_lives: Mapping[str, float]  # by type, in active days; a type without one never fades

    def strength(self, type: str, confidence: float, pinned: bool, use_count: int, idle_days: int) -> float:
        half_life = self.half_lives.get(type)
        if half_life is None or pinned:
            return confidence
        return confidence * math.pow(0.5, idle_days / (half_life * (1 + math.log1p(use_count))))

    def can_fade(self, memory: Memory) -> bool:
        return not memory.pinned and not memory.tracking and memory.type in self.half_lives

    def has_faded(self, memory: Memory) -> bool:
        if not self.can_fade(memory):
            return False
        now = self.strength(memory.type, memory.confidence, False, memory.use_count, memory.idle_days)
        return now < ARCHIVE_BELOW


def days_after(active_days: Sequence[date], day: date) -> int:
    """How many of the sorted `active_days` come after `day`."""
    return len(active_days) - bisect_right(active_days, day)


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """A place where a memory was found."""

    source: str
    external_id: str | None = None
    heading: str | None = None
    line: int | None = None
    end_line: int | None = None
    said_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A valid statement on its way into a store, or out of one. Its fields are an export's columns.

    A stored field of `Memory` is imported and exported if it is here too, under the same name.
    """

    text: str
    scope: str | None = None  # None leaves it to the import's default
    type: MemoryType = MemoryType.FACT
    tags: tuple[str, ...] = ()
    pinned: bool = False
    confidence: float = 1.0
    created_at: datetime | None = None
    last_used_at: datetime | None = None
    use_count: int = 0
    external_id: str | None = None
    key: str | None = None
    heading: str | None = None
    line: int | None = None  # counted from 1, in `source` if that is set, otherwise in the file read
    end_line: int | None = None

    # What an export adds, so that importing it loses nothing.
    uid: str | None = None  # names this memory in every store that it is copied to
    state: State = State.ACTIVE
    successor_uid: str | None = None
    merged: bool = False
    inherited_uses: int = 0  # the part of `use_count` that came from merged copies
    valid_from: datetime | None = None
    deprecated_at: datetime | None = None
    recorded_at: datetime | None = None
    source: str | None = None  # where it first came from

    expires_at: datetime | None = None  # last, so that an export's earlier columns keep their places

    # When another tool made a record that it has since rewritten. It names the origin, and is not stored.
    first_created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Skipped:
    """A record or a file that could not be read: `where` is `path:line`, or a path."""

    where: str
    why: str


@dataclass(frozen=True, slots=True, kw_only=True)
class MemoryFilter:
    """Which memories to look at. The default is every active one."""

    state: State | None = State.ACTIVE  # None: any
    scope: str | None = None
    type: MemoryType | None = None
    tag: str | None = None
    text: str | None = None  # contained, in any letter case
    source: str | None = None  # contained in the source's name
    pinned: bool | None = None
    keyed: bool = False  # only those that have a key
    about: str | None = None  # a file or symbol that they name
    words: str | None = None  # each is contained, in any order; or a memory's id
