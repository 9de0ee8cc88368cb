"""The footer and the help, both read off the registry."""

from collections.abc import Sequence
from typing import ClassVar

from rich.style import Style
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from review_tui.commands import ANYWHERE, COMMANDS, TABS, Command
from review_tui.theme import ACCENT, ADDED, GOOD, KEY, REMOVED
from review_tui.widgets.dialogs import Dialog, bindings

_GAP = "  "


def footer(commands: Sequence[Command], width: int) -> Text:
    """As many as fit, in the registry's order. Undo and help are never left out."""
    entries = {
        command.name: Text.assemble(
            (command.caps[0], KEY),
            f" {command.label}",
            style=Style(meta={"key": command.keys[0]}),
        )
        for command in commands
        if command.label
    }
    optional = [name for name in entries if name not in ("undo", "help")]
    while optional and sum(len(entry) + len(_GAP) for entry in entries.values()) - len(_GAP) > width:
        del entries[optional.pop()]
    return Text(_GAP).join(entries.values())


class Help(Dialog[None]):
    BINDINGS: ClassVar = bindings(cancel="question_mark,q,enter", down="j,space", up="k")
    HINT = "↑↓ scroll · esc closes"

    def __init__(self, tab: str) -> None:
        super().__init__("Keys")
        self._tab = tab

    def contents(self) -> ComposeResult:
        grid = Table.grid(padding=(0, 2))
        for tab in dict.fromkeys([self._tab, ANYWHERE, *TABS]):
            grid.add_row(Text(tab, f"bold {ACCENT}"))
            for command in COMMANDS:
                if command.tab == tab:
                    grid.add_row(Text(" ".join(command.caps), KEY), Text(command.help))
            grid.add_row()
        grid.add_row(
            Text("[-old-]", REMOVED), Text("Wrong words, or only in the memory that would be retired")
        )
        grid.add_row(Text("{+new+}", ADDED), Text("Their fix, or only in the memory that would be kept"))
        grid.add_row(Text("▲▲▲ ▼", GOOD), Text("How strongly a reason argues for, or against"))
        grid.add_row(Text("×3", "magenta"), Text("Three proposals share one substitution"))
        yield VerticalScroll(Static(grid))

    def action_down(self) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=5, animate=False)

    def action_up(self) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=-5, animate=False)
