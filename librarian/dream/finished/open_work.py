"""Which notes say that work is still open, and which lines would go with each."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import PurePath

from librarian.domain.files import Role
from librarian.domain.memory import Memory, MemoryType
from librarian.dream.finished import wording

MOST_LINES = 30  # that one proof may archive
_MOST_WORDS, _MOST_SENTENCES = 60, 2  # a longer note says more than that its work is open
_EVERY_TIME = re.compile(r"check[ _-]?list|^\W*(?:when|before|after|for)\b|\b(?:each|every)\b", re.IGNORECASE)
_TICKED = re.compile(r"[\s>]*+(?:[-*+•]|\d+[.)])\s++\[[xX]\]")
_LABELLED = re.compile(r"\*\*[^*:`]{1,24}(?::\*\*|\*\*:)")


@dataclass(frozen=True, eq=False)
class OpenWork:
    """A to-do, or a title that names one piece of work, with all that stands under it."""

    text: str
    lines: tuple[Memory, ...]
    above: tuple[str, ...] = ()  # its titles, the outermost first, and any bold line that its list follows
    section: str = ""  # names the list or section that it is one decision with
    is_title: bool = False
    waits: bool = False  # it gives a state, such as "ready to merge", and may not say what the work is

    @property
    def name(self) -> str:
        """Tells it from all other open work."""
        return f"{self.lines[0].id} {len(self.above)}"

    @cached_property
    def gist(self) -> frozenset[str]:
        return wording.terms_of(self.text) if self.is_title else wording.gist_of(self.text)

    @cached_property
    def said(self) -> datetime | None:
        """By when its first line had been written."""
        return self.lines[0].created_at or self.lines[0].recorded_at


@dataclass
class _Node:
    """A heading, a lead-in or a line. A lead-in that is a memory is both a title and a line."""

    text: str
    memory: Memory | None = None
    children: list["_Node"] = field(default_factory=list)

    def lines(self) -> Iterator[Memory]:
        if self.memory:
            yield self.memory
        for child in self.children:
            yield from child.lines()


def ticked_among(memories: Iterable[Memory], lines: Sequence[str]) -> set[str]:
    """Of one file's memories. A box is no part of a memory's text, so only the file's `lines` show it."""
    return {m.id for m in memories if m.line and m.line <= len(lines) and _TICKED.match(lines[m.line - 1])}


def open_work(memories: Iterable[Memory], ticked: Collection[str]) -> list[OpenWork]:
    """Of one scope. `ticked` are the tasks whose boxes are ticked. A title comes before its lines."""
    found: list[OpenWork] = []
    files = defaultdict(list)
    for memory in memories:
        if memory.tracking:
            files[memory.source].append(memory)
        elif _may_be_open(memory):
            above = tuple(memory.heading.split(" > ")) if memory.heading else ()
            found += _walk(_Node(memory.text, memory), above, _is_open_under(above), memory.id, ticked)
    for source in sorted(files, key=str):
        for node in _outline(sorted(files[source], key=lambda memory: memory.line or 0)):
            found += _walk(node, (), False, f"{source}", ticked)
    return found


def _may_be_open(memory: Memory) -> bool:
    """A quick test, since it is put to every memory of the store."""
    text = memory.text
    if memory.type is MemoryType.TASK or memory.heading or wording.OPEN_LEAD.match(text):
        return True
    return "#" in text or "branch" in text or "merge" in text or "release" in text


def _outline(lines: Sequence[Memory]) -> list[_Node]:
    """The file's tree, from its lines' headings. Those leave out a dated title, which their entry has."""
    top = _Node("")
    path: list[tuple[object, _Node]] = []
    for memory in lines:
        entry = memory.tracking.entry if memory.tracking else None
        dated = entry.line if entry and entry.is_dated else None
        titles = memory.heading.split(" > ") if memory.heading else []
        for depth, title in enumerate(titles):
            if depth < len(path) and path[depth][0] == (title, dated):
                continue
            del path[depth:]
            siblings = (path[-1][1] if path else top).children
            if not (siblings and _leads_in(siblings[-1], title)):
                siblings.append(_Node(title))
            path.append(((title, dated), siblings[-1]))
        del path[len(titles) :]
        (path[-1][1] if path else top).children.append(_Node(memory.text, memory))
    return top.children


def _leads_in(node: _Node, title: str) -> bool:
    return bool(
        node.memory and not node.children and node.text.replace("**", "").lstrip(": ").startswith(title)
    )


def _is_open_under(titles: Sequence[str], otherwise: bool = False) -> bool:
    """The innermost title that says either way decides."""
    for title in reversed(titles):
        if wording.DONE_TITLE.search(title):
            return False
        if wording.OPEN_TITLE.search(title) and len(title.split()) <= 12:
            return True
    return otherwise


def _walk(
    node: _Node, above: tuple[str, ...], is_open: bool, section: str, ticked: Collection[str]
) -> Iterator[OpenWork]:
    memory, lines = node.memory, tuple(node.lines())
    is_title = bool(node.children) and (memory is None or node.text.rstrip("*_ ").endswith(":"))
    inside = _is_open_under([node.text], is_open) if is_title else is_open
    if memory and (memory.id in ticked or "done" in memory.tags):
        return
    within = f"{len(above)} {lines[0].id}"
    if len(lines) <= MOST_LINES and not any(line.pinned for line in lines):
        waits = bool(wording.WAITS.search(node.text))
        if is_title and inside and _may_be_archived(lines):
            yield OpenWork(node.text, lines, above, within, is_title=True, waits=waits)
        elif memory and not is_title and _is_an_item(memory, above, is_open, waits):
            yield OpenWork(node.text, lines, above, section, waits=waits)
    subject: tuple[str, ...] = ()
    for child in node.children:
        yield from _walk(child, (*above, node.text, *subject), inside, within, ticked)
        if child.text.startswith("**"):
            subject = () if child.children else (child.text,)


def _may_be_archived(lines: Sequence[Memory]) -> bool:
    """A whole section of an instruction file goes only if it is known to be a status."""
    return not any(line.tracking and line.tracking.role is Role.INSTRUCTIONS for line in lines)


def _is_an_item(memory: Memory, above: Sequence[str], is_open: bool, waits: bool) -> bool:
    text, tracking = memory.text, memory.tracking
    is_long = len(text.split()) > _MOST_WORDS or wording.sentences_in(text) > _MOST_SENTENCES
    if is_long or wording.STANDING.match(text):
        return False
    if waits or wording.OPEN_LEAD.match(text):
        return True
    is_a_part = tracking and tracking.entry and _LABELLED.match(text) and not wording.URGENCY.match(text)
    if is_a_part or wording.SAYS_DONE.search(text):
        return False
    # A skill's "Next steps" are gone through every time, and so is a check list.
    if tracking and tracking.role is Role.INSTRUCTIONS:
        return False
    titles = (PurePath(memory.source or "").name, *above)
    return is_open or (memory.type is MemoryType.TASK and not any(map(_EVERY_TIME.search, titles)))
