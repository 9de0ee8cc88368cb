"""What a rule finds wrong with one line."""

from dataclasses import dataclass
from datetime import datetime

from librarian.text.strings import counted


@dataclass(frozen=True, slots=True)
class Span:
    """Wrong words in a line, as `line[start:end]`, and the right ones if they are known."""

    start: int
    end: int
    replacement: str | None = None


@dataclass(frozen=True, slots=True)
class Addition:
    """A line to put at the end of another file, as an index's entry for a note that it lacks."""

    path: str
    text: str
    heading: str | None = None  # to put above it, if it would otherwise stand under another


@dataclass(frozen=True, slots=True, kw_only=True)
class Move:
    """Lines that go word for word into a new topic file, from their flaw's own line on."""

    path: str  # of that file
    title: str
    lines: int
    ends_with: str  # a mark of the last of them, since an edit may have taken some out meanwhile
    pointer: str  # the line that takes their place
    heading: str | None = None  # stays above the pointer, where whole sections go
    shortens: bool = False  # they are an index's entries, and a short form of each stays
    only_history: bool = False  # so no rule goes out of sight


@dataclass(frozen=True, slots=True, kw_only=True)
class Flaw:
    kind: str
    source: str  # the file's whole path, or the id of a memory that is in no file
    line: int  # counted from 1
    text: str  # that whole line, without its ending
    claim: str  # the words that are wrong; with the kind, it names the flaw wherever the line moves
    why: str  # the proof
    spans: tuple[Span, ...] = ()  # in order; those of two flaws never overlap
    changed_at: datetime | None = None  # of the commit that the proof ends on
    group: str | None = None  # shared by the flaws that have one cause, such as "npm → bun"
    sure: bool = True
    removable: bool = True  # whether taking the line out would settle it
    addition: Addition | None = None  # the fix, where that is not in this line
    move: Move | None = None  # the fix, for a file that is too long
    only_advice: bool = False  # nothing is wrong yet

    @property
    def fix(self) -> str | None:
        """The line as it would become, if every replacement is known."""
        if not self.spans or any(span.replacement is None for span in self.spans):
            return None
        fixed = self.text
        for span in reversed(self.spans):
            fixed = f"{fixed[: span.start]}{span.replacement}{fixed[span.end :]}"
        return fixed

    def proof(self, now: datetime) -> str:
        """`why`, with the age of its commit."""
        if self.changed_at is None:
            return self.why
        days = (now - self.changed_at).days
        return f"{self.why}, {counted(days, 'day')} ago" if days > 0 else f"{self.why}, today"
