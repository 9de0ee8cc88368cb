"""Takes a line out together with what would be left dangling: its code, its label, its heading. Pure."""

import re
from collections.abc import Collection, Sequence

from librarian.agent_files.edit import memory_edits
from librarian.agent_files.parse.document import Document, Line
from librarian.agent_files.parse.text import Text, indent_of
from librarian.formats.markdown.statements import block_tokens, is_label

_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s|$)")
_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *$")
_TABLE_DIVIDER = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?\s*$")
_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,9}[.)])\s")
_NUMBERED = re.compile(r"(\s*)(\d{1,9})(?=[.)]\s)")


def end_of(document: Document, line: Line) -> int:
    """The last line of what hangs from it: the rest of its list item, or the code that it introduces."""
    if not line.has_children:
        return line.end_line
    tokens = block_tokens("".join(document.text.lines))
    spans = [(token.type, token.map[0], token.map[1]) for token in tokens if token.map]
    items = [end for kind, start, end in spans if kind == "list_item_open" and start == line.line - 1]
    end = items[-1] if items else next(end for _, start, end in spans if start >= line.end_line)
    return _before(document.text.lines, end) + 1


def without(document: Document, line: Line, details: Collection[int]) -> Text:
    """`details` are the numbers of the lines, such as "**Owner:** Neo", that mean nothing alone."""
    end, text = end_of(document, line), document.text
    if any("<!--" in raw for raw in text.lines[line.line - 1 : line.end_line]) and end == line.end_line:
        return memory_edits.without(document, line)  # the comment stays, and so its section does
    lines = text.bare_lines
    start = line.line - 1
    while (wider := _widened(lines, start, end, details)) != (start, end):
        start, end = wider
    if _is_blank(lines, start - 1):  # then one gap is enough, and none at the end of the file
        end = _after(lines, end)
        start = _before(lines, start) + 1 if end == len(lines) else start
    return _renumbered(text.spliced(start, end, []), start, lines[line.line - 1])


def _widened(lines: Sequence[str], start: int, end: int, details: Collection[int]) -> tuple[int, int]:
    """lines[start:end], with whatever is there only for their sake."""
    above, below = _before(lines, start), _after(lines, end)
    previous, following = lines[above] if above >= 0 else "", lines[below] if below < len(lines) else ""
    if above == start - 1 > 0 and _TABLE_DIVIDER.match(previous):
        return (start, end) if below == end and "|" in following else (above - 1, end)
    stands_apart = _ITEM.match(previous) or _is_blank(lines, above - 1) or _level(lines[above - 1])
    if stands_apart and _is_a_label(previous):
        nested = indent_of(following) > indent_of(previous)
        listed = _ITEM.match(following) or following.lstrip().startswith(("|", "```", "~~~"))
        return (start, end) if nested or (listed and not _ITEM.match(previous)) else (above, end)
    while above + 1 in details:
        above = _before(lines, above)
    last = end
    while below + 1 in details:
        last, below = below + 1, _after(lines, below + 1)
    level = _level(lines[above]) if above >= 0 else 0
    is_ruled = below < len(lines) and _RULE.match(lines[below])
    next_title = _after(lines, below + 1) if is_ruled else below
    if level < 2 or not (next_title == len(lines) or 0 < _level(lines[next_title]) <= level):
        return start, end  # a file keeps its own title
    was_ruled = (over := _before(lines, above)) >= 0 and _RULE.match(lines[over])
    return above, below + 1 if is_ruled and was_ruled else last


def _renumbered(text: Text, at: int, removed: str) -> Text:
    """Closes the gap in a numbered list. One that starts past 1 would run into the paragraph above it."""
    if not (gone := _NUMBERED.match(removed)):
        return text
    lines, number = list(text.lines), int(gone[2])
    for index in range(at, len(lines)):
        found = _NUMBERED.match(lines[index])
        if found and found[1] == gone[1] and int(found[2]) == number + 1:
            lines[index], number = f"{found[1]}{number}{lines[index][found.end() :]}", number + 1
        elif lines[index].strip() and indent_of(lines[index]) <= len(gone[1]):
            break
    return Text(tuple(lines), text.encoding)


def _is_a_label(line: str) -> bool:
    return is_label(line.removeprefix(memory_edits.markers(line)).strip()) and not _level(line)


def _is_blank(lines: Sequence[str], index: int) -> bool:
    return index < 0 or not lines[index].strip()


def _before(lines: Sequence[str], index: int) -> int:
    """The last line before this one that is not blank, or -1."""
    return next((at for at in range(index - 1, -1, -1) if lines[at].strip()), -1)


def _after(lines: Sequence[str], index: int) -> int:
    """The first line from this one on that is not blank, or the number of lines."""
    return next((at for at in range(index, len(lines)) if lines[at].strip()), len(lines))


def _level(line: str) -> int:
    return len(found[1]) if (found := _HEADING.match(line)) else 0
