"""Replaces, adds or removes one line of a document, whatever the line is, and takes that back. Pure."""

import re

from librarian.agent_files.edit import memory_edits
from librarian.agent_files.edit.carry_over import carried_over, differences, gaps_between, unchanged_lines
from librarian.agent_files.parse.document import Document, Line
from librarian.agent_files.parse.outline import outline
from librarian.agent_files.parse.text import Text, bare, ending_of
from librarian.domain.edits import LineEdit
from librarian.domain.errors import Refused
from librarian.domain.memory import PURGED
from librarian.formats.markdown.statements import block_tokens, parse_statements

_BRANCHES = re.compile(r"[\s│├└─┬|`+\\-]*+")  # the indent of a line, in a drawn tree too
_CAPITAL = re.compile(r"[\s>*_]*+[A-Z]")
_CONTINUED = ("\\", "&&", "||", "|", "{", "(", "[")
_SAFE = "Nothing was changed."


def with_markers_of(old: str, new: str) -> str:
    """The new line, with the old one's indent and bullet unless it brings its own."""
    return new if memory_edits.markers(new) else memory_edits.markers(old) + new


def applied(document: Document, edit: LineEdit) -> Text:
    """Raises `Refused` if the line is not as it was, or cannot go by itself."""
    text, count = document.text, len(document.text.lines)
    if edit.line is None:
        added = [f"{line}{text.ending}" for line in (*_lead_in(text, edit), edit.new)]
        return text.spliced(count, count, added)
    if edit.line > count or bare(raw := text.lines[edit.line - 1]) != edit.old:
        raise Refused(f"the line of {edit.proposal} has changed. {_SAFE}", hint="librarian dream")
    if edit.new is not None:
        return text.spliced(edit.line - 1, edit.line, [edit.new + ending_of(raw)])
    statements = parse_statements("".join(text.lines))
    own = next((s for s in statements if s.line <= edit.line <= s.end_line), None)
    if own is None:
        if loss := _loss_without(document, edit.line):
            raise cannot_remove(edit, loss)
        return text.spliced(edit.line - 1, edit.line, [])
    line = Line(text=own.text, heading=None, line=own.line, end_line=own.end_line)
    if own.has_children:
        raise cannot_remove(edit, "what is nested under it")
    if memory_edits.holds_markup(document, line):
        raise cannot_remove(edit, "an HTML tag")
    wrapped = text.lines[own.line : own.end_line]
    # People also start a sentence on a new line without ending the one before.
    if wrapped and (len(memory_edits.sentences(own.text)) > 1 or any(map(_CAPITAL.match, wrapped))):
        raise cannot_remove(edit, "the rest of its paragraph")
    return memory_edits.without(document, line)


def _lead_in(text: Text, edit: LineEdit) -> list[str]:
    """What keeps an added memory from reading as part of the file's last section or paragraph."""
    if edit.heading is None or not text.lines:
        return []
    titles = [piece.title for piece in outline(text).walk() if piece.level and piece.parent]
    blank = [""] if text.lines[-1].strip() else []
    if titles and titles[-1] != edit.heading:
        return [*blank, f"## {edit.heading}", ""]
    return [] if text.lines[-1].startswith("- ") else blank


def cannot_remove(edit: LineEdit, loss: str) -> Refused:
    return Refused(
        f"removing the line would take with it {loss}. {_SAFE}",
        hint=f"`librarian accept {edit.proposal} --text 'NEW LINE'` rewrites it instead",
    )


def _loss_without(document: Document, number: int) -> str | None:
    """For a line that is no statement: a heading, a line of code, an import or a setting."""
    lines = document.text.bare_lines
    blocks = (token for token in block_tokens("\n".join(lines)) if token.map and token.nesting >= 0)
    around = [token for token in blocks if token.map and token.map[0] < number <= token.map[1]]
    kinds = {token.type for token in around}
    if "heading_open" in kinds:
        return "the title of what follows"
    if "thead_open" in kinds:
        return "the head of its table"
    if any(token.type == "fence" and token.map and token.map[0] + 1 == number for token in around):
        return "the opening of its fence"
    own, above = lines[number - 1], lines[number - 2] if number > 1 else ""
    if any(line.rstrip().endswith(_CONTINUED) for line in (above, own)):
        return "a part of a longer command"
    below = next((line for line in lines[number:] if line.strip()), "")
    is_code = bool(kinds & {"fence", "code_block"})
    if below.lstrip().startswith(("```", "~~~")) and is_code:
        return None
    if _depth(below) > _depth(own) or (own.rstrip("*_ ").endswith(":") and below and not is_code):
        return "what is nested under it"
    return None


def _depth(line: str) -> int:
    return len(_BRANCHES.match(line)[0])  # type: ignore[index]  # it matches any line


def taken_back(before: bytes, after: bytes, current: bytes) -> bytes | None:
    """`current` without the edit that made `before` into `after`. None if its line has changed since."""
    now = Text.of(current)
    was, became, lines = Text.of(before).bare_lines, Text.of(after).bare_lines, now.bare_lines
    stretches = differences(became, was)
    if any(PURGED in was[stretch.new_start : stretch.new_end] for stretch in stretches):
        return None
    if current == after:
        return before
    if len(stretches) != 1:
        return None
    start, end, old_start, old_end = stretches[0]
    if start == end:
        return carried_over(after, before, current)
    unchanged, _ = line_numbers(became, lines)
    copies = [number for number, line in enumerate(lines, 1) if line == became[start]]
    moved = [number for number in copies if number not in unchanged.values()]
    first = unchanged.get(start + 1) or (moved[0] if len(moved) == 1 else None)
    if first is None or lines[first - 1 : first - 1 + end - start] != became[start:end]:
        return None
    last = now.lines[first - 2 + end - start]
    restored = [line + ending_of(last) for line in was[old_start:old_end]]
    return now.spliced(first - 1, first - 1 + end - start, restored).encoded()


def line_numbers(old: list[str], new: list[str]) -> tuple[dict[int, int], dict[int, int]]:
    """From old numbers to new, for the lines that are unchanged and for those replaced one for one."""
    unchanged = unchanged_lines(old, new)
    replaced: dict[int, int] = {}
    for start, end, new_start, new_end in gaps_between(unchanged, len(old), len(new)):
        if end - start == new_end - new_start:
            replaced.update(zip(range(start + 1, end + 1), range(new_start + 1, new_end + 1), strict=True))
    return {at + 1: new_at + 1 for at, new_at in unchanged.items()}, replaced
