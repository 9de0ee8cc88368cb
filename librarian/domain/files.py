"""Tracked files, and the edits that keep them in step with the store."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from librarian.domain.loads import Loading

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


def shared_ends(old: Sequence[object], new: Sequence[object]) -> tuple[int, int]:
    """How many items the two have in common at the start and, of the rest, at the end."""

    def run(first: Sequence[object], second: Sequence[object]) -> int:
        unlike = (place for place, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
        return next(unlike, min(len(first), len(second)))

    lead = run(old, new)
    return lead, run(old[lead:][::-1], new[lead:][::-1])


def _lines(data: bytes) -> list[bytes]:
    """A byte-order mark stands apart, since it stays when the first line goes."""
    mark = next((mark for mark in (BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE) if data.startswith(mark)), b"")
    if mark == BOM_UTF16_LE:
        return [mark, *re.split(rb"(?<=\n\0)", data[len(mark) :])]
    return [mark, *data[len(mark) :].splitlines(keepends=True)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Tracking:
    """Marks a memory as a line of a person's file."""

    readers: tuple[str, ...] = ()  # the agents that load the file, and "team" if it is not personal
    loading: Loading = field(default_factory=Loading)  # when each of them does
    applies_to: str | None = None  # the folder or the globs that the file is limited to
    unattended: bool = False  # a dream may remove the line as an exact copy
    stands_alone: bool = True  # it is no step, task or parent of other lines
    role: Role = Role.INSTRUCTIONS
    entry: Entry | None = None
    is_detail: bool = False  # an entry's bookkeeping, such as "**Owner:** Neo": it is never judged
    is_undated: bool = False  # all that is known is that it was said before it was recorded


@dataclass(frozen=True, slots=True, kw_only=True)
class Patch:
    """One file's edit: `replacement` takes the place of before[start:end]."""

    memory: str | None  # on whose behalf; None for the edit of one line, which any memories follow
    path: str
    before: bytes | None  # None: there was no file
    start: int
    end: int
    replacement: bytes | None  # None: the file is deleted
    mode: int

    @classmethod
    def between(
        cls, memory: str | None, path: str, before: bytes | None, after: bytes | None, mode: int
    ) -> "Patch":
        """The patch covers whole lines."""
        old, new = _lines(before or b""), _lines(after or b"")
        lead, tail = shared_ends(old, new)
        return cls(
            memory=memory,
            path=path,
            before=before,
            start=sum(map(len, old[:lead])),
            end=sum(map(len, old[: len(old) - tail])),
            replacement=None if after is None else b"".join(new[lead : len(new) - tail]),
            mode=mode,
        )

    @property
    def after(self) -> bytes | None:
        old = self.before or b""
        return None if self.replacement is None else old[: self.start] + self.replacement + old[self.end :]


@dataclass(frozen=True, slots=True, kw_only=True)
class FileDiff:
    path: str
    lines: tuple[str, ...]  # a unified diff's hunks, without line endings
    deleted: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackedFile:
    path: str
    scope: str
    memories: int  # active ones
    problem: str | None = None  # why it cannot be read just now


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """A tracked file or folder."""

    path: str
    auto: bool
    files: tuple[TrackedFile, ...]


@dataclass(frozen=True, kw_only=True)
class FileCost:
    path: str
    tokens: int
    tokens_cut: int  # past the agent's limit, and so not among `tokens`


@dataclass(frozen=True, kw_only=True)
class StartCost:
    agent: str
    title: str
    scope: str | None  # None: what it loads wherever it starts. A project's figure includes that.
    tokens: int
    tokens_cut: int
    tokens_of_descriptions: int  # of its skills, commands and subagents; they are among `tokens`
    files: tuple[FileCost, ...]  # the largest first
