"""The frame around the tabs: the header, warnings, the message line and the footer. Keys arrive here."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.events import Click
from textual.screen import Screen
from textual.widgets import Static

from librarian.domain.times import EARLIEST
from librarian.library import Status
from librarian.phrases import sparkline
from librarian.text.strings import one_line
from review_tui.commands import HISTORY, KEYS, MEMORIES, QUEUE, TABS, commands_for
from review_tui.help import Help, footer
from review_tui.journal import Step
from review_tui.tabs.history_pane import HistoryPane
from review_tui.tabs.memories_pane import MemoriesPane
from review_tui.tabs.pane import Pane
from review_tui.tabs.queue_pane import QueuePane
from review_tui.theme import ACCENT, CAUTION, DAY, NIGHT, QUIET, SELECTED
from review_tui.widgets.prose import facts, guide
from review_tui.workspace import Workspace

_WATCH_SECONDS = 3


class ReviewScreen(Screen[None]):
    # With priority, Textual finishes one key's action before it looks at the next key.
    BINDINGS: ClassVar = [Binding(key, f"press('{key}')", priority=True) for key in KEYS]
    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "narrow"), (120, "wide")]  # type: ignore[misc]

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.tab = QUEUE
        self.queue = QueuePane(workspace)
        self._panes: dict[str, Pane[Any]] = {
            QUEUE: self.queue,
            HISTORY: HistoryPane(workspace),
            MEMORIES: MemoriesPane(workspace),
        }
        self._bars = {name: Static(id=name) for name in ("header", "warning", "message", "footer")}
        self._status: Status | None = None
        self._status_at = -1
        self._seen: object = None
        self._drawing = False
        workspace.redraw = self.redraw

    @property
    def pane(self) -> Pane[Any]:
        return self._panes[self.tab]

    def compose(self) -> ComposeResult:
        header, warning, message, keys = self._bars.values()
        yield from (header, warning, *self._panes.values(), message, keys)

    def on_mount(self) -> None:
        self._open(QUEUE)
        self.set_interval(_WATCH_SECONDS, self.look_again)
        self.redraw()

    async def action_press(self, key: str) -> None:
        for command in commands_for(self.tab):
            if key in command.keys:
                self.workspace.say(Text())
                with self.workspace.guard():
                    method = f"do_{command.name}"
                    getattr(self.pane if hasattr(self.pane, method) else self, method)()
                self.redraw()

    async def on_click(self, event: Click) -> None:
        """A tab's name, or an entry in the footer, stands for its key."""
        if key := event.style.meta.get("key"):
            await self.action_press(key)

    def look_again(self) -> None:
        """Notice what another process has done. The cursor stays where it is."""
        if self.is_active:
            with self.workspace.guard():
                status = self.workspace.library.status()
                # A dream that is due is due "now", which would always look like news.
                seen = self.workspace.library.history.log(limit=1), replace(status, next_dream=EARLIEST)
                if seen == self._seen:
                    return
                self._seen = seen
                self.workspace.writes += 1
            self.redraw()

    def redraw(self) -> None:
        """Soon, and once for a burst of keys."""
        if not self._drawing:
            self._drawing = True
            self.app.call_later(self._draw)

    def _draw(self) -> None:
        self._drawing = False
        if not self.is_attached:
            return
        width, commands = self.size.width - 2, commands_for(self.tab)
        with self.workspace.guard():
            if self._status_at != self.workspace.writes:
                self._status, self._status_at = self.workspace.library.status(), self.workspace.writes
            self.pane.draw()
            commands = [command for command in commands if self.pane.offers(command.name)]
        self._bars["header"].update(self._header(width), layout=False)
        self._bars["footer"].update(footer(commands, width), layout=False)
        self._bars["message"].update(self.workspace.message)
        warnings = self._status.warnings if self._status else ()
        self._bars["warning"].display = bool(warnings)
        if warnings:
            text = Text(f"! {one_line('; '.join(warnings), max(20, 2 * width - 40))}", CAUTION)
            self._bars["warning"].update(text.append_text(guide(" · see `librarian doctor`", QUIET)))

    def _header(self, width: int) -> Text:
        text = Text()
        for number, tab in enumerate(TABS, 1):
            here = tab == self.tab
            label = Text(f"[{number} {tab}]" if here else f" {number} {tab} ")
            label.stylize(f"bold {ACCENT} {SELECTED}" if here else QUIET)
            label.stylize(Style(meta={"key": str(number)}))
            text.append_text(label).append(" ")
        if status := self._status:
            last = status.last_dream
            counts = [
                f"{status.pending:,} pending",
                f"health {sparkline(status.health)} {status.health[-1]}" if status.health else "",
                f"{status.doubtful:,} maybe" if status.doubtful else "",
                f"{status.snoozed:,} snoozed" if status.snoozed else "",
                f"dream {last.id} applied {last.applied:,}" if last and last.applied else "",
            ]
            while len(text) + len(facts(*counts)) > width and counts:
                counts.pop()
            text.append(" " * (width - len(text) - len(facts(*counts)))).append_text(facts(*counts))
        return text

    def _open(self, tab: str) -> None:
        self.tab = tab
        for name, pane in self._panes.items():
            pane.display = name == tab

    def do_queue(self) -> None:
        self._open(QUEUE)

    def do_history(self) -> None:
        self._open(HISTORY)

    def do_memories(self) -> None:
        self._open(MEMORIES)

    def do_next_tab(self) -> None:
        self._open(TABS[(TABS.index(self.tab) + 1) % len(TABS)])

    def do_undo(self) -> None:
        def show(step: Step) -> None:
            if step.proposal:
                self.queue.return_to(step)

        self.workspace.undo(show)

    def do_theme(self) -> None:
        self.app.theme = DAY.name if self.app.theme == NIGHT.name else NIGHT.name

    def do_help(self) -> None:
        self.workspace.ask(Help(self.tab))

    def do_quit(self) -> None:
        self.app.exit()
