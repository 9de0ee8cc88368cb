"""Facts about a proposal and its files that the review, the night and the command line share."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from librarian.domain.files import FileDiff
from librarian.domain.loads import When
from librarian.domain.memory import Memory
from librarian.domain.proposal import Action, Proposal
from librarian.text.strings import one_line

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_READERS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "openclaw": "OpenClaw",
    "team": "the rest of the team",
}
_LATER = {
    When.GLOB: "loads only for some files",
    When.CALL: "loads only when it is called for",
    When.DEMAND: "loads only on demand",
    When.NEVER: "is never loaded",
}


class DiffLine(NamedTuple):
    number: int
    sign: str  # "-", "+" or a space
    text: str


def as_shown(proposal: Proposal) -> Sequence[Memory]:
    """A pair reads from earlier to later. A chain puts its survivor on top, where it is always in sight."""
    if len(proposal.memories) <= 2 or proposal.action is Action.ARCHIVE:
        return proposal.memories
    latest_first = proposal.memories[::-1]
    return sorted(latest_first, key=lambda memory: memory.id != proposal.keep)


def fewest_members(proposal: Proposal) -> int:
    """With fewer left in it, accepting would do nothing."""
    return 1 if proposal.action is Action.ARCHIVE else 2


def file_order(memory: Memory) -> tuple[str, int]:
    """Each file from its top, after the memories that are in none."""
    return (memory.source or "", memory.line or 0) if memory.tracking else ("", 0)


def numbered(diff: FileDiff) -> Iterator[DiffLine]:
    old = new = 0
    for line in diff.lines:
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            continue
        sign = line[0]
        yield DiffLine(new if sign == "+" else old, sign, line[1:])
        old, new = old + (sign != "+"), new + (sign != "-")


def unread_successor(leaving: Sequence[Memory], successor: Memory) -> str | None:
    """A warning, if a line leaves its file for a memory that this file's readers do not get."""
    for memory in leaving:
        if memory.tracking is None:
            continue
        name = one_line(PurePath(str(memory.source)).name)
        if successor.tracking is None:
            return f"{successor.id} is in no file, so nothing in {name} takes this line's place."
        if left := sorted(set(memory.tracking.readers) - set(successor.tracking.readers)):
            who = " and ".join(_READERS.get(reader, reader.capitalize()) for reader in left)
            return f"{who[0].upper()}{who[1:]} will not read {successor.id}. Consider editing {name}."
        kept, lost = successor.tracking.loading, memory.tracking.loading
        for load in lost.loads:
            when = When.CALL if kept.task not in (None, lost.task) else kept.when(load.agent, successor.line)
            if when.rank > load.of_line(memory.line).rank or kept.task not in (None, lost.task):
                return f"{successor.id} {_LATER[when]}, unlike this line. Consider editing {name}."
    return None
