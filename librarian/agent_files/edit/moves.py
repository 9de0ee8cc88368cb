"""Moves lines of a document, word for word, into the text of a new topic file. Pure."""

import json
import re
from dataclasses import replace

from librarian.agent_files.kinds import is_index
from librarian.agent_files.parse.document import Document
from librarian.agent_files.parse.outline import Piece, outline
from librarian.agent_files.parse.text import Text, bare
from librarian.domain.errors import BadInput
from librarian.domain.flaws import Move
from librarian.text.strings import digest

ENTRY_CHARS = 150  # the length that Claude Code asks of an index's entry
_ENTRY = re.compile(r"[-*+] .*?\]\([^()]*\)[*_]*")


def mark_of(line: str) -> str:
    """Sixteen bits tell a line from its neighbours, and say nothing of its words."""
    return digest(bare(line))[:4]


def shortened(line: str) -> str:
    """An entry of an index, with its link and as many whole words as fit. Any other line stays as it is."""
    entry, text = _ENTRY.match(line), bare(line)
    if entry is None or len(text) <= ENTRY_CHARS or "](" in text[entry.end() :]:
        return line
    hook = text[entry.end() : ENTRY_CHARS - 3]
    hook = hook.rpartition(" ")[0] if " " in hook.strip(" -—:") else hook
    if hook.count("`") % 2:
        hook = hook.rpartition("`")[0]
    return f"{entry[0]}{hook.rstrip(' ,;:-—')}...{line[len(text) :]}"


def left_behind(move: Move, block: tuple[str, ...], ending: str) -> list[str]:
    heading = [move.heading + ending, ending] if move.heading else []
    entries = [bare(shortened(line)) + ending for line in block] if move.shortens else []
    return [*heading, *entries, move.pointer + ending]


def moved(document: Document, line: int, move: Move) -> tuple[Text, Text]:
    """The document without the lines, and the topic file. Raises `BadInput` if they are no longer there."""
    text, start = document.text, line - 1
    pieces = list(outline(text).walk())
    first = next((piece for piece in pieces if piece.start == start and piece.parent), None)
    siblings = first.parent.children if first and first.parent else []
    ends = [at for piece in siblings if start < (at := last_line(text, piece)) <= start + move.lines]
    end = next((end for end in reversed(ends) if mark_of(text.lines[end - 1]) == move.ends_with), None)
    if first is None or end is None:
        raise BadInput("the lines to be moved have changed")

    block, ending = text.lines[start:end], text.ending
    left = left_behind(move, block, ending)
    following = text.lines[end] if end < len(text.lines) else ""
    if following.strip() and not following.startswith(("- ", "* ", "+ ")):
        left.append(ending)
    # Claude Code picks a topic file of its memory by the description.
    top = ["---", f"description: {json.dumps(move.title, ensure_ascii=False)}", "---", ""]
    top = [each + ending for each in top] if is_index(document.path) else []
    for section in _sections_above(first):
        top += [*text.lines[section.start : last_line(text, replace(section, end=section.own_end))], ending]
    return text.spliced(start, end, left), replace(text, lines=(*top, *block))


def last_line(text: Text, piece: Piece) -> int:
    """Its number, leaving out the blank lines that follow."""
    return next((at for at in range(piece.end, piece.start, -1) if text.lines[at - 1].strip()), piece.start)


def _sections_above(piece: Piece) -> list[Piece]:
    """The outermost first. The lines mean what they did only under the same headings."""
    parent = piece.parent
    return [*_sections_above(parent), parent] if parent and parent.parent else []
