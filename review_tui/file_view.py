"""How a file changes, and who stops reading a line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from rich.console import Group, RenderableType
from rich.text import Text

from librarian.domain.text import counted, one_line, visible
from librarian.library import FileDiff, Memory
from review_tui.cards import Space, short_path
from review_tui.prose import clipped, guide, labelled
from review_tui.theme import BAD, CAUTION, GOOD, QUIET

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_ROWS, _AIRY_ROWS, _FULL_ROWS = 4, 7, 2000
_STYLES = {"-": BAD, "+": GOOD, " ": QUIET}
_READERS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "openclaw": "OpenClaw",
    "team": "the rest of the team",
}


def file_diffs(diffs: Sequence[FileDiff], space: Space) -> Iterator[RenderableType]:
    """Short of room, the lines around a change go first; then each file keeps its name and first lines."""
    room = _FULL_ROWS if space.full else _AIRY_ROWS if space.airy else _ROWS
    files = [(diff, list(_numbered(diff, space))) for diff in diffs]
    if sum(1 + len(rows) for _, rows in files) > room:
        files = [(diff, [row for row in rows if row.style != QUIET]) for diff, rows in files]
    shown = files[: room // 2]
    drawn = []
    for diff, rows in shown:
        most = room // len(shown) - 1
        name = Text(one_line(diff.path if space.full else short_path(diff.path), 4000), "bold")
        name.append(" is deleted" * diff.deleted, f"not bold {CAUTION}")
        hidden = [counted(len(rows) - most, "more line")] * (len(rows) > most)
        if diff is shown[-1][0] and (others := len(files) - len(shown)):
            hidden.append(counted(others, "more file"))
        if hidden:
            name.append_text(guide(f"  {', '.join(hidden)}" + ": <zoom>" * (not space.full), QUIET))
        drawn += [name, *rows[:most]]
    if drawn:
        label = "File" if len(files) == 1 else "Files"
        yield labelled(label, Group(*(drawn if space.full else map(clipped, drawn))))


def _numbered(diff: FileDiff, space: Space) -> Iterator[Text]:
    old = new = 0
    for line in diff.lines:
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            continue
        sign, text = line[0], line[1:] if space.full else line[1 : space.width]
        # In brackets, the sign cannot be taken for a list's own dash.
        mark = "   " if sign == " " else f"[{sign}]"
        yield Text(f"{new if sign == '+' else old:3} {mark} {visible(text).expandtabs(4)}", _STYLES[sign])
        old, new = old + (sign != "+"), new + (sign != "-")


def unread_successor(leaving: Sequence[Memory], successor: Memory) -> str | None:
    """A warning, if a line leaves its file for a memory that this file's readers do not get."""
    for memory in leaving:
        if memory.tracking is None:
            continue
        name = one_line(PurePath(str(memory.source)).name)
        if successor.tracking is None:
            return f"{successor.id} is in no file, so nothing in {name} takes this line's place."
        if left := sorted(set(memory.tracking.readers) - set(successor.tracking.readers)):
            who = " and ".join(_READERS.get(reader, reader.capitalize()) for reader in left)
            return f"{who[0].upper()}{who[1:]} will not read {successor.id}. Consider editing {name}."
    return None
