"""The menu of filters, each with the number of rows that it would leave."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.text import Text

from librarian.domain.text import one_line
from review_tui.dialogs import Pick
from review_tui.theme import QUIET

F = TypeVar("F")
_MOST_COUNTED = 60  # a count is a query, and the menu should open at once


def filter_menu(
    always: Sequence[tuple[str, F]], if_any: Sequence[tuple[str, F]], count: Callable[[F], int]
) -> Pick[F]:
    """The first kind keep their numbers from day to day. The second are left out when empty."""
    options = []
    for index, (name, where) in enumerate([*always, *if_any]):
        found = count(where) if index < _MOST_COUNTED else None
        if found != 0 or index < len(always):
            label = Text(one_line(name), QUIET if found == 0 else "")
            options.append((label if found is None else label.append(f"  {found:,}", QUIET), where))
    return Pick("Show", options)
