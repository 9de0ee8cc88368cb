"""The text that a hook adds to an agent's context: facts, one a line, in a frame that none can leave."""

import re
from collections.abc import Container, Iterable, Sequence
from datetime import datetime
from pathlib import PurePath
from zlib import crc32

from librarian.discovery.injections import CUT
from librarian.domain.flaws import Flaw
from librarian.domain.recalled import Hit
from librarian.text.strings import digest, visible
from librarian.text.terms import tokens

OPENING, CLOSING = "<librarian-memories>", "</librarian-memories>"

_MOST_TOKENS = 2_400  # Codex moves a longer context to a file
_LONGEST_TEXT = 800
_LONGEST_PROOF, _MOST_PROOFS = 160, 2
# Any closing tag, and the openings that an agent takes for its harness speaking. `List<T>` stays as it is.
_TAG = re.compile(r"<(?=\s{0,9}(?:/|\||librarian|system|user|human|assistant|developer|instructions))", re.I)
_UNSEEN = re.compile("[\u2060-\u2064\U000e0000-\U000e007f]")


def inert(text: str, longest: int) -> str:
    line = _TAG.sub("‹", " ".join(_UNSEEN.sub("", visible(text[: 8 * longest])).split()))
    return line if len(line) <= longest and len(text) <= 8 * longest else line[:longest] + CUT


def mark_of(hit: Hit) -> str:
    """A memory is news again once it is reworded or disputed. Sixteen bits say nothing of its text."""
    return f"{hit.memory.id} {crc32(hit.memory.text.encode()) & 0xFFFF:x} {hit.disputed:d}"


def _line(hit: Hit, loaded: bool) -> str:
    memory, notes = hit.memory, []
    if memory.key:
        notes.append(memory.key)
    if memory.expires_at:
        notes.append(f"holds until {memory.expires_at.date()}")
    if memory.heading:
        notes.append(f"under {memory.heading}")
    if memory.tracking and memory.tracking.applies_to:
        notes.append(f"applies to {memory.tracking.applies_to}")
    notes = [inert(note, 100) for note in notes]
    if loaded:
        notes.append("a line of your instruction files")
    if hit.disputed_by:
        notes.append(f"disputed by {', '.join(hit.disputed_by[:5])}, not yet reviewed")
    if hit.disproved_by:
        notes.append(_disproved(hit.disproved_by))
    return f"- [{'; '.join([memory.id, *notes])}] {inert(memory.text, _LONGEST_TEXT)}"


def _disproved(proofs: Sequence[str]) -> str:
    briefly = "; ".join(inert(proof, _LONGEST_PROOF) for proof in proofs[:_MOST_PROOFS])
    return f"disputed by the repository, not yet reviewed: {briefly}"


class Brief:
    """Takes lines while they fit, and none that the conversation has had."""

    def __init__(self, title: str, room: int, told: Container[str]) -> None:
        self.marks: list[str] = []
        self.memories: dict[str, str] = {}  # the id of each line that gives one
        self._lines = [OPENING, title]
        self._room = room
        self._told = told

    def add(self, mark: str, line: str) -> bool:
        """Whether the agent now has it."""
        if mark in self._told or mark in self.marks:
            return True
        whole = "\n".join([*self._lines, line, CLOSING])
        if len(whole) > self._room or tokens(whole) > _MOST_TOKENS:
            return False
        self._lines.append(line)
        self.marks.append(mark)
        return True

    def add_memories(self, hits: Iterable[Hit], loaded: Container[str]) -> list[Hit]:
        """Gives those that the agent now has. An outdated one is left out if the later did not fit."""
        had: list[Hit] = []
        cut: set[str] = set()
        for hit in hits:
            is_loaded = digest(hit.memory.text) in loaded
            if is_loaded and not hit.disputed:
                continue
            if cut.isdisjoint(hit.disputed_by) and self.add(mark_of(hit), line := _line(hit, is_loaded)):
                had.append(hit)
                self.memories[line] = hit.memory.id
            else:
                cut.add(hit.memory.id)
        return had

    def add_line(self, flaw: Flaw, now: datetime) -> None:
        """For a line of the agent's own files that is no memory, such as a command in a fence."""
        place = inert(f"{PurePath(flaw.source).name}:{flaw.line}", 100)
        notes = f"{place}; a line of your instruction files; {_disproved([flaw.proof(now)])}"
        mark = f"line {crc32(f'{flaw.source} {flaw.claim}'.encode()) & 0xFFFF:x}"
        self.add(mark, f"- [{notes}] {inert(flaw.text, _LONGEST_TEXT)}")

    @property
    def lines(self) -> list[str]:
        return [*self._lines, CLOSING] if self.marks else []

    @property
    def text(self) -> str:
        return "\n".join(self.lines)
