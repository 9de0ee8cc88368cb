"""What a line of a file is for. That decides what may be proposed about it."""

from dataclasses import dataclass
from enum import StrEnum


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
