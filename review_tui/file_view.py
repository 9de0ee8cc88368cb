"""How a file changes, and who stops reading a line."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from librarian.domain.reviewing import numbered, short_path
from librarian.domain.text import counted, one_line, visible
from librarian.library import FileDiff
from review_tui.cards import Space
from review_tui.prose import clipped, guide, labelled
from review_tui.theme import BAD, CAUTION, GOOD, QUIET

_ROWS, _AIRY_ROWS, _FULL_ROWS = 4, 7, 2000
_STYLES = {"-": BAD, "+": GOOD, " ": QUIET}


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
    for number, sign, line in numbered(diff):
        text = line if space.full else line[: space.width - 1]
        # In brackets, the sign cannot be taken for a list's own dash.
        mark = "   " if sign == " " else f"[{sign}]"
        yield Text(f"{number:3} {mark} {visible(text).expandtabs(4)}", _STYLES[sign])
