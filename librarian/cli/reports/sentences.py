"""A finding in words, the same in every format."""

from librarian.domain.memory import Memory
from librarian.domain.pairs import Tier
from librarian.phrases import day, place
from librarian.services.check.report import Finding
from librarian.text.strings import one_line

LINES_SHOWN = 12
TEXT_CHARS = 2000
NAME_CHARS = 4000
_REASONS_SHOWN = 3


def title(finding: Finding) -> str:
    words = finding.kind.replace("_", " ")
    return f"maybe {words}" if finding.tier is Tier.MAYBE else words


def level(finding: Finding) -> str:
    return "warning" if finding.tier is Tier.MAYBE or finding.kind == "notice" else "error"


def reason(finding: Finding) -> str:
    reasons = [each.detail for each in finding.evidence if each.weight > 0][:_REASONS_SHOWN]
    return one_line("; ".join(reasons) or "the two are much alike", TEXT_CHARS)


def about(finding: Finding, memory: Memory) -> str:
    """Where one of its lines stands, when it was said, and whether to keep it."""
    fate = "" if finding.keep is None else "keep " if memory.id == finding.keep else "drop "
    said = f" ({day(memory.created_at)})" if memory.created_at else ""
    return fate + one_line(place(memory.source, memory.line), NAME_CHARS) + said


def remedy(finding: Finding) -> str | None:
    if finding.addition:
        return one_line(f"add to {finding.addition.path}: {finding.addition.text}", TEXT_CHARS)
    return None if finding.fix is None else f"fix: {one_line(finding.fix, TEXT_CHARS)}"


def message(finding: Finding) -> str:
    """The reason, each line and the fix, a row each."""
    rows = [f"{about(finding, m)}: {one_line(m.text, TEXT_CHARS)}" for m in finding.memories[-LINES_SHOWN:]]
    return "\n".join(filter(None, [reason(finding), *rows, remedy(finding)]))
