"""What the tabs share: the library, the journal, the message line, and the way to ask a question."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from rich.text import Text
from textual.app import App
from textual.widget import AwaitMount

from librarian.library import LibrarianError, Library, Outcome, StoreError
from librarian.text.strings import counted, one_line
from review_tui.journal import Journal, Step, change_ids
from review_tui.theme import ACCENT, BAD, GOOD, QUIET
from review_tui.widgets.dialogs import Dialog
from review_tui.widgets.progress import BATCH, Job, Working
from review_tui.widgets.prose import guide

T = TypeVar("T")
_LONGEST_MESSAGE = 300


def complaint(error: LibrarianError) -> Text:
    message = one_line(error.message, _LONGEST_MESSAGE)
    text = Text(f"! {message}", BAD)
    return text.append(f"\n  hint: {one_line(error.hint, _LONGEST_MESSAGE)}", ACCENT) if error.hint else text


class Workspace:
    def __init__(self, app: App[None], library: Library) -> None:
        self.library = library
        self.journal = Journal()
        self.message = Text()
        self.writes = 0  # goes up whenever the store may have changed; a tab that is behind reads it again
        self.redraw: Callable[[], None] = lambda: None
        self._app = app
        self._opening: AwaitMount | None = None

    @contextmanager
    def guard(self) -> Iterator[None]:
        """An expected failure becomes a message. What was on the screen may be the cause, so it is reread."""
        try:
            yield
        except LibrarianError as error:
            self.message = complaint(error)
            self.writes += 1

    def say(self, message: Text) -> None:
        self.message = message

    def did(self, step: Step, note: Text | None = None) -> None:
        self.journal.steps.append(step)
        self.writes += 1
        done = Text(f"{step.verb.capitalize()} {step.what}.", GOOD)
        self.say(Text(" ").join([done, *filter(None, [note]), guide("<undo> undoes.", QUIET)]))

    def report(self, verb: str, what: str, outcome: Outcome) -> None:
        """For a request about one thing, which was either carried out or refused."""
        if outcome.changes:
            self.did(Step(verb=verb, what=what, changes=change_ids(outcome)))
        self.refused(outcome.refused, after=False)

    def refused(self, errors: Sequence[LibrarianError], *, after: bool) -> None:
        """Report the first refusal, `after` the message about what did go through."""
        if errors:
            self.writes += 1
            count = Text(f" {len(errors):,} refused:\n", BAD)
            self.say(Text.assemble(*([self.message, count] if after else []), complaint(errors[0])))

    def ask(self, dialog: Dialog[T], then: Callable[[T], None] = lambda _: None) -> None:
        def answered(value: T) -> None:
            with self.guard():
                then(value)
            self.redraw()

        dialog.then = answered
        self._opening = self._app.push_screen(dialog)

    async def opened(self) -> None:
        """Wait until a dialog that has just been asked for can take keys."""
        opening, self._opening = self._opening, None
        if opening:
            await opening

    def work(self, title: str, job: Job, ids: Sequence[str], then: Callable[[Outcome], None]) -> None:
        """A few at once, so that keys typed ahead keep their meaning; many in a thread."""
        if len(ids) <= BATCH:
            then(job(ids))
        else:
            self.ask(Working(title, job, ids), then)

    def undo(self, then: Callable[[Step], None]) -> None:
        steps = self.journal.steps
        if not steps:
            self.say(guide("Nothing is left to undo. Tab <history> rolls back what was done before."))
            return

        def undone(outcome: Outcome) -> None:
            reversed_ = {id for change in outcome.changes for id in change.undoes}
            left = tuple(id for id in step.changes if id not in reversed_)
            # What a stop or a failing disk left can be tried again. A refusal would only bar older steps.
            if left and (not outcome.refused or isinstance(outcome.refused[-1], StoreError)):
                steps.append(replace(step, changes=left))
            elif left:
                self.journal.standing.append(replace(step, changes=left))
            self.writes += 1
            share = f" ({len(reversed_):,} of {len(step.changes):,})" if left else ""
            self.say(Text(f"Undone{share}: {step.verb} {step.what}.", GOOD))
            self.refused(outcome.refused, after=bool(reversed_))
            then(step)

        step = steps.pop()
        if step.proposal and step.snooze_was:
            days = (step.snooze_was - self.library.now()) / timedelta(days=1)
            try:
                self.library.queue.snooze(step.proposal, max(0, days))
            except StoreError:
                steps.append(step)
                raise
        self.work("Undoing", self.library.history.rollback_each, step.changes[::-1], undone)

    def summary(self) -> str:
        done = self.journal.tally() or "Nothing changed"
        try:
            waiting = self.library.queue.count()
        except LibrarianError:
            return f"{done}."
        left = counted(waiting, "proposal waits", "proposals wait") if waiting else "the queue is clear"
        return f"{done}; {left}."
