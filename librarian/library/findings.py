"""What `check` reports."""

from dataclasses import dataclass
from typing import Literal

from librarian.domain.memory import Memory, Skipped
from librarian.domain.pairs import Evidence, Label, Tier
from librarian.domain.proposal import Action


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Shaped as a proposal. Its ids hold for one report only."""

    id: str = ""
    kind: str  # conflict, duplicate, notice, dead_reference, dead_link, unlisted or too_long
    where: str = ""  # the culprit's `file:line`
    action: Action | Literal["edit"]
    label: Label | None = None
    score: float
    tier: Tier
    memories: tuple[Memory, ...]
    keep: str | None = None
    evidence: tuple[Evidence, ...]

    @property
    def culprit(self) -> Memory:
        """The first of its lines that is not the one to keep."""
        return next(memory for memory in self.memories if memory.id != self.keep)


@dataclass(frozen=True, kw_only=True)
class CheckReport:
    findings: tuple[Finding, ...]
    files: tuple[str, ...]
    statements: int
    silenced: int
    skipped: tuple[Skipped, ...]  # a file, a line or a model that could not be read: the check is incomplete
