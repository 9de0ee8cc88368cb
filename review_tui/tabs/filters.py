"""The menu of filters, each with the number of rows that it would leave."""

from collections.abc import Iterable
from typing import TypeVar

from rich.text import Text

from librarian.text.strings import one_line
from review_tui.theme import QUIET
from review_tui.widgets.dialogs import Pick

F = TypeVar("F")


def filter_menu(entries: Iterable[tuple[str, F, int | None]]) -> Pick[F]:
    options = []
    for name, where, count in entries:
        label = Text(one_line(name), QUIET if count == 0 else "")
        options.append((label if count is None else label.append(f"  {count:,}", QUIET), where))
    return Pick("Show", options)
