"""Rewording a memory, or a line of a file."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static, TextArea
from textual.widgets.text_area import Selection

from librarian.domain.reviewing import short_path
from librarian.domain.text import one_line, visible
from librarian.library import Change, LibrarianError, Library, Memory, Proposal, Refused
from librarian.services.review.sheet import edit_sheet
from review_tui.desk import Desk, complaint
from review_tui.dialogs import Dialog, bindings
from review_tui.journal import Step
from review_tui.prose import guide
from review_tui.theme import QUIET


class Editor(Dialog[Change | None]):
    """It saves before it closes, so that a refusal costs the operator no typing."""

    BINDINGS: ClassVar = bindings(save="ctrl+s")
    HINT = "ctrl+s saves · esc cancels"

    def __init__(self, title: str, text: str, note: str, selection: tuple[int, int] | None = None) -> None:
        """`selection` is where some words of the first line start and end. Without it, the cursor is last."""
        super().__init__(title)
        # A text area would send control characters to the terminal, so it gets stand-ins.
        self._stand_ins = {c: f"⟨U+{ord(c):04X}⟩" for c in set(text) if visible(c) != c}
        shown = str.maketrans(self._stand_ins)
        self._field = TextArea(text.translate(shown), compact=True, highlight_cursor_line=False)
        self._selection = [(0, len(text[:at].translate(shown))) for at in selection or ()]
        self._note = Static(Text(note, QUIET), classes="note")

    def contents(self) -> ComposeResult:
        yield self._field
        yield self._note

    def on_mount(self) -> None:
        self._field.move_cursor(self._field.document.end)
        if self._selection:
            self._field.selection = Selection(*self._selection)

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
        raise NotImplementedError


class MemoryEditor(Editor):
    def __init__(self, library: Library, memory: Memory, note: str) -> None:
        where = f"Saving edits {one_line(short_path(str(memory.source)))}. " * bool(memory.tracking)
        super().__init__(f"Edit {memory.id}", memory.text, f"{where}New wording counts as said now. {note}")
        self._library, self._memory = library, memory

    def _save(self, text: str) -> Change | None:
        seen, self._memory = self._memory, self._library.memories.get(self._memory.id)
        if self._memory.text != seen.text:
            raise Refused(
                f"{seen.id} was reworded by c{self._memory.revision} while you typed. Nothing was changed.",
                hint="save again to replace that wording with yours",
            )
        try:
            return self._library.memories.edit(seen.id, text)
        finally:  # a refusal has shown what the file now says, so the next save may replace that
            self._memory = self._library.memories.get(seen.id)


class ProposalEditor(Editor):
    """For a proposed memory, or the line of an edit. Saving is accepting the proposal in those words."""

    HINT = "ctrl+s accepts · esc cancels"

    def __init__(self, library: Library, proposal: Proposal) -> None:
        if proposal.flaw:
            sheet = edit_sheet(proposal)
            note = f"{one_line(sheet.proof, 300)}.\n{one_line(sheet.editing, 300)}"
            super().__init__(f"Edit {one_line(sheet.short_place)}", sheet.draft, note, sheet.selection)
        else:
            note = "New wording counts as said now. Saving adds the memory."
            super().__init__(f"Reword {proposal.id}", proposal.memories[0].text, note)
        self._library, self._proposal = library, str(proposal.id)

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

    desk.ask(MemoryEditor(desk.library, memory, f"{outdated}\n{why}".strip()), edited)
