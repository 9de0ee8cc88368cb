"""Questions put to the operator.

Their bindings have priority, and an answer is acted on at once: Textual runs such bindings one after another
in the order typed, so a key typed ahead cannot land on the wrong side of a dialog.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static

from librarian.text.strings import one_line
from review_tui.theme import KEY, QUIET
from review_tui.widgets.prose import clipped

T = TypeVar("T")
CHOICE_KEYS = "1234567890-="  # a row of the keyboard: one for each member of the longest chain


def bindings(**keys: str) -> list[BindingType]:
    """Priority bindings, given as action="its,keys"."""
    return [Binding(names, action, priority=True) for action, names in keys.items()]


class Dialog(ModalScreen[None], Generic[T]):
    BINDINGS: ClassVar = bindings(cancel="escape")
    HINT = "esc cancels"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self.then: Callable[[T], None] = lambda _: None

    def compose(self) -> ComposeResult:
        with Vertical(classes="sheet") as sheet:
            sheet.border_title = Text(self._title)
            sheet.border_subtitle = Text(self.HINT)
            yield from self.contents()

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.focus_chain), None))

    def answer(self, value: T) -> None:
        if self.is_active:
            self.app.pop_screen()
            self.then(value)

    def action_cancel(self) -> None:
        self.app.pop_screen()


class Confirm(Dialog[None]):
    """No has the focus, so that a stray Enter does nothing."""

    BINDINGS: ClassVar = [
        *bindings(yes="y", cancel="n", switch="left,right,tab,shift+tab", press="enter"),
        *bindings(down="down,j", up="up,k", page_down="space,pagedown,J", page_up="pageup,K"),
    ]
    HINT = "y yes · n no"

    def __init__(self, title: str, body: RenderableType, diff: Sequence[RenderableType] = ()) -> None:
        super().__init__(title)
        self._body = body
        self._diff = VerticalScroll(Static(Group(*diff)), can_focus=False, classes="diff")
        self._diff.display = bool(diff)
        if diff:
            self.add_class("tall")
            self.HINT = f"↑↓ and space scroll · {self.HINT}"

    def contents(self) -> ComposeResult:
        yield Static(self._body)
        yield self._diff
        with Horizontal(classes="buttons"):
            yield Button("No", id="no", compact=True, action="screen.cancel")
            yield Button("Yes", id="yes", compact=True, action="screen.yes")

    def action_yes(self) -> None:
        self.answer(None)

    def action_down(self, rows: int = 1) -> None:
        self._diff.scroll_relative(y=rows, animate=False)

    def action_up(self) -> None:
        self.action_down(-1)

    def action_page_down(self) -> None:
        self.action_down(self._diff.size.height - 1)

    def action_page_up(self) -> None:
        self.action_down(1 - self._diff.size.height)

    def action_switch(self) -> None:
        self.focus_next()

    def action_press(self) -> None:
        if self.focused is self.query_one("#yes"):
            self.action_yes()
        else:
            self.action_cancel()


class Choose(Dialog[T]):
    """A decision by a key of its own. Enter makes none."""

    BINDINGS: ClassVar = [
        Binding({"-": "minus", "=": "equals_sign"}.get(key, key), f"choose('{key}')", priority=True)
        for key in CHOICE_KEYS + "b"
    ]

    def __init__(self, title: str, options: dict[str, tuple[Text, T]]) -> None:
        super().__init__(title)
        self._options = options

    def contents(self) -> ComposeResult:
        for key, (label, _) in self._options.items():
            yield Static(Text.assemble((key, KEY), "  ", label), classes="line")

    def action_choose(self, key: str) -> None:
        if key in self._options:
            self.answer(self._options[key][1])


class Pick(Dialog[T]):
    """One of a list, for what decides nothing: a filter, a member, a memory to edit."""

    BINDINGS: ClassVar = [
        *bindings(down="down,j", up="up,k", pick="enter"),
        *(Binding(str(number), f"number({number})", priority=True) for number in range(1, 10)),
    ]
    HINT = "a number, or ↑↓ and enter · esc cancels"

    def __init__(self, title: str, options: Sequence[tuple[Text, T]]) -> None:
        super().__init__(title)
        self._values = [value for _, value in options]
        self._list = OptionList(
            *(
                clipped(Text.assemble((f"{number}  ", KEY) if number < 10 else ("·  ", QUIET), label))
                for number, (label, _) in enumerate(options, 1)
            ),
            compact=True,
        )

    def contents(self) -> ComposeResult:
        yield self._list

    def action_down(self) -> None:
        self._list.action_cursor_down()

    def action_up(self) -> None:
        self._list.action_cursor_up()

    def action_pick(self) -> None:
        self.action_number((self._list.highlighted or 0) + 1)

    def action_number(self, number: int) -> None:
        if number <= len(self._values):
            self.answer(self._values[number - 1])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_number(event.option_index + 1)


def filter_menu(entries: Iterable[tuple[str, T, int | None]]) -> Pick[T]:
    """Each filter comes with the number of rows that it would leave."""
    options = []
    for name, where, count in entries:
        label = Text(one_line(name), QUIET if count == 0 else "")
        options.append((label if count is None else label.append(f"  {count:,}", QUIET), where))
    return Pick("Show", options)


class Search(Dialog[str | None]):
    BINDINGS: ClassVar = bindings(search="enter")
    HINT = "enter filters · esc cancels"

    def __init__(self, title: str, text: str | None, example: str = "any part of a memory's text") -> None:
        super().__init__(title)
        self._field = Input(text, placeholder=example, compact=True, max_length=200)

    def contents(self) -> ComposeResult:
        yield self._field

    def action_search(self) -> None:
        self.answer(self._field.value.strip() or None)
