"""One agent file, read: its memories, where each stands, and what its top says about them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from librarian.agent_files.kinds import INDEX, INSTRUCTIONS, is_index
from librarian.agent_files.parse import roles
from librarian.agent_files.parse.text import Text
from librarian.agent_files.table import MOVED
from librarian.domain.errors import BadInput
from librarian.domain.fields import check_tags, check_type
from librarian.domain.files import Entry, Role
from librarian.domain.memory import MemoryType, Record
from librarian.formats.dates import parse_time
from librarian.formats.markdown import records
from librarian.formats.markdown.front_matter import front_matter
from librarian.formats.markdown.statements import (
    Block,
    Parsed,
    Statement,
    Verbatim,
    is_label,
    parse,
    parse_statements,
)
from librarian.formats.rows import field_key
from librarian.limits import MAX_MEMORY_BYTES, MAX_NESTING

_REMEMBERED_BLOCKS = 4_096
_ANY_STANDING = roles.Standing(Role.INSTRUCTIONS, None, False)  # where only the words are wanted
_WORDS_BEFORE_LINK = 3  # "See", or a label; after more, the line says something itself
_NUMBERED = re.compile(r"[\s>]*+\d+[.)]\s")
_CONFLICT_MARK = re.compile(r"<{7,} |>{7,} ")
_MARKDOWN = re.compile(r"##+ |[-*] ")
_TOPIC_TYPES = ("user", "feedback", "project", "reference")
_TOPIC_STATEMENTS = 3  # a topic file that says more than this is a list of facts, whatever its top says
_TITLE = re.compile(r"#|\*\*[^*]++(?:(?<=:)\*\*|\*\*:)\s*+$")  # a heading, or a bold line that does for one
_RATIONALE = re.compile(r"[\s*_#-]*+(?:why|how to apply)[*_]*+\s*+(?::|$)", re.IGNORECASE)
_INDEX_LINK = re.compile(r"\[[^\[\]]*+\]\(<?(?!\w++://)([^)>#]+?\.md)>?(?:#[^)]*+)?\)", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    """A memory as a file has it."""

    text: str
    heading: str | None
    line: int
    end_line: int
    has_children: bool = False
    is_task: bool = False
    role: Role = Role.INSTRUCTIONS
    entry: Entry | None = None
    is_detail: bool = False  # only in a document that keeps them


@dataclass(frozen=True, slots=True)
class IndexEntry:
    targets: tuple[str, ...]  # relative to the index
    line: int
    end_line: int
    has_children: bool


class Document:
    """Raises `BadInput` for bytes that are not a text file, or are past the limits.

    An entry's details, such as "**Owner:** Neo", are no memories. `keeps_details` is for a file whose
    details a store holds as memories already, and for looking at every statement.
    """

    def __init__(
        self, path: Path, data: bytes, folder: str | None = None, *, keeps_details: bool = False
    ) -> None:
        if len(data) > records.MAX_MARKDOWN_CHARS:
            megabytes = records.MAX_MARKDOWN_CHARS // 1024**2
            raise BadInput(f"it is larger than {megabytes} MB, the limit for Markdown")
        self.path, self.data, self.text = path, data, Text.of(data)
        if len(self.text.lines) > records.MAX_MARKDOWN_LINES:
            raise BadInput(f"it has over {records.MAX_MARKDOWN_LINES:,} lines, the limit for Markdown")
        settings = front_matter(self.text.bare_lines)
        self.settings = {field_key(name): value for name, value in settings.items()}
        self._keeps_details = keeps_details
        self.applies_to = " ".join(filter(None, (folder, self._globs()))) or None

    def _globs(self) -> str:
        if self.settings.get("alwaysapply", "").lower() == "true":
            return ""
        written = ", ".join(self.settings.get(name, "") for name in ("paths", "globs", "applyto"))
        globs = sorted(set(re.findall(r"(?:\{[^{}]*+\}|[^\s,\"'\[\]{])++", written)))
        return "" if {"**", "**/*"} & set(globs) else ", ".join(globs)[:200]

    @cached_property
    def _parsed(self) -> Parsed:
        return parse("".join(self.text.lines))

    @cached_property
    def _statements(self) -> list[Statement]:
        return self._parsed.statements()

    @cached_property
    def topic(self) -> Line | None:
        """The one fact of a topic file. Its "Why" and "How to apply" belong to it, and are not judged."""
        typed, named = self.settings.get("type", "").lower() in _TOPIC_TYPES, "description" in self.settings
        signs = (typed, named, self.path.parent.name == "memory")
        if signs.count(True) < 2 or self.path.name == INDEX:
            return None
        if self.path.name.endswith(MOVED):  # its lines stay the memories that they were
            return None
        end = next((n for n, line in enumerate(self.text.lines) if _RATIONALE.match(line)), None)
        after = self.text.lines[end:] if end is not None else ()
        if any(_TITLE.match(line) and not _RATIONALE.match(line) for line in after):  # other subjects follow
            return None
        main = self._statements if end is None else parse_statements("".join(self.text.lines[:end]))
        text = " ".join(statement.text for statement in main)
        if not 0 < len(main) <= _TOPIC_STATEMENTS or len(text.encode()) > MAX_MEMORY_BYTES:
            return None
        return Line(text=text, heading=None, line=main[0].line, end_line=main[-1].end_line, role=self.role)

    @cached_property
    def role(self) -> Role:
        """The file's own. A section of it may have another."""
        mostly_links = 2 * len(self.index) >= len(self._statements) if self.index else False
        role = roles.role_of_file(self.path, is_index=mostly_links)
        is_note = self.settings.get("type", "").lower() in _TOPIC_TYPES and "description" in self.settings
        return Role.TOPIC if is_note and role is not Role.STATUS else role

    @cached_property
    def lines(self) -> list[Line]:
        if self.topic:
            return [self.topic]
        entries = {entry.line for entry in self.index}
        standings = roles.standings(self.path, self.role, self._statements, self.text.lines)
        return [
            _line(statement, self._context(statement.headings), standing)
            for statement, standing in zip(self._statements, standings, strict=True)
            if statement.line not in entries
            and _is_memory(statement)
            and (self._keeps_details or not standing.is_detail)
        ]

    @cached_property
    def _lines_by_block(self) -> list[tuple[int, Sequence[Line]]]:
        """Each block's lines, after the number that must be added to their places.

        An edit leaves all blocks but one as they were, so hundreds of edits to a long file stay quick.
        """
        in_index, found = is_index(self.path), list[tuple[int, Sequence[Line]]]()
        for block, offset, headings, _ in self._parsed.blocks:
            lines = _lines_of(block, self._context(headings), in_index)
            if lines is None or self.topic:
                return [(0, self.lines)]
            found.append((offset, lines))
        return found

    @cached_property
    def texts(self) -> list[str]:
        """Of `lines`, and quicker to get."""
        return [line.text for _, lines in self._lines_by_block for line in lines]

    @cached_property
    def headings(self) -> list[str | None]:
        """Of `lines`, and quicker to get."""
        return [line.heading for _, lines in self._lines_by_block for line in lines]

    def line_at(self, place: int) -> Line:
        """One of `lines`, and quicker to get. It may lack its role and entry."""
        for offset, lines in self._lines_by_block:
            if place < len(lines):
                line = lines[place]
                return replace(line, line=line.line + offset, end_line=line.end_line + offset)
            place -= len(lines)
        raise IndexError(place)

    @cached_property
    def index(self) -> list[IndexEntry]:
        """The lines of a memory index, which point to memories and are none themselves.

        Any other file has such a line where a part was moved out of it.
        """
        in_index = is_index(self.path)
        return [
            IndexEntry(targets, statement.line, statement.end_line, statement.has_children)
            for statement in self._statements
            if (targets := _targets(statement, in_index))
        ]

    def stands_alone(self, line: Line) -> bool:
        """Whether its words are all there is to it: no step's place, task's box or rule's trigger."""
        step = _NUMBERED.match(self.text.lines[line.line - 1])
        return not (line.has_children or line.is_task or step or self.topic or self.path.suffix == ".mdc")

    def conflict_marker(self) -> int | None:
        """The line at which an unresolved merge begins. One that lies in a single fence may be an example."""
        marks = [(n, line[0]) for n, line in enumerate(self.text.lines, 1) if _CONFLICT_MARK.match(line)]
        fences = [each for each in self._parsed.verbatim if each.is_fence] if marks else []
        starts = [fence.line for fence in fences]

        def fence_around(number: int) -> Verbatim | None:
            at = bisect_left(starts, number) - 1
            return fences[at] if at >= 0 and number < fences[at].end_line + fences[at].is_unclosed else None

        for (number, mark), (following, next_mark) in pairwise([*marks, (0, "")]):
            fence = fence_around(number)
            is_a_pair = (mark, next_mark) == ("<", ">")
            if fence is None or (is_a_pair and (fence.is_unclosed or fence_around(following) != fence)):
                return number
        return None

    @property
    def unclosed(self) -> Verbatim | None:
        """The first code fence, comment or the like that was left open."""
        return next((each for each in self._parsed.verbatim if each.is_unclosed), None)

    def problems(self) -> Iterator[tuple[int, str]]:
        """The lines that were passed over, and why."""
        yield from ((s.line, problem) for s in self._statements if (problem := _problem(s)))
        block = self.unclosed
        runs_to_the_end = block and block.end_line >= len(self.text.lines)
        if block and runs_to_the_end and any(map(_MARKDOWN.match, self.text.lines[block.line :])):
            yield block.line, f"{never_closed(block)}, so nothing below it is read"

    @cached_property
    def _title(self) -> str | None:
        """A heading over all of an agent's main file names the file, and qualifies nothing."""
        tops = {block.headings[0] for block in self._parsed.blocks if block.headings}
        main = self.path.name.lower() in INSTRUCTIONS or self.path.name == INDEX
        titles = [line for line in self.text.lines if line.startswith("# ") and line[2:].strip() in tops]
        return tops.pop() if main and len(tops) == len(titles) == 1 else None

    def _context(self, headings: tuple[str, ...]) -> tuple[str, ...]:
        """What qualifies the lines under these headings."""
        own = (each for each in headings[self._title is not None :] if not records.DATED_NAME.match(each))
        return (self.applies_to, *own) if self.applies_to else tuple(own)

    @property
    def stated_time(self) -> datetime | None:
        """When its front matter says that it was written."""
        for stated in filter(None, map(self.settings.get, records.DATE_KEYS)):
            with suppress(BadInput):
                return parse_time(stated, "the file's date")
        return None

    @property
    def named_time(self) -> datetime | None:
        """The day in its name, as a daily log has."""
        with suppress(BadInput):
            if dated := records.DATED_NAME.search(self.path.name):
                return parse_time(dated[0], "the file's date")
        return None

    def record(self, line: Line) -> Record:
        """A line as a new memory, without its scope or time."""
        shared = records.shared_fields(self.settings)
        record = Record(text=line.text, heading=line.heading, line=line.line, end_line=line.end_line)
        with suppress(BadInput):
            record = replace(record, tags=check_tags(cast(list[str], shared["tags"])))
        type = MemoryType.TASK if line.is_task else check_type(str(shared["type"] or MemoryType.FACT))
        return replace(record, type=type, pinned=bool(shared.get("pinned")))


@lru_cache(_REMEMBERED_BLOCKS)
def _lines_of(block: Block, context: tuple[str, ...], in_index: bool) -> tuple[Line, ...] | None:
    """Its memories, without their roles. None if the rest of the file has a say in which they are."""
    if any(roles.details_in(each.text) or _targets(each, in_index) for each in block.statements):
        return None
    return tuple(_line(each, context) for each in block.statements if _is_memory(each))


def _line(statement: Statement, context: tuple[str, ...], standing: roles.Standing = _ANY_STANDING) -> Line:
    return Line(
        text=statement.text.strip(),
        heading=" > ".join(context + statement.lead_ins) or None,
        line=statement.line,
        end_line=statement.end_line,
        has_children=statement.has_children,
        is_task=statement.done is not None,
        role=standing.role,
        entry=standing.entry,
        is_detail=standing.is_detail,
    )


def _is_memory(statement: Statement) -> bool:
    return not (is_label(statement.text) or _problem(statement))


def _targets(statement: Statement, in_index: bool) -> tuple[str, ...]:
    """The files that it points to, if that is all it does."""
    links = list(_INDEX_LINK.finditer(statement.text)) if in_index or f"{MOVED})" in statement.text else []
    if not links or len(statement.text[: links[0].start()].split()) > _WORDS_BEFORE_LINK:
        return ()
    return tuple(dict.fromkeys(unquote(link[1]) for link in links))


def _problem(statement: Statement) -> str | None:
    if statement.too_deep:
        return f"it is nested more than {MAX_NESTING} levels deep"
    if len(statement.text.encode()) > MAX_MEMORY_BYTES:
        return f"it is longer than {MAX_MEMORY_BYTES // 1024} KB, the limit for a memory"
    return None


def never_closed(block: Verbatim) -> str:
    return f"{'a code fence' if block.is_fence else 'an HTML comment or element'} is never closed"
