"""What the detectors read, and what they find."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from librarian.domain.memory import MemoryType
from librarian.domain.pairs import Evidence
from librarian.text.strings import counted, digest


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    at: datetime
    conversation: str
    kind: str  # as `tool_calls` names them
    tool: str
    input: str  # a plain command, a path within the project, or a tool's arguments; empty if it says nothing
    error: str | None = None  # None unless the call is known to have failed
    is_unknown: bool = False  # nothing showed how it ended

    @property
    def worked(self) -> bool:
        return self.error is None and not self.is_unknown


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate:
    """A memory worth proposing, if the store lacks it."""

    scope: str
    detector: str
    text: str
    facts: tuple[str, ...]  # what a template quotes; none for a person's own words
    type: MemoryType = MemoryType.DISCOVERY
    score: float
    evidence: tuple[Evidence, ...]
    name: str  # stays the same as evidence grows

    @property
    def fingerprint(self) -> str:
        return digest(self.scope, self.name)


def support(signal: str, what: str, seen: Collection[Observation]) -> Evidence:
    first, last = (f"{pick(each.at for each in seen):%Y-%m-%d}" for pick in (min, max))
    when = f"on {first}" if first == last else f"from {first} to {last}"
    detail = f"{what} {counted(len(seen), 'time')} in {counted(spread(seen), 'conversation')}, {when}"
    return Evidence(signal, detail, float(spread(seen)))


def spread(seen: Collection[Observation]) -> int:
    return len({each.conversation for each in seen})


def score(base: float, conversations: int) -> float:
    """A rank, not a probability: each conversation closes a tenth of the gap to 1."""
    return 1 - (1 - base) * 0.9 ** (conversations - 1)
