"""Small pieces of styled text. Rich parses a plain string as markup, so views hand it `Text` alone."""

import re
from collections.abc import Iterable

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from librarian.text.strings import one_line
from review_tui.commands import cap
from review_tui.theme import ACCENT, KEY, QUIET

_REFERENCE = re.compile(r"<(\w+)>|`([^`]+)`")
_LABEL_WIDTH = 11


def guide(sentence: str, style: str = "") -> Text:
    """Our own words, never a memory's: `<undo>` becomes its key, and a command in backticks stands out."""
    text, at = Text(style=style), 0
    for found in _REFERENCE.finditer(sentence):
        text.append(sentence[at : found.start()])
        text.append(*((cap(found[1]), KEY) if found[1] else (found[2], ACCENT)))
        at = found.end()
    return text.append(sentence[at:])


def facts(*parts: str | None) -> Text:
    return Text(" · ".join(one_line(part, 200) for part in parts if part), QUIET)


def lines(parts: Iterable[Text]) -> Text:
    return Text("\n").join(parts)


def clipped(text: Text) -> Text:
    """The text on one line, cut at the edge."""
    text.no_wrap, text.overflow = True, "ellipsis"
    return text


def labelled(label: str | Text, body: RenderableType) -> Table:
    """A section, with its label in the margin."""
    grid = Table.grid(padding=(0, 1), expand=True)
    grid.add_column(width=_LABEL_WIDTH)
    grid.add_column(ratio=1, overflow="fold")
    grid.add_row(Text(label, f"bold {ACCENT}") if isinstance(label, str) else label, body)
    return grid
