"""What each key does to a pending proposal. A screen carries an offer out, and decides nothing itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from librarian.domain.memory import Memory
from librarian.domain.proposal import KEEP_BOTH, SNOOZE_DAYS, Action, Proposal
from librarian.phrases import day, short_path
from librarian.services.review.cards import Words, as_shown, card, fewest_members, name_of
from librarian.services.review.edit_sheet import EditSheet
from librarian.services.review.preview import Choice, Preview
from librarian.text.strings import counted, one_line

NEW_MEMORY = "{new}"  # in the text of an accepted `add`, for the id that the memory gets
_MOST_OPTIONS = 60
_NO_OTHER = {
    Action.ARCHIVE: "There is no other one here. <reject> keeps this memory.",
    Action.ADD: "There is no other one here. <reject> declines this memory.",
    Action.EDIT: "There is no other one here. <reject> keeps the line as it is.",
    Action.NOTICE: "A notice retires neither line. <edit> edits one.",
}


@dataclass(frozen=True, kw_only=True)
class Option:
    name: str
    words: list[Words]
    offer: "Offer"
    key: str | None = None  # None: its number


@dataclass(frozen=True, kw_only=True)
class Editing:
    title: str
    note: str
    draft: str = ""
    selection: tuple[int, int] | None = None
    memory: str | None = None  # the one to edit, for the kind "edit"


@dataclass(frozen=True)
class Offer:
    """By `kind`:

    say: the key does not apply; give `advice`.
    adjust: remember `choice`, and give `advice`.
    pick, decide: ask `text`, and carry out the offer of the option. Enter answers no `decide`.
    accept (with `choice`), reject, skip, snooze, wake: do that, then say `text`.
    reword: open `editing`, accept in the operator's words, then say `text`.
    edit: open `editing` on its memory.
    accept_group, reject_group: do that to `ids`, which `text` describes.
    """

    kind: Literal[
        "say", "adjust", "pick", "decide", "accept", "reject", "skip", "snooze", "wake", "reword", "edit",
        "accept_group", "reject_group",
    ]  # fmt: skip
    text: str = ""
    advice: str = ""
    choice: Choice | None = None
    options: list[Option] = field(default_factory=list)
    editing: Editing | None = None
    ids: Sequence[str] = ()


def _say(advice: str) -> Offer:
    return Offer("say", advice=advice)


def _adjust(choice: Choice) -> Offer:
    return Offer("adjust", advice="Nothing has changed yet. <accept> accepts it as shown.", choice=choice)


def memory_editing(memory: Memory, proposal: str | None = None, why: str | None = None) -> Editing:
    file = f"Saving edits {short_path(str(memory.source))}." if memory.tracking else ""
    outdates = f"That outdates {proposal or 'any proposal that holds it'}; the next dream looks again."
    note = " ".join(filter(None, (why, file, "New wording counts as said now.", outdates)))
    return Editing(title=f"Edit {one_line(name_of(memory))}", note=one_line(note, 2000), memory=memory.id)


@dataclass(frozen=True)
class Offers:
    proposal: Proposal
    choice: Choice
    preview: Preview
    edit: EditSheet | None
    group: Sequence[str]  # the proposal, and those that share its substitution
    now: datetime

    def by_command(self) -> dict[str, Offer]:
        offers = {
            "accept": self._accept(),
            "reject": Offer("reject", "No memory changed, and it will not be asked again."),
            "skip": Offer("skip", "It stays in the queue."),
            "snooze": self._snooze(),
            "other": self._other(),
            "edit": self._edit(),
            "remove": self._remove(),
            "leave_out": self._leave_out(),
        }
        if len(self.group) < 2:
            return offers | {"accept_group": offers["accept"], "reject_group": offers["reject"]}
        shared = f" for {one_line(self.proposal.group or '', 40)}"
        return offers | {
            "accept_group": Offer("accept_group", shared, ids=self.group),
            "reject_group": Offer("reject_group", shared, ids=self.group),
        }

    @property
    def _keep(self) -> str | None:
        return self.choice.keep or self.proposal.keep

    def _accept(self) -> Offer:
        """With no fix, the editor opens: accepting never removes a line."""
        if edit := self.edit:
            if edit.has_fix:
                return Offer("accept", edit.done["fixed"], choice=Choice())
            return self._edit() if edit.has_wrong_words else _say(edit.advice)
        if self.proposal.action is Action.RESOLVE and not self._keep:
            return self._which_holds()
        for memory in self.proposal.memories:
            if memory.id == self.preview.needs_edit:
                return Offer("edit", editing=memory_editing(memory, self.proposal.id, self.preview.obstacle))
        files = ", ".join(file.short_path for file in self.preview.files)
        result = f"Edited {one_line(files)}." if files else self._result(self.choice)
        return Offer("accept", result, choice=self.choice)

    def _result(self, choice: Choice) -> str:
        proposal, keep = self.proposal, choice.keep or self.proposal.keep
        if proposal.action is Action.ADD:
            return f"Added {NEW_MEMORY}."
        if proposal.action is Action.NOTICE or keep == KEEP_BOTH:
            return "Both lines stay." if len(proposal.memories) == 2 else "They all stay."
        names = {memory.id: name_of(memory) for memory in proposal.memories if memory.id not in choice.drop}
        kept = names.pop(str(keep), None)
        gone = ", ".join(names.values()) if len(names) <= 3 else counted(len(names), "memory", "memories")
        return f"Kept {kept}, retired {gone}." if kept else f"Archived {gone}."

    def _keeping(self, choice: Choice) -> Offer:
        """A file is edited only once its diff has been on the screen."""
        if choice.keep != KEEP_BOTH and any(memory.tracking for memory in self.proposal.memories):
            return _adjust(choice)
        return Offer("accept", self._result(choice), choice=choice)

    def _which_holds(self) -> Offer:
        drop = self.choice.drop
        rivals = self._options(lambda memory: self._keeping(Choice(memory.id, drop)), leaving=drop)
        words = [Words("Keep both: each is true" if len(rivals) == 2 else "Keep them all", False)]
        both = Option(name="", words=words, offer=self._keeping(Choice(KEEP_BOTH, drop)), key="b")
        return Offer("decide", "Which one holds?", options=[*rivals, both])

    def _snooze(self) -> Offer:
        if (until := self.proposal.snoozed_until) and until > self.now:
            return Offer("wake", "It is back in the queue.")
        return Offer("snooze", f"Back on {day(self.now + timedelta(days=SNOOZE_DAYS))}.")

    def _other(self) -> Offer:
        if advice := _NO_OTHER.get(self.proposal.action):
            return _say(advice)
        if self.proposal.action is Action.RESOLVE:
            return self._which_holds()
        if len(self.proposal.memories) == 2:
            return self._keeping(Choice(min(self.proposal.members - {self._keep})))
        drop = self.choice.drop
        options = self._options(lambda m: _adjust(Choice(m.id, tuple(id for id in drop if id != m.id))))
        return Offer("pick", "Which one survives?", options=options)

    def _leave_out(self) -> Offer:
        spare = len(self.proposal.memories) - fewest_members(self.proposal)

        def toggle(memory: Memory) -> Offer:
            drop = tuple(sorted({*self.choice.drop} ^ {memory.id}))
            if memory.id == self._keep:
                return _say(f"{memory.id} is the survivor. Pick another with <other> first.")
            if len(drop) > spare:
                return _say("That would leave nothing to do. <reject> leaves them all alone.")
            return _adjust(replace(self.choice, drop=drop))

        if spare < 1:
            return _say("Only a chain has members to spare. <reject> leaves this one alone.")
        return Offer("pick", "Leave out, or put back, which one?", options=self._options(toggle))

    def _edit(self) -> Offer:
        proposal = self.proposal
        if edit := self.edit:
            title, note = f"Edit {one_line(edit.short_place)}", f"{one_line(edit.proof, 300)}. {edit.editing}"
            editing = Editing(title=title, note=note, draft=edit.draft, selection=edit.selection)
            return Offer("reword", edit.done["rewritten"], editing=editing)
        if proposal.action is Action.ADD:
            note = "New wording counts as said now. Saving adds the memory."
            editing = Editing(title=f"Reword {proposal.id}", note=note, draft=proposal.memories[0].text)
            return Offer("reword", self._result(Choice()), editing=editing)
        options = self._options(lambda memory: Offer("edit", editing=memory_editing(memory, proposal.id)))
        return options[0].offer if len(options) == 1 else Offer("pick", "Edit which one?", options=options)

    def _remove(self) -> Offer:
        """With a fix, the diff on the screen is the fix's, so nobody has seen what would go."""
        if not self.edit:
            return _say("Only a line that the repository disproves can be removed here.")
        if self.edit.has_fix or not self.edit.removable:
            return _say(self.edit.advice)
        return Offer("accept", self.edit.done["removed"], choice=Choice(remove=True))

    def _options(self, offer: Callable[[Memory], Offer], leaving: Sequence[str] = ()) -> list[Option]:
        return [
            Option(name=name, words=words, offer=offer(memory))
            for memory, name, words in self._labels
            if memory.id not in leaving
        ]

    @cached_property
    def _labels(self) -> list[tuple[Memory, str, list[Words]]]:
        """Each member on one line, with what sets it apart in sight."""
        labels = []
        for memory in as_shown(self.proposal)[:_MOST_OPTIONS]:
            others = (each for each in reversed(self.proposal.memories) if each.text != memory.text)
            shown = card(memory, next(others, memory))
            lead, *rest = shown.words
            if rest and not lead.changed and len(lead.text) > 200:
                lead = Words("…" + lead.text[-120:], False)
            words = [Words(piece.text[:200], piece.changed) for piece in (lead, *rest[:20])]
            labels.append((memory, f"{shown.name} {shown.said}", words))
        return labels
