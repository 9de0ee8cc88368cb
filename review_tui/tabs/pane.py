"""A tab: a list that reads only the rows in sight, and the detail of the row under the cursor."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rich.console import Group, RenderableType
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.widgets import Static

from review_tui.theme import ACCENT, SELECTED
from review_tui.widgets.cards import Space
from review_tui.widgets.prose import guide, lines
from review_tui.workspace import Workspace

T = TypeVar("T")
_READ_AHEAD = 8


@dataclass(frozen=True)
class Detail:
    """The `sections` scroll; the `outcome` stays in sight below them."""

    title: Text
    sections: Sequence[RenderableType]
    outcome: Sequence[RenderableType] = ()


def empty_state(title: str, advice: str) -> Detail:
    return Detail(Text(title, "bold"), [guide(advice)])


class Rows(Static):
    ALLOW_SELECT = False

    def __init__(self, pane: "Pane[T]") -> None:
        super().__init__()
        self._pane = pane

    def on_click(self, event: events.Click) -> None:
        if at := event.get_content_offset(self):
            self._go(self._pane.top + at.y)

    def on_mouse_scroll_down(self) -> None:
        self._go(self._pane.cursor + 1)

    def on_mouse_scroll_up(self) -> None:
        self._go(self._pane.cursor - 1)

    def on_resize(self) -> None:
        self._pane.workspace.redraw()

    def _go(self, row: int) -> None:
        with self._pane.workspace.guard():
            self._pane.go(row)
        self._pane.workspace.redraw()


class Pane(Container, Generic[T]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.library = workspace, workspace.library
        self.count = self.cursor = self.top = 0
        self._items: dict[int, T] = {}
        self._read_at = -1
        self._rows = Rows(self)
        self._body, self._outcome = Static(classes="body"), Static(classes="outcome")
        self._scroll = VerticalScroll(self._body, self._outcome, can_focus=False)
        self._detail = Container(self._scroll, classes="detail")

    def recount(self) -> int:
        """The number of rows, now that the store may have changed."""
        raise NotImplementedError

    def follow(self, selected: T) -> None:
        """Where rows can shift, put the cursor back on this item."""

    def fetch(self, start: int, size: int) -> Sequence[T]:
        raise NotImplementedError

    def heading(self) -> Text:
        raise NotImplementedError

    def row(self, item: T, width: int) -> Text:
        raise NotImplementedError

    def detail(self, item: T | None, space: Space) -> Detail:
        """With no item, the empty state."""
        raise NotImplementedError

    def offers(self, command: str) -> bool:
        """Whether the command deserves its place in the footer just now."""
        return True

    def compose(self) -> ComposeResult:
        yield self._rows
        yield self._detail

    def on_resize(self) -> None:
        self.workspace.redraw()

    def catch_up(self) -> None:
        if self._read_at != self.workspace.writes:
            selected = self._items.get(self.cursor)
            self._items.clear()
            self.count = self.recount()
            if selected is not None:
                self.follow(selected)
            self._read_at = self.workspace.writes
            self.cursor = max(0, min(self.cursor, self.count - 1))

    def start_over(self) -> None:
        """Another list is to be shown."""
        self._read_at = -1
        self.go(0)

    def item(self, index: int) -> T | None:
        self.catch_up()
        if index < self.count and index not in self._items:
            start = max(0, index - 1)
            self._items.update(enumerate(self.fetch(start, self._page + _READ_AHEAD), start))
        return self._items.get(index)

    @property
    def current(self) -> T | None:
        self.catch_up()
        return self.item(self.cursor)

    @property
    def _page(self) -> int:
        return max(1, self._rows.size.height)

    def go(self, row: int) -> None:
        self.catch_up()
        self.cursor = max(0, min(row, self.count - 1))
        self._scroll.scroll_home(animate=False, immediate=True)

    def draw(self) -> None:
        self.catch_up()
        self._draw_rows()
        width, height = self._detail.size
        space = Space(width - 1, height, full=self.has_class("zoomed"))
        detail = self.detail(self.current, space)
        self._detail.border_title = Text.assemble(" ", detail.title, " ")
        gap = [Text()] if space.airy else []
        self._body.update(Group(*(part for section in detail.sections for part in (*gap, section)), *gap))
        self._outcome.update(Group(*detail.outcome))
        self._outcome.display = bool(detail.outcome)

    def _draw_rows(self) -> None:
        page, width = self._page, max(4, self._rows.size.width)
        margin = min(3, (page - 1) // 2)
        self.top = max(self.cursor + margin + 1 - page, min(self.top, self.cursor - margin))
        self.top = max(0, min(self.top, self.count - page))
        drawn = []
        for index in range(self.top, min(self.top + page, self.count)):
            if (item := self.item(index)) is not None:
                here = index == self.cursor
                line = Text.assemble(("▌" if here else " ", ACCENT), self.row(item, width - 1))
                line.truncate(width, overflow="ellipsis", pad=True)
                line.stylize(Style.parse(SELECTED) if here else Style())
                drawn.append(line)
        self._rows.border_title = Text.assemble(" ", self.heading(), " ")
        self._rows.update(lines(drawn), layout=False)

    def do_down(self) -> None:
        self.go(self.cursor + 1)

    def do_up(self) -> None:
        self.go(self.cursor - 1)

    def do_page_down(self) -> None:
        self.go(self.cursor + self._page)

    def do_page_up(self) -> None:
        self.go(self.cursor - self._page)

    def do_first(self) -> None:
        self.go(0)

    def do_last(self) -> None:
        self.go(sys.maxsize)

    def do_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.call_after_refresh(self.workspace.redraw)

    def do_read_on(self) -> None:
        self._scroll.scroll_relative(y=self._scroll.size.height // 2, animate=False)

    def do_read_back(self) -> None:
        self._scroll.scroll_relative(y=-(self._scroll.size.height // 2), animate=False)
