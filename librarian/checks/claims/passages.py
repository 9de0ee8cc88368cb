"""A page cut into passages, each with what it stands under and where each of its characters is."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, pairwise

from librarian.formats.markdown.statements import block_tokens

LONGEST_LINE = 10_000  # characters; a longer line is data, and is not checked
HIDDEN = "¤"  # stands for each character of code or of an address, where only prose is read
CODE_SPAN = re.compile(r"(?<!`)(`++)([^`]++)\1")
NAME_IN_PROSE = re.compile(r"(?<![\w./-])(?!e\.g|i\.e)[\w.-]*+(?<=\w)(?:/[\w.-]*+)++|\b[\w-]++\.\w{2,5}\b")
_CODE_OR_COMMENT = re.compile(r"`++[^`]*+`*+|(<!--(?:(?!<!--).)*?-->)", re.DOTALL)
_ADDRESS = re.compile(r"\b\w{2,10}+://[^\s<>)|]++|(?<=\]\()[^()\s]++")
_PASSAGE_TOKENS = ("heading_open", "paragraph_open", "html_block", "tr_open", "fence", "code_block")
_MARKERS = re.compile(r"(?:\s*+(?:>|#++\s|[-*+•]\s|\d{1,9}[.)]\s|\|))*+[\s*_\[`]*+")


class Form(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    ROW = auto()
    FENCE = auto()


@dataclass(eq=False)
class Passage:
    form: Form
    line: int
    text: str  # its lines as the file has them, list markers too, with comments blanked
    headings: tuple["Passage", ...] = ()  # outermost first
    lead_ins: tuple["Passage", ...] = ()  # the paragraph before its list, table or fence; the items above it
    fellows: list["Passage"] = field(default_factory=list)  # all of its list or table, itself too
    language: str = ""  # of a fence
    header: str = ""  # the first row of its table

    @cached_property
    def prose(self) -> str:
        """The text with code spans and addresses hidden. Every other character is where it was."""
        return _ADDRESS.sub(_hidden, CODE_SPAN.sub(_hidden, self.text))

    @cached_property
    def wording(self) -> str:
        """The prose on one line, with file names hidden too: `old.example.md` says nothing of its own."""
        return NAME_IN_PROSE.sub(_hidden, self.prose).replace("\n", " ")

    @cached_property
    def code_spans(self) -> list["Mention"]:
        spans = () if self.form is Form.FENCE else CODE_SPAN.finditer(self.text)
        return [Mention(self, *span.span(2)).stripped() for span in spans]

    @cached_property
    def opening(self) -> int:
        """Where its first word starts, after any markers."""
        markers = _MARKERS.match(self.text)
        return markers.end() if markers else 0

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column in the page."""
        row = bisect_right(self._line_starts, offset) - 1
        return self.line + row, offset - self._line_starts[row]

    def find(self, pattern: re.Pattern[str]) -> Iterator["Mention"]:
        """Of each match in the text, its last group, or else all of it."""
        return (Mention(self, *match.span(match.lastindex or 0)) for match in pattern.finditer(self.text))

    def rows(self) -> Iterator["Mention"]:
        return (Mention(self, start, end - 1) for start, end in pairwise(self._line_starts))

    def column_at(self, offset: int) -> str:
        """In a table's row, the title of the column."""
        names = self.header.strip().strip("|").split("|")
        number = len(re.findall(r"(?<!\\)\|", self.prose[:offset].lstrip(" >").removeprefix("|")))
        return names[number].strip() if number < len(names) else ""


@dataclass(frozen=True, slots=True)
class Mention:
    """Some words of a passage."""

    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.passage.place(self.start)[0]

    def part(self, start: int, end: int) -> "Mention":
        return Mention(self.passage, self.start + start, self.start + end)

    def stripped(self, before: str | None = None, after: str | None = None) -> "Mention":
        start = len(self.text) - len(self.text.lstrip(before))
        return self.part(start, start + len(self.text[start:].rstrip(after)))

    def before(self, chars: int) -> str:
        return self.passage.text[max(0, self.start - chars) : self.start]

    def after(self, chars: int) -> str:
        return self.passage.text[self.end : self.end + chars]


def _hidden(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


def _without_comments(text: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda match: re.sub(r".", " ", match[1]) if match[1] else match[0], text)


@dataclass
class _Container:
    """A list or a table that is open."""

    lead_ins: tuple[Passage, ...]
    fellows: list[Passage] = field(default_factory=list)
    item: Passage | None = None
    header: str = ""


def passages_of(lines: Sequence[str]) -> Iterator[Passage]:
    headings: dict[str, Passage] = {}
    containers: list[_Container] = []
    introduction: tuple[Passage, ...] = ()  # the paragraph just before
    for token in block_tokens("\n".join(lines)):
        start, end = token.map or (0, 0)
        inner = containers[-1] if containers else None
        above = (*inner.lead_ins, *filter(None, [inner.item])) if inner else ()
        if token.type in ("bullet_list_open", "ordered_list_open", "table_open"):
            containers.append(_Container(above + introduction))
            introduction = ()
        elif token.type in ("bullet_list_close", "ordered_list_close", "table_close"):
            containers.pop()
            introduction = ()
        elif token.type == "list_item_open" and inner:
            inner.item, introduction = None, ()
        if token.type not in _PASSAGE_TOKENS:
            continue
        if token.type == "fence":
            start += 1
        own = [line if len(line) <= LONGEST_LINE else "" for line in lines[start:end]]
        if token.type == "fence" and own and own[-1].strip(" \t>").startswith(token.markup):
            own.pop()
        text = "\n".join(own)
        if token.type == "heading_open":
            headings = {tag: heading for tag, heading in headings.items() if tag < token.tag}
        passage = Passage(Form.PARAGRAPH, start + 1, _without_comments(text), tuple(headings.values()), above)
        if token.type == "heading_open":
            passage.form, introduction = Form.HEADING, ()
            headings[token.tag] = passage
        elif token.type in ("fence", "code_block"):
            passage.form, passage.text, passage.lead_ins = Form.FENCE, text, above + introduction
            passage.language, introduction = "".join(token.info.lower().split()[:1]), ()
        elif token.type == "tr_open" and inner:
            if not inner.header:
                inner.header = text or "|"
                continue
            passage.form, passage.header, passage.fellows = Form.ROW, inner.header, inner.fellows
            inner.fellows.append(passage)
        elif inner and inner.item is None:
            passage.form, passage.fellows, inner.item = Form.ITEM, inner.fellows, passage
            inner.fellows.append(passage)
        elif passage.text.strip():
            introduction = (passage,)
        yield passage
