"""A flaw as the queue holds it, and the edit that settles one."""

import re
from dataclasses import dataclass, replace

from librarian.domain import suggestion
from librarian.domain.flaws import Flaw, Move, Span
from librarian.domain.pairs import Tier
from librarian.domain.proposal import ProposalState
from librarian.text.strings import digest

LINE_BREAK = re.compile(r"\r\n?|\n")
SHARED_RULE = "shared_rule"  # the kind of a rule that several projects have, and the global file lacks
_NO_REPOSITORY = "edited"  # a stamp that matches none
_UNSURE = 0.4  # a rule gives no probability: this only ranks its doubts among the judge's


@dataclass(frozen=True, slots=True, kw_only=True)
class FiledFlaw:
    """The flaw of one `edit` proposal."""

    proposal: str
    state: ProposalState
    flaw: Flaw
    scope: str
    memory: str | None  # the one that the line belongs to, if any
    stamp: str | None  # of the repository that last disproved it; None once the repository does not
    has_line: bool  # whether its line still reads as it did
    priority: float
    covered_by: str | None = None  # a rejected proposal about the same claim, whose "no" holds for it too

    @property
    def stands(self) -> bool:
        """An undecided proposal is pending exactly while this is so."""
        return bool(self.stamp and self.has_line and not self.covered_by)

    def to_recheck(self) -> "FiledFlaw":
        """For after a person's edit. A new heading or comment may excuse a line that reads as it did."""
        return replace(self, stamp=self.stamp and _NO_REPOSITORY)


@dataclass(frozen=True, slots=True, kw_only=True)
class LineEdit:
    """What accepting an `edit` proposal does to a file."""

    proposal: str
    path: str
    line: int | None  # None: a line is added at the end
    old: str = ""
    new: str | None  # None: the line is removed
    typed: bool = False  # the operator's own words, which count as said now
    heading: str | None = None  # for a line that is added as a memory, to a file that may not exist yet
    move: Move | None = None  # the lines from this one on go to a topic file, and `new` is their pointer


def claim_key(flaw: Flaw) -> str:
    """Names what a "no" is about: the rule and the claim, whatever the rest of the line says."""
    return digest(flaw.kind, flaw.claim)


def wrong_spans(flaw: Flaw) -> list[Span]:
    """There are none where the fault is the file's, as when it is too long, and the line itself is true."""
    return [span for span in flaw.spans if span.end > span.start]


def tier_of(flaw: Flaw) -> Tier:
    return Tier.LIKELY if flaw.sure else Tier.MAYBE


def score_of(flaw: Flaw) -> float:
    if flaw.kind == suggestion.STALE:
        return suggestion.SCORE
    return 1.0 if flaw.sure else _UNSURE


def has_fix(flaw: Flaw) -> bool:
    return flaw.fix is not None or flaw.addition is not None or flaw.move is not None


def needs_a_look(flaw: Flaw) -> bool:
    """Its fix changes when a rule loads, so it is not accepted along with all the others."""
    return flaw.kind == SHARED_RULE or (flaw.move is not None and not flaw.move.only_history)
