"""What `check` reports."""

from dataclasses import dataclass
from typing import Literal

from librarian.domain.flaws import Addition, Span
from librarian.domain.memory import Memory, Skipped
from librarian.domain.pairs import Evidence, Label, Tier
from librarian.domain.proposal import Action


@dataclass(frozen=True, kw_only=True)
class Finding:
    """Shaped as a proposal. Its ids hold for one report only."""

    id: str = ""
    kind: str  # conflict, duplicate or notice for a pair; for one line, its rule's kind
    where: str = ""  # the culprit's `file:line`
    action: Action | Literal["edit"]
    label: Label | None = None
    score: float
    tier: Tier
    memories: tuple[Memory, ...]
    keep: str | None = None
    evidence: tuple[Evidence, ...]
    group: str | None = None  # shared by the findings that have one cause

    # The rest is for a finding about one line.
    text: str | None = None  # the whole line, as the file has it
    claim: str | None = None  # the words that are wrong
    spans: tuple[Span, ...] = ()  # where in `text` they stand
    fix: str | None = None  # the line as it would become
    addition: Addition | None = None  # the fix, where that is a line to add to a file

    @property
    def has_fix(self) -> bool:
        return self.fix is not None or self.addition is not None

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
