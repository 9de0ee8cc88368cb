"""A memory and a file's diff, put into words and pieces for a screen to lay out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from librarian.domain.files import FileDiff
from librarian.domain.memory import Memory
from librarian.domain.proposal import Action, Proposal
from librarian.phrases import day, describe_expiry, describe_state, describe_use, minute, place, short_path
from librarian.text.diff import against

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_MOST_DIFF_LINES = 2_000
_LONGEST_NAME = 26  # what the title of a card holds, with two cards in 80 columns


@dataclass(frozen=True)
class Words:
    text: str
    changed: bool


@dataclass(frozen=True, kw_only=True)
class Card:
    memory: Memory
    name: str  # `file:line`, or the id of a memory that is in no file
    words: list[Words]  # the text, with what the memory that it is set against does not say
    said: str
    use: str
    strength: float | None  # None for a line of a file, which never fades
    source: str
    standing: str


@dataclass(frozen=True)
class FileLine:
    number: int
    sign: str  # "-", "+" or a space
    text: str


@dataclass(frozen=True, kw_only=True)
class FileEdit:
    path: str
    short_path: str
    deleted: bool
    lines: list[FileLine]
    more: int


def as_shown(proposal: Proposal) -> Sequence[Memory]:
    """A pair reads from earlier to later. A chain puts its survivor on top, where it is always in sight."""
    if len(proposal.memories) <= 2 or proposal.action is Action.ARCHIVE:
        return proposal.memories
    latest_first = proposal.memories[::-1]
    return sorted(latest_first, key=lambda memory: memory.id != proposal.keep)


def fewest_members(proposal: Proposal) -> int:
    """With fewer left in it, accepting would do nothing."""
    return 1 if proposal.action is Action.ARCHIVE else 2


def card(memory: Memory, other: Memory | None = None) -> Card:
    other = other or memory
    return Card(
        memory=memory,
        name=name_of(memory),
        words=[Words(*piece) for piece in against(memory.text, other.text) if piece.text],
        said=_said(memory, other),
        use=use_of(memory),
        strength=None if memory.tracking else memory.strength,
        source=place(memory.source and short_path(memory.source), memory.line),
        standing=describe_state(memory),
    )


def name_of(memory: Memory) -> str:
    if not (memory.tracking and memory.source):
        return memory.id
    name = place(short_path(memory.source), memory.line)
    return name if len(name) <= _LONGEST_NAME else PurePath(name).name


def use_of(memory: Memory) -> str:
    """An agent loads a file without telling the librarian, so no line of one is "never used"."""
    expiry, ends = describe_expiry(memory), memory.expires_at
    if ends and day(ends) != ends.date().isoformat():
        expiry += " UTC"  # every other date is the reader's own
    use = describe_use(memory) if memory.use_count or not memory.tracking else ""
    return " · ".join(filter(None, (expiry, use)))


def _said(memory: Memory, other: Memory) -> str:
    """The day, and the time too if only that tells the two apart."""
    when = memory.created_at
    close = other.created_at != when and day(other.created_at) == day(when)
    return minute(when) if when and close else day(when)


def file_edits(diffs: Iterable[FileDiff], most: int | None = _MOST_DIFF_LINES) -> list[FileEdit]:
    return [_file_edit(diff, most) for diff in diffs]


def _file_edit(diff: FileDiff, most: int | None) -> FileEdit:
    lines = list(_numbered(diff))
    shown = lines[:most]
    more = len(lines) - len(shown)
    return FileEdit(
        path=diff.path, short_path=short_path(diff.path), deleted=diff.deleted, lines=shown, more=more
    )


def _numbered(diff: FileDiff) -> Iterator[FileLine]:
    old = new = 0
    for line in diff.lines:
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            continue
        sign = line[0]
        yield FileLine(new if sign == "+" else old, sign, line[1:])
        old, new = old + (sign != "+"), new + (sign != "-")
