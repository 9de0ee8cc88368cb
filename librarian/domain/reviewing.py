"""How a proposal reads to a reviewer, the same on the screen and in the web view."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from librarian.domain.errors import NeedsEdit
from librarian.domain.files import FileDiff
from librarian.domain.loading import When
from librarian.domain.memory import GLOBAL, Memory, State
from librarian.domain.phrases import day, describe_state, minute
from librarian.domain.proposal import OPINION, Action, Proposal
from librarian.domain.text import one_line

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

STAYING = ("keep", "either", "this project", "left out")  # their own words are marked as added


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


def fate_of(memory: Memory, proposal: Proposal, keep: str | None, drop: Collection[str]) -> str:
    """What accepting would make of a member, after the operator's adjustments."""
    keep = keep or proposal.keep
    if memory.id in drop:
        return "left out"
    if proposal.action in (Action.ARCHIVE, Action.ADD):
        return proposal.action.value
    if proposal.action is Action.NOTICE:
        if len({member.scope for member in proposal.memories}) == 1:
            return "stays"
        wider = "everywhere" if memory.scope == GLOBAL else "inherited"
        return "this project" if memory.id == proposal.memories[0].id else wider
    return "either" if keep is None else "keep" if memory.id == keep else "retire"


def set_against(memory: Memory, other: Memory, proposal: Proposal) -> Memory:
    """The member whose words it is compared with. The lines of a section are no versions of each other."""
    return memory if proposal.action is Action.ARCHIVE else other


def fewest_members(proposal: Proposal) -> int:
    """With fewer left in it, accepting would do nothing."""
    return 1 if proposal.action is Action.ARCHIVE else 2


def basis_of(proposal: Proposal) -> str:
    """Whose word it rests on, or how sure the judge is."""
    if proposal.filed_by:
        return f"filed by {one_line(proposal.filed_by, 64)}"
    if proposal.kind == OPINION:
        return "a model's opinion"
    if proposal.action is Action.ARCHIVE:
        return proposal.kind or "faded"
    return f"{proposal.score:.0%} sure"


def said(memory: Memory, *others: Memory) -> str:
    """The day, and the time too if another was said on the same day."""
    when = memory.created_at
    close = any(other.id != memory.id and day(other.created_at) == day(when) for other in others)
    return minute(when) if when and close else day(when)


def file_order(memory: Memory) -> tuple[str, int]:
    """Each file from its top, after the memories that are in none."""
    return (memory.source or "", memory.line or 0) if memory.tracking else ("", 0)


def short_path(path: str) -> str:
    """With its folder, which tells one CLAUDE.md from another."""
    return str(PurePath(*PurePath(path).parts[-2:]))


def why_edit(proposal: Proposal, need: NeedsEdit) -> str:
    """The refusal, as it reads before anything has been tried."""
    message = need.message.removesuffix(" Nothing was changed.")
    for path in {memory.source for memory in proposal.memories if memory.source}:
        message = message.replace(path, short_path(path))
    return one_line(message, 400)


def why_outdated(proposal: Proposal) -> str:
    if proposal.flaw and proposal.replaced_by:
        return f"{proposal.replaced_by} was rejected, and that holds for the same words in this line."
    if proposal.flaw and proposal.filed_by:
        return "The memory has changed since this was filed."
    if proposal.flaw:
        return "The line has changed, or the repository no longer shows this. The next dream looks again."
    if proposal.replaced_by:
        return f"{proposal.replaced_by} now covers these memories."
    gone = [memory for memory in proposal.memories if memory.state is not State.ACTIVE]
    memory = max(gone or proposal.memories, key=lambda memory: memory.revision)
    how = describe_state(memory) if gone else "edited"
    return f"{memory.id} was {how}, so this cannot be accepted. The next dream looks again."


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
