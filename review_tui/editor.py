"""Rewording a memory."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static, TextArea

from librarian.domain.reviewing import short_path
from librarian.domain.text import one_line, visible
from librarian.library import Change, LibrarianError, Library, Memory, Proposal, Refused
from review_tui.desk import Desk, complaint
from review_tui.dialogs import Dialog, bindings
from review_tui.journal import Step
from review_tui.prose import guide
from review_tui.theme import QUIET


class Editor(Dialog[Change | None]):
    """It saves before it closes, so that a refusal costs the operator no typing."""

    BINDINGS: ClassVar = bindings(save="ctrl+s")
    HINT = "ctrl+s saves · esc cancels"

    def __init__(self, library: Library, memory: Memory, note: str, title: str = "") -> None:
        super().__init__(title or f"Edit {memory.id}")
        self._library, self._memory = library, memory
        # A text area would send control characters to the terminal, so it gets stand-ins.
        self._stand_ins = {c: f"⟨U+{ord(c):04X}⟩" for c in set(memory.text) if visible(c) != c}
        self._field = TextArea(
            memory.text.translate(str.maketrans(self._stand_ins)), compact=True, highlight_cursor_line=False
        )
        where = f"Saving edits {one_line(short_path(str(memory.source)))}. " * bool(memory.tracking)
        self._note = Static(Text(f"{where}New wording counts as said now. {note}", QUIET), classes="note")

    def contents(self) -> ComposeResult:
        yield self._field
        yield self._note

    def on_mount(self) -> None:
        self._field.move_cursor(self._field.document.end)

    def action_save(self) -> None:
        text = self._field.text
        for character, stand_in in self._stand_ins.items():
            text = text.replace(stand_in, character)
        try:
            change = self._save(text)
        except LibrarianError as error:
            self._note.update(complaint(error))
        else:
            self.answer(change)

    def _save(self, text: str) -> Change | None:
        seen, self._memory = self._memory, self._library.memories.get(self._memory.id)
        if self._memory.text != seen.text:
            raise Refused(
                f"{seen.id} was reworded by c{self._memory.revision} while you typed. Nothing was changed.",
                hint="save again to replace that wording with yours",
            )
        return self._library.memories.edit(seen.id, text)


class DraftEditor(Editor):
    """A proposed memory is in no store yet, so saving it is accepting it."""

    HINT = "ctrl+s accepts · esc cancels"

    def __init__(self, library: Library, proposal: Proposal) -> None:
        super().__init__(library, proposal.memories[0], "Saving adds the memory.", f"Reword {proposal.id}")
        self._proposal = str(proposal.id)

    def _save(self, text: str) -> Change:
        return self._library.queue.accept(self._proposal, text=text)


def edit(desk: Desk, memory: Memory, *, proposal: str | None = None, why: str = "") -> None:
    outdated = f"That outdates {proposal or 'any proposal that holds it'}; the next dream looks again."

    def edited(change: Change | None) -> None:
        if change is None:
            desk.say(Text(f"{memory.id} is as it was."))
            return
        step = Step(verb="edited", what=memory.id, changes=(str(change.id),), proposal=proposal)
        desk.did(step, guide(outdated))

    desk.ask(Editor(desk.library, memory, f"{outdated}\n{why}".strip()), edited)
