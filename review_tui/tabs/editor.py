"""Rewording a memory, or a line of a file."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.widgets import Static, TextArea
from textual.widgets.text_area import Selection

from librarian.library import Change, LibrarianError, Library, Memory, Refused
from librarian.services.review.offers import Editing, memory_editing
from librarian.text.strings import visible
from review_tui.journal import Step
from review_tui.theme import CAUTION, QUIET
from review_tui.widgets.dialogs import Dialog, bindings
from review_tui.workspace import Workspace, complaint


class Editor(Dialog[Change | None]):
    """It saves before it closes, so that a refusal costs the operator no typing."""

    BINDINGS: ClassVar = bindings(save="ctrl+s")
    HINT = "ctrl+s saves · esc cancels"

    def __init__(self, editing: Editing, text: str) -> None:
        super().__init__(editing.title)
        # A text area would send control characters to the terminal, so it gets stand-ins.
        self._stand_ins = {c: f"⟨U+{ord(c):04X}⟩" for c in set(text) if visible(c) != c}
        shown = str.maketrans(self._stand_ins)
        self._field = TextArea(text.translate(shown), compact=True, highlight_cursor_line=False)
        self._selection = [(0, len(text[:at].translate(shown))) for at in editing.selection or ()]
        self._note = Static(Text(visible(editing.note), QUIET), classes="note")
        self._expendable = {self._field.text}  # the text as it came, and as it was at each warning

    def contents(self) -> ComposeResult:
        yield self._field
        yield self._note

    def on_mount(self) -> None:
        self._field.move_cursor(self._field.document.end)
        if self._selection:
            self._field.selection = Selection(*self._selection)

    def action_cancel(self) -> None:
        if self._field.text in self._expendable:
            super().action_cancel()
            return
        self._expendable.add(self._field.text)
        self._note.update(Text("Discard what you typed? esc again discards it, or go on typing.", CAUTION))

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
    def __init__(self, library: Library, memory: Memory, editing: Editing) -> None:
        super().__init__(editing, memory.text)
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

    def __init__(self, library: Library, proposal: str, editing: Editing) -> None:
        super().__init__(editing, editing.draft)
        self._library, self._proposal = library, proposal

    def _save(self, text: str) -> Change:
        return self._library.queue.accept(self._proposal, text=text)


def edit(
    workspace: Workspace, memory: Memory, editing: Editing | None = None, proposal: str | None = None
) -> None:
    def edited(change: Change | None) -> None:
        if change is None:
            workspace.say(Text(f"{memory.id} is as it was."))
            return
        step = Step(verb="edited", what=memory.id, changes=(str(change.id),), proposal=proposal)
        workspace.did(step, Text("The next dream looks again."))

    workspace.ask(MemoryEditor(workspace.library, memory, editing or memory_editing(memory)), edited)
