"""The Textual application."""

import asyncio
import os

from textual import events
from textual.app import App
from textual.widgets import Input, TextArea

from librarian.library import Library
from review_tui.screen import ReviewScreen
from review_tui.theme import DAY, DAY_PALETTE, NIGHT, NIGHT_PALETTE, starting_theme
from review_tui.widgets.progress import Working
from review_tui.workspace import Workspace


class ReviewApp(App[None]):
    TITLE = "librarian review"
    CSS_PATH = "review.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.workspace = Workspace(self, library)
        self.ansi_theme_dark, self.ansi_theme_light = NIGHT_PALETTE, DAY_PALETTE
        self.register_theme(NIGHT)
        self.register_theme(DAY)
        self.theme = starting_theme(os.environ)

    def get_default_screen(self) -> ReviewScreen:
        return ReviewScreen(self.workspace)

    async def action_quit(self) -> None:
        """Textual's own ctrl+q. Work under way is stopped first, so that the summary counts it."""
        if isinstance(self.screen, Working):
            self.screen.action_cancel()
        else:
            self.exit()

    async def on_event(self, event: events.Event) -> None:
        """Keep keys in the order typed, however quickly they come."""
        if isinstance(event, events.Key) and not event.is_forwarded:
            await self.workspace.opened()
            if not event.is_printable and await self._edit_with(event.key):
                return
        await super().on_event(event)

    async def _edit_with(self, key: str) -> bool:
        """Textual would let Enter overtake the letters before it, and letters overtake Backspace."""
        field = self.focused
        if not isinstance(field, Input | TextArea):
            return False
        caught_up = asyncio.Event()
        if field.call_later(caught_up.set):
            await caught_up.wait()
        active = self.active_bindings.get(key)
        return bool(active and active.node is field and await self.run_action(active.binding.action, field))
