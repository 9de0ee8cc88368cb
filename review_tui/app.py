"""The Textual application."""

import os

from textual import events
from textual.app import App

from librarian.library import Library
from review_tui.desk import Desk
from review_tui.screen import ReviewScreen
from review_tui.theme import DAY, DAY_PALETTE, NIGHT, NIGHT_PALETTE, starting_theme
from review_tui.working import Working


class ReviewApp(App[None]):
    TITLE = "librarian review"
    CSS_PATH = "review.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.desk = Desk(self, library)
        self.ansi_theme_dark, self.ansi_theme_light = NIGHT_PALETTE, DAY_PALETTE
        self.register_theme(NIGHT)
        self.register_theme(DAY)
        self.theme = starting_theme(os.environ)

    def get_default_screen(self) -> ReviewScreen:
        return ReviewScreen(self.desk)

    async def action_quit(self) -> None:
        """Textual's own ctrl+q. Work under way is stopped first, so that the summary counts it."""
        if isinstance(self.screen, Working):
            self.screen.action_cancel()
        else:
            self.exit()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            await self.desk.opened()
        await super().on_event(event)
