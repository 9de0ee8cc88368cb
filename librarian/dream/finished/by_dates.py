"""Proof from the calendar: a note says until when it holds, and that day has gone by."""

import re
from contextlib import suppress
from datetime import date, datetime

from librarian.domain.files import Role
from librarian.domain.memory import Memory
from librarian.dream.order import said_at

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_UNTIL = re.compile(
    r"\b(?:until|till|through)\s+(?:[a-z]{3,6}day,? )?(?:the )?\**(?:(?P<iso>20\d\d-\d\d-\d\d)"
    rf"|(?:(?P<month>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?"
    rf"|(?P<day_first>\d\d?)(?:st|nd|rd|th)? (?P<month_last>{_MONTH}))"
    r"(?:,? (?P<year>20\d\d))?)(?!\w)",
    re.IGNORECASE,
)
# With these it tells of the past, or of what holds afterwards too.
_LASTING = re.compile(
    r"\b(?:was|were|had|used to|after\w*|then|thereafter|since|now|otherwise)\b", re.IGNORECASE
)
_ANOTHER_SENTENCE = re.compile(r"[.;] +\w")
_MOST_WORDS = 40


def last_day(memory: Memory) -> date | None:
    """The day that a short note says it holds until, if that lay ahead when it was said."""
    text = memory.text
    if not ("til" in text or "through" in text) or len(text.split()) > _MOST_WORDS:
        return None
    if memory.pinned or memory.expires_at or (memory.tracking and memory.tracking.role is Role.LOG):
        return None
    found = list(_UNTIL.finditer(text))
    if len(found) != 1 or _LASTING.search(text) or _ANOTHER_SENTENCE.search(_UNTIL.sub("", text)):
        return None
    said = said_at(memory)
    with suppress(ValueError):
        if (until := _date(found[0], said)) and (said is None or until >= said.date()):
            return until
    return None


def _date(found: re.Match[str], said: datetime | None) -> date | None:
    """Without a year, it is the first such day after the saying."""
    if found["iso"]:
        return date.fromisoformat(found["iso"])
    month = _MONTHS.index((found["month"] or found["month_last"])[:3].lower()) + 1
    day = int(found["day"] or found["day_first"])
    if found["year"]:
        return date(int(found["year"]), month, day)
    if said is None:
        return None
    return date(said.year + 1 if (month, day) < (said.month, said.day) else said.year, month, day)
