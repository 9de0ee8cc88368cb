"""The statements of a Markdown text, and where each stands. Pure: text in, values out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from librarian.domain.limits import MAX_NESTING
from librarian.sources.front_matter import front_matter_length

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token
    from markdown_it.tree import SyntaxTreeNode as Node

_MAX_LEVEL = 2 * MAX_NESTING  # the parser counts a list and its item as a level each
_CONTEXT_CHARS = 200  # of one heading or lead-in, since each is repeated on everything below it
_LABEL_WORDS, _LABEL_BYTES = 3, 32  # "Key files:" only names what follows; a longer lead-in says something
_LISTS = ("bullet_list", "ordered_list")
_INTRODUCED = (*_LISTS, "table", "fence", "code_block")

_TAG = r"</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>"
# Agents' files wrap Markdown in tags like <rules>, which would turn all of it into one HTML block.
_TAG_LINE = re.compile(rf"\s*+(?!</?(?:pre|script|style|textarea)\b)(?:{_TAG}\s*+)++")
_HTML_WITHOUT_PROSE = re.compile(r"\s*<(?:pre|script|style|textarea|h\d|[?!](?!--))", re.IGNORECASE)
_SUMMARY_LINE = re.compile(r"\s*+(?:<details[^<>]*+>\s*+)?<summary\b.*</summary>\s*")
_CODE_OR_COMMENT = re.compile(r"(`++[^`]*+`*+)|<!--(?:(?!<!--).)*?-->", re.DOTALL)
_TASK_BOX = re.compile(r"\[([ xX])\]\s+")
_ALERT = re.compile(r"^\[![A-Za-z]+\][+-]?\s*")
_TYPED_BULLET = re.compile(r"^(\s*+)[•◦▪‣●–]\s|^(\s*+)[-*+]\u00a0")
# Images, badges and `@path` imports.
_NO_PROSE = re.compile(r"(?:\s*+(?:\[?!\[[^\]]*+\]\([^)]*+\)(?:\]\([^)]*+\))?|@[^\s/.]*+[/.]\S*+))++")


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """A list item, a paragraph or a table's row."""

    text: str
    line: int  # counted from 1
    end_line: int  # its own last line, before any children
    headings: tuple[str, ...] = ()  # outermost first
    heading_lines: tuple[int, ...] = ()  # where each of those stands
    lead_ins: tuple[str, ...] = ()  # the line that introduces its list, and the items that it is nested in
    is_item: bool = False  # of a list
    has_children: bool = False  # items, code or a table hang from it
    done: bool | None = None  # its task box, if it has one
    too_deep: bool = False  # stands for lines past the nesting limit, which were not parsed


def parse_statements(text: str) -> list[Statement]:
    from markdown_it.tree import SyntaxTreeNode

    return list(_Walk().blocks(SyntaxTreeNode(block_tokens(text)).children, ()))


def block_tokens(text: str) -> list["Token"]:
    """The parser's tokens for all but the front matter, each with the lines that it stands on."""
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    skipped = front_matter_length(lines)
    return _parser().parse("\n".join([""] * skipped + [_prepared(line) for line in lines[skipped:]]))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 2 * _MAX_LEVEL}).enable("table")
    parser.block.ruler.before("table", "too_deep", _pass_too_deep)
    # A memory keeps its inline marks and its characters as written, so only blocks are parsed.
    return parser.disable(["inline", "normalize"])


def _pass_too_deep(state: "StateBlock", start: int, end: int, _silent: bool) -> bool:
    """Passes over one block that is nested too deeply. At its own limit the parser drops all that follows."""
    if state.level <= _MAX_LEVEL:
        return False
    state.line = start + 1
    while (line := state.skipEmptyLines(state.line)) < end and state.sCount[line] >= state.blkIndent:
        state.line = line + 1
    state.push("too_deep", "", 0).map = [start, state.line]
    return True


def _prepared(line: str) -> str:
    if _TAG_LINE.fullmatch(line) or _SUMMARY_LINE.fullmatch(line):
        return ""
    return _TYPED_BULLET.sub(r"\1\2- ", line)


class _Walk:
    """Goes through the blocks in order, remembering the headings passed."""

    def __init__(self) -> None:
        self._headings: dict[int, tuple[str, int]] = {}  # by level, each with its line

    def blocks(self, nodes: Sequence["Node"], lead_ins: tuple[str, ...]) -> Iterator[Statement]:
        introduced = lead_ins
        for index, node in enumerate(nodes):
            if node.type == "heading":
                level = int(node.tag[1])
                self._headings = {above: each for above, each in self._headings.items() if above < level}
                if title := _prose(node)[:_CONTEXT_CHARS]:
                    self._headings[level] = title, _span(node)[0]
            elif node.type in ("paragraph", "html_block"):
                text = _prose(node)
                following = nodes[index + 1].type if index + 1 < len(nodes) else None
                leads = following in _INTRODUCED and text.rstrip("*_").endswith((":", "："))
                if not (leads and is_label(text)):
                    yield from self._statement(text, [node], lead_ins, has_children=leads)
                if leads:
                    introduced = (*lead_ins, _as_context(text))
                    continue
            elif node.type in _LISTS:
                for item in node.children:
                    yield from self._item(item, introduced)
            elif node.type == "blockquote":
                yield from self.blocks(node.children, lead_ins)
            elif node.type == "too_deep":
                line, end_line = _span(node)
                yield Statement(text="", line=line, end_line=end_line, too_deep=True)
            elif node.type == "table":
                yield from self._table(node, introduced)
            introduced = lead_ins

    def _item(self, item: "Node", lead_ins: tuple[str, ...]) -> Iterator[Statement]:
        blocks = item.children
        count = next((n for n, block in enumerate(blocks) if block.type != "paragraph"), len(blocks))
        own, rest = blocks[:count], blocks[count:]
        text = " ".join(filter(None, map(_prose, own)))
        box = _TASK_BOX.match(text)
        text = text[box.end() :] if box else text
        if text and not (rest and rest[0].type in _LISTS and is_label(text)):
            done = box[1] != " " if box else None
            yield from self._statement(text, own, lead_ins, is_item=True, has_children=bool(rest), done=done)
        yield from self.blocks(rest, (*lead_ins, _as_context(text)) if text else lead_ins)

    def _table(self, table: "Node", lead_ins: tuple[str, ...]) -> Iterator[Statement]:
        header, *rows = (row for section in table.children for row in section.children)
        names = [_as_context(_prose(cell)) for cell in header.children]
        for row in rows:
            cells = zip(names, map(_prose, row.children), strict=False)
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
            yield from self._statement(text, [row], lead_ins)

    def _statement(
        self,
        text: str,
        nodes: Sequence["Node"],
        lead_ins: tuple[str, ...],
        *,
        is_item: bool = False,
        has_children: bool = False,
        done: bool | None = None,
    ) -> Iterator[Statement]:
        if any(map(str.isalnum, text)) and not _NO_PROSE.fullmatch(text):
            yield Statement(
                text=text,
                line=_span(nodes[0])[0],
                end_line=_span(nodes[-1])[1],
                headings=tuple(title for title, _ in self._headings.values()),
                heading_lines=tuple(line for _, line in self._headings.values()),
                lead_ins=tuple(filter(None, lead_ins)),
                is_item=is_item,
                has_children=has_children,
                done=done,
            )


def _span(node: "Node") -> tuple[int, int]:
    start, end = node.map or (0, 1)
    return start + 1, end


def _prose(node: "Node") -> str:
    """A block's text on one line, without comments."""
    if node.type != "html_block":
        text = _without_comments(node.children[0].content)
    elif _HTML_WITHOUT_PROSE.match(node.content):
        return ""
    else:
        text = re.sub(_TAG, " ", _without_comments(node.content).partition("<!--")[0])
    return _ALERT.sub("", " ".join(filter(None, map(str.strip, text.replace(" \\\n", "\n").split("\n")))))


def _without_comments(text: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda match: match[1] or "", text) if "-->" in text else text


def is_label(text: str) -> bool:
    label = text.strip("*_")
    short = len(label.split()) <= _LABEL_WORDS and len(label.encode(errors="replace")) <= _LABEL_BYTES
    return short and label.endswith((":", "："))


def _as_context(text: str) -> str:
    return text[:_CONTEXT_CHARS].replace("**", "").strip(":： ")
