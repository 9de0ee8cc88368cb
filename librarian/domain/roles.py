"""What a line of a file is for. That decides what may be proposed about it."""

import re
from dataclasses import dataclass
from enum import StrEnum

LABEL = re.compile(r"\*\*([^*:`]{1,40}+)(?::\*\*|\*\*:)")


class Role(StrEnum):
    INSTRUCTIONS = "instructions"  # true now, and loaded at every start
    INDEX = "index"  # repeats its topics on purpose
    TOPIC = "topic"  # true now, and loaded on demand
    STATUS = "status"  # goes stale by being finished
    LOG = "log"  # history, which no later event makes false


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """A heading or a bold title that has labelled parts, or a date. Its lines are one note."""

    title: str
    line: int  # of the title; it tells two entries of one file apart
    is_dated: bool = False  # it records a day or a session, so even its status lines are of that time


def label_of(text: str) -> str | None:
    """The "Learning" of "**Learning:** …"."""
    found = LABEL.match(text)
    return found[1].strip() if found else None
