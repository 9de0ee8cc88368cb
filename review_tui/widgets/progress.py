"""Long work in a thread, behind a progress bar."""

import threading
from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.widgets import ProgressBar

from librarian.library import Outcome, StoreError
from review_tui.widgets.dialogs import Dialog

Job = Callable[[Sequence[str]], Outcome]

BATCH = 50  # about a third of a second's work, which is how soon the bar moves and a stop takes effect


class Working(Dialog[Outcome]):
    """It swallows keys, since nobody can tell which proposal the cursor will be on afterwards."""

    HINT = "esc stops"

    def __init__(self, title: str, job: Job, ids: Sequence[str]) -> None:
        super().__init__(title)
        self._job, self._ids = job, ids
        self._bar = ProgressBar(len(ids) if len(ids) > BATCH else None, show_eta=False)
        self._stop = threading.Event()

    def contents(self) -> ComposeResult:
        yield self._bar

    def on_mount(self) -> None:
        self.run_worker(self._work, thread=True)

    def on_unmount(self) -> None:
        self._stop.set()

    def action_cancel(self) -> None:
        self._stop.set()

    def _work(self) -> None:
        total = Outcome()
        for start in range(0, len(self._ids), BATCH):
            outcome = self._job(self._ids[start : start + BATCH])
            total.changes.extend(outcome.changes)
            total.refused.extend(outcome.refused)
            if self._stop.is_set() or any(isinstance(error, StoreError) for error in outcome.refused):
                break
            self.call_later(self._bar.advance, BATCH)
        self.app.call_later(self.answer, total)
