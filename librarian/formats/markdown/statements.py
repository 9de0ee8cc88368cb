"""The statements of a Markdown text, and where each stands. Pure: text in, values out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from librarian.formats.markdown.front_matter import front_matter_length
from librarian.limits import MAX_NESTING

_MAX_LEVEL = 2 * MAX_NESTING  # the parser counts a list and its item as a level each
_CONTEXT_CHARS = 200  # of one heading or lead-in, since each is repeated on everything below it
_LABEL_WORDS, _LABEL_BYTES = 3, 32  # "Key files:" only names what follows; a longer lead-in says something
_REMEMBERED_SECTIONS, _REMEMBERED_CHARS = 2_048, 16_384
_LISTS = ("bullet_list", "ordered_list")
_INTRODUCED = (*_LISTS, "table", "fence", "code_block")

_TAG = r"</?[A-Za-z][\w-]*+(?:\s[^<>]*+)?/?>"
# Agents' files wrap Markdown in tags like <rules>, which would turn all of it into one HTML block.
_TAG_LINE = re.compile(rf"\s*+(?!</?(?:pre|script|style|textarea)\b)(?:{_TAG}\s*+)++")
_HTML_WITHOUT_PROSE = re.compile(r"\s*<(?:pre|script|style|textarea|h\d|[?!](?!--))", re.IGNORECASE)
_UNCLOSED_HTML = re.compile(r"(?is)\s*+(?:<!--(?!.*-->)|<(pre|script|style|textarea)\b(?!.*</\1>))")
_HEADING = re.compile(r"#{1,6} ")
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


class Verbatim(NamedTuple):
    """A code fence or a block of HTML. It runs to its closing mark, and its lines are not Markdown."""

    line: int
    end_line: int
    is_fence: bool
    is_unclosed: bool  # it has no closing mark, or has taken that of a later fence


@dataclass(frozen=True, eq=False)
class Block:
    """The statements between two headings. While its words stay the same, it is one and the same object."""

    statements: tuple[Statement, ...]  # without headings, and counted from the start of their section


class PlacedBlock(NamedTuple):
    block: Block
    offset: int  # the lines above its section
    headings: tuple[str, ...]
    heading_lines: tuple[int, ...]


class Parsed(NamedTuple):
    blocks: list[PlacedBlock]
    verbatim: list[Verbatim]

    def statements(self) -> list[Statement]:
        return [
            replace(
                each,
                line=each.line + offset,
                end_line=each.end_line + offset,
                headings=headings,
                heading_lines=heading_lines,
            )
            for block, offset, headings, heading_lines in self.blocks
            for each in block.statements
        ]


class _Heading(NamedTuple):
    level: int
    title: str
    line: int


class _Section(NamedTuple):
    """Some lines of a text, parsed by themselves and counted from their first."""

    parts: tuple[Block | _Heading, ...]
    verbatim: tuple[Verbatim, ...]


def parse_statements(text: str) -> list[Statement]:
    return parse(text).statements()


def parse(text: str) -> Parsed:
    parsed, above = Parsed([], []), list[_Heading]()
    titles: tuple[str, ...] = ()
    places: tuple[int, ...] = ()
    for offset, section in _sections(_body(text)):
        parsed.verbatim.extend(
            each._replace(line=each.line + offset, end_line=each.end_line + offset)
            for each in section.verbatim
        )
        for part in section.parts:
            if isinstance(part, Block):
                parsed.blocks.append(PlacedBlock(part, offset, titles, places))
                continue
            above = [heading for heading in above if heading.level < part.level]
            above += [part._replace(line=part.line + offset)] if part.title else []
            titles, places = tuple(each.title for each in above), tuple(each.line for each in above)
    return parsed


def _sections(lines: list[str]) -> Iterator[tuple[int, _Section]]:
    """Cut at the headings, so that after an edit only the section around it is parsed again."""
    cuts = [0, *(at for at, line in enumerate(lines) if at and _HEADING.match(line)), len(lines)]
    first, count = 0, 1
    while first < len(cuts) - 1:
        last = min(first + count, len(cuts) - 1)
        start, end = cuts[first], cuts[last]
        text = "\n".join(lines[start:end]) + ("\n" if end < len(lines) else "")
        section = _remembered(text) if len(text) <= _REMEMBERED_CHARS else _section(text)
        final = section.verbatim[-1] if section.verbatim else None
        if final and final.end_line >= end - start and end < len(lines):
            count *= 2  # the next "heading" may be a line of that block
        else:
            yield start, section
            first, count = last, 1


def _section(text: str) -> _Section:
    tokens = _parser().parse("\n".join(map(_prepared, text.split("\n"))))
    verbatim = (_verbatim(token) for token in tokens if token.type in ("fence", "html_block"))
    parts: list[Block | _Heading] = []
    for _, alike in groupby(_blocks(Node(tokens).children, ()), type):
        run = list(alike)
        parts += [each for each in run if isinstance(each, _Heading)]
        if statements := tuple(each for each in run if isinstance(each, Statement)):
            parts.append(Block(statements))
    return _Section(tuple(parts), tuple(verbatim))


_remembered = lru_cache(_REMEMBERED_SECTIONS)(_section)


def _verbatim(token: Token) -> Verbatim:
    (start, end), content = token.map or (0, 1), token.content
    if token.type == "html_block":
        return Verbatim(start + 1, end, False, bool(_UNCLOSED_HTML.match(content)))
    inside = content.removesuffix("\n").split("\n") if content else []
    opens_another = any(re.match(rf"{token.markup}\w", line) for line in inside)
    return Verbatim(start + 1, end, True, opens_another or len(inside) + 2 > end - start)


def block_tokens(text: str) -> list[Token]:
    """The parser's tokens for all but the front matter, each with the lines that it stands on."""
    return _parser().parse("\n".join(map(_prepared, _body(text))))


def _body(text: str) -> list[str]:
    """Its lines, with those of the front matter left blank."""
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    skipped = front_matter_length(lines)
    return [""] * skipped + lines[skipped:]


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * _MAX_LEVEL}).enable("table")
    parser.block.ruler.before("table", "too_deep", _pass_too_deep)
    # A memory keeps its inline marks and its characters as written, so only blocks are parsed.
    return parser.disable(["inline", "normalize"])


def _pass_too_deep(state: StateBlock, start: int, end: int, _silent: bool) -> bool:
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


def _blocks(nodes: Sequence[Node], lead_ins: tuple[str, ...]) -> Iterator[Statement | _Heading]:
    introduced = lead_ins
    for index, node in enumerate(nodes):
        if node.type == "heading":
            yield _Heading(int(node.tag[1]), _prose(node)[:_CONTEXT_CHARS], _span(node)[0])
        elif node.type in ("paragraph", "html_block"):
            text = _prose(node)
            following = nodes[index + 1].type if index + 1 < len(nodes) else None
            leads = following in _INTRODUCED and text.rstrip("*_").endswith((":", "："))
            if not (leads and is_label(text)):
                yield from _statement(text, [node], lead_ins, has_children=leads)
            if leads:
                introduced = (*lead_ins, _as_context(text))
                continue
        elif node.type in _LISTS:
            for item in node.children:
                yield from _item(item, introduced)
        elif node.type == "blockquote":
            yield from _blocks(node.children, lead_ins)
        elif node.type == "too_deep":
            line, end_line = _span(node)
            yield Statement(text="", line=line, end_line=end_line, too_deep=True)
        elif node.type == "table":
            yield from _table(node, introduced)
        introduced = lead_ins


def _item(item: Node, lead_ins: tuple[str, ...]) -> Iterator[Statement | _Heading]:
    blocks = item.children
    count = next((n for n, block in enumerate(blocks) if block.type != "paragraph"), len(blocks))
    own, rest = blocks[:count], blocks[count:]
    text = " ".join(filter(None, map(_prose, own)))
    box = _TASK_BOX.match(text)
    text = text[box.end() :] if box else text
    if text and not (rest and rest[0].type in _LISTS and is_label(text)):
        done = box[1] != " " if box else None
        yield from _statement(text, own, lead_ins, is_item=True, has_children=bool(rest), done=done)
    yield from _blocks(rest, (*lead_ins, _as_context(text)) if text else lead_ins)


def _table(table: Node, lead_ins: tuple[str, ...]) -> Iterator[Statement]:
    header, *rows = (row for section in table.children for row in section.children)
    names = [_as_context(_prose(cell)) for cell in header.children]
    for row in rows:
        cells = zip(names, map(_prose, row.children), strict=False)
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
        yield from _statement(text, [row], lead_ins)


def _statement(
    text: str,
    nodes: Sequence[Node],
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
            lead_ins=tuple(filter(None, lead_ins)),
            is_item=is_item,
            has_children=has_children,
            done=done,
        )


def _span(node: Node) -> tuple[int, int]:
    start, end = node.map or (0, 1)
    return start + 1, end


def _prose(node: Node) -> str:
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
