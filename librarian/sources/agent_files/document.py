"""One agent file, read: its memories, where each stands, and what its top says about them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import cast
from urllib.parse import unquote

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_tags, check_type
from librarian.domain.limits import MAX_MEMORY_BYTES, MAX_NESTING
from librarian.domain.memory import MemoryType, Record
from librarian.domain.roles import Entry, Role, label_of
from librarian.sources import markdown
from librarian.sources.agent_files import roles
from librarian.sources.agent_files.kinds import INDEX, INSTRUCTIONS, is_index
from librarian.sources.agent_files.table import MOVED
from librarian.sources.agent_files.text import Text, bare
from librarian.sources.dates import parse_time
from librarian.sources.front_matter import front_matter
from librarian.sources.rows import field_key
from librarian.sources.statements import Statement, is_label, parse_statements

_BULLET = re.compile(r"[-*+] (?=[^\s\-*+>#]|\*\*)")
_WORDS_BEFORE_LINK = 3  # "See", or a label; after more, the line says something itself
_NUMBERED = re.compile(r"[\s>]*+\d+[.)]\s")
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
        if len(data) > markdown.MAX_MARKDOWN_CHARS:
            raise BadInput(
                f"it is larger than {markdown.MAX_MARKDOWN_CHARS // 1024**2} MB, the limit for Markdown"
            )
        self.path, self.data, self.text = path, data, Text.of(data)
        if len(self.text.lines) > markdown.MAX_MARKDOWN_LINES:
            raise BadInput(f"it has over {markdown.MAX_MARKDOWN_LINES:,} lines, the limit for Markdown")
        settings = front_matter([bare(line) for line in self.text.lines])
        self.settings = {field_key(name): value for name, value in settings.items()}
        self._folder, self._keeps_details = folder, keeps_details
        self.applies_to = " ".join(filter(None, (folder, self._globs()))) or None

    def _globs(self) -> str:
        if self.settings.get("alwaysapply", "").lower() == "true":
            return ""
        written = ", ".join(self.settings.get(name, "") for name in ("paths", "globs", "applyto"))
        globs = sorted(set(re.findall(r"(?:\{[^{}]*+\}|[^\s,\"'\[\]{])++", written)))
        return "" if {"**", "**/*"} & set(globs) else ", ".join(globs)[:200]

    @cached_property
    def _statements(self) -> list[Statement]:
        return parse_statements("".join(self.text.lines))

    @cached_property
    def topic(self) -> Line | None:
        """The one fact of a topic file. Its "Why" and "How to apply" belong to it, and are not judged."""
        typed, named = self.settings.get("type", "").lower() in _TOPIC_TYPES, "description" in self.settings
        if typed + named + (self.path.parent.name == "memory") < 2 or self.path.name == INDEX:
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
            Line(
                text=statement.text.strip(),
                heading=" > ".join(self._context(statement)) or None,
                line=statement.line,
                end_line=statement.end_line,
                has_children=statement.has_children,
                is_task=statement.done is not None,
                role=role,
                entry=entry,
                is_detail=is_detail,
            )
            for statement, (role, entry, is_detail) in zip(self._statements, standings, strict=True)
            if not (statement.line in entries or is_label(statement.text) or _problem(statement))
            and (self._keeps_details or not is_detail)
        ]

    @cached_property
    def index(self) -> list[IndexEntry]:
        """The lines of a memory index, which point to memories and are none themselves.

        Any other file has such a line where a part was moved out of it.
        """
        every = is_index(self.path)
        statements = [each for each in self._statements if every or f"{MOVED})" in each.text]
        entries = []
        for statement in statements:
            links = list(_INDEX_LINK.finditer(statement.text))
            if links and len(statement.text[: links[0].start()].split()) <= _WORDS_BEFORE_LINK:
                targets = tuple(dict.fromkeys(unquote(link[1]) for link in links))
                entries.append(
                    IndexEntry(targets, statement.line, statement.end_line, statement.has_children)
                )
        return entries

    def without_plain_item(self, line: Line) -> "Document | None":
        """If the line is a bullet with a like one above it, no other line reads differently once it is gone.

        So the rest need not be parsed again, which keeps hundreds of edits to one file quick.
        """
        above, own, *below = self.text.lines[line.line - 2 : line.line + 1] if line.line > 1 else ("", "")
        at = self.lines.index(line)
        bullet = _BULLET.match(own)
        follows_one = (
            bullet and at and self.lines[at - 1].line == line.line - 1 and above.startswith(bullet[0])
        )
        alike = follows_one and self.lines[at - 1].heading == line.heading and line.end_line == line.line
        if not alike or self.topic or self.path.name == INDEX or "<" in own or not _BULLET.match(above):
            return None
        if below and below[0].strip() and not (below[0].startswith("#") or _BULLET.match(below[0])):
            return None
        if line.is_detail or (label_of(line.text) and not label_of(self.lines[at - 1].text)):
            return None  # its entry may depend on it
        data = self.text.spliced(line.line - 1, line.line, []).encoded()
        shorter = Document(self.path, data, self._folder, keeps_details=self._keeps_details)
        shorter.lines = [*self.lines[:at], *(_moved_up(later, line.line) for later in self.lines[at + 1 :])]
        return shorter

    def stands_alone(self, line: Line) -> bool:
        """Whether its words are all there is to it: no step's place, task's box or rule's trigger."""
        step = _NUMBERED.match(self.text.lines[line.line - 1])
        return not (line.has_children or line.is_task or step or self.topic or self.path.suffix == ".mdc")

    def conflict_marker(self) -> int | None:
        """The line at which an unresolved merge begins. One that a code block shows is only an example."""
        fenced = False
        for number, line in enumerate(self.text.lines, 1):
            fenced ^= line.lstrip().startswith(("```", "~~~"))
            if not fenced and line.startswith("<<<<<<< "):
                return number
        return None

    def problems(self) -> Iterator[tuple[int, str]]:
        """The lines that were passed over, and why."""
        return ((s.line, problem) for s in self._statements if (problem := _problem(s)))

    @cached_property
    def _title(self) -> str | None:
        """A heading over all of an agent's main file names the file, and qualifies nothing."""
        tops = {statement.headings[0] for statement in self._statements if statement.headings}
        main = self.path.name.lower() in INSTRUCTIONS or self.path.name == INDEX
        titles = [line for line in self.text.lines if line.startswith("# ") and line[2:].strip() in tops]
        return tops.pop() if main and len(tops) == len(titles) == 1 else None

    def _context(self, statement: Statement) -> Iterator[str]:
        if self.applies_to:
            yield self.applies_to
        headings = statement.headings[self._title is not None :]
        yield from (heading for heading in headings if not markdown.DATED_NAME.match(heading))
        yield from statement.lead_ins

    @property
    def stated_time(self) -> datetime | None:
        """When its front matter says that it was written."""
        for stated in filter(None, map(self.settings.get, markdown.DATE_KEYS)):
            with suppress(BadInput):
                return parse_time(stated, "the file's date")
        return None

    @property
    def named_time(self) -> datetime | None:
        """The day in its name, as a daily log has."""
        with suppress(BadInput):
            if dated := markdown.DATED_NAME.search(self.path.name):
                return parse_time(dated[0], "the file's date")
        return None

    def record(self, line: Line) -> Record:
        """A line as a new memory, without its scope or time."""
        shared = markdown.shared_fields(self.settings)
        record = Record(text=line.text, heading=line.heading, line=line.line, end_line=line.end_line)
        with suppress(BadInput):
            record = replace(record, tags=check_tags(cast(list[str], shared["tags"])))
        type = MemoryType.TASK if line.is_task else check_type(str(shared["type"] or MemoryType.FACT))
        return replace(record, type=type, pinned=bool(shared.get("pinned")))


def _moved_up(line: Line, removed: int) -> Line:
    entry = line.entry
    if entry and entry.line > removed:
        entry = replace(entry, line=entry.line - 1)
    return replace(line, line=line.line - 1, end_line=line.end_line - 1, entry=entry)


def _problem(statement: Statement) -> str | None:
    if statement.too_deep:
        return f"it is nested more than {MAX_NESTING} levels deep"
    if len(statement.text.encode()) > MAX_MEMORY_BYTES:
        return f"it is longer than {MAX_MEMORY_BYTES // 1024} KB, the limit for a memory"
    return None
