"""Carries out what a sheet offers for a key. The choices and their words are the presenter's."""

from collections.abc import Callable, Sequence

from rich.text import Text

from librarian.domain.proposal import SNOOZE_DAYS
from librarian.library import Change, Outcome
from librarian.services.review.offers import NEW_MEMORY, Offer, Option
from librarian.services.review.sheet import ProposalRow
from librarian.text.strings import counted, visible
from review_tui.journal import Step, change_ids
from review_tui.tabs.agenda import Agenda
from review_tui.tabs.editor import ProposalEditor, edit
from review_tui.theme import CAUTION, QUIET
from review_tui.widgets.dialogs import CHOICE_KEYS, Choose, Confirm, Pick
from review_tui.widgets.file_view import whole_diff
from review_tui.widgets.progress import Job
from review_tui.widgets.prose import guide
from review_tui.workspace import Workspace


class Decider:
    """It calls `move_on` once a proposal has been dealt with."""

    def __init__(self, workspace: Workspace, agenda: Agenda, move_on: Callable[[], None]) -> None:
        self._workspace, self._agenda, self._move_on = workspace, agenda, move_on
        self._queue = workspace.library.queue

    def carry_out(self, offer: Offer, row: ProposalRow) -> None:
        workspace, id, choice, editing = self._workspace, row.id, offer.choice, offer.editing

        def picked(next_offer: Offer) -> None:
            self.carry_out(next_offer, row)

        def decided(change: Change | None, verb: str = "accepted") -> None:
            if change:
                self._agenda.choices.pop(id, None)
                note = offer.text.replace(NEW_MEMORY, "".join(change.memories[:1]))
                self._done(Step(verb=verb, what=id, changes=(str(change.id),), proposal=id), note)

        match offer.kind:
            case "pick":
                workspace.ask(
                    Pick(offer.text, [(_label(each), each.offer) for each in offer.options]), picked
                )
            case "decide":
                numbered = dict(zip(CHOICE_KEYS, (o for o in offer.options if not o.key), strict=False))
                keyed = numbered | {each.key: each for each in offer.options if each.key}
                workspace.ask(
                    Choose(offer.text, {key: (_label(o), o.offer) for key, o in keyed.items()}), picked
                )
            case "accept" if choice:
                decided(self._queue.accept(id, keep=choice.keep, drop=choice.drop, remove=choice.remove))
            case "reject":
                decided(self._queue.reject(id), "rejected")
            case "reword" if editing:
                workspace.ask(ProposalEditor(workspace.library, id, editing), decided)
            case "edit" if editing:
                edit(workspace, workspace.library.memories.get(str(editing.memory)), editing, id)
            case "skip":
                self._done(Step(verb="skipped", what=id, proposal=id), offer.text)
            case "snooze" | "wake":
                due = row.snoozed_until or workspace.library.now()
                verb, days = ("woken", 0) if offer.kind == "wake" else ("snoozed", SNOOZE_DAYS)
                self._queue.snooze(id, days)
                self._done(Step(verb=verb, what=id, proposal=id, snooze_was=due), offer.text)
            case "accept_group":
                self.accept_together(offer.ids, offer.text)
            case "reject_group":
                self._many("rejected", self._queue.reject_each, offer.ids, offer.text)
            case _:
                if choice:
                    self._agenda.choices[id] = choice
                workspace.say(guide(offer.advice))

    def accept_together(self, ids: Sequence[str], shared: str = "") -> None:
        """A group, which `shared` describes, or else all that is listed. Edits to files are shown first."""
        skipped = set() if shared else self._workspace.journal.skipped()
        batch = self._workspace.library.review.batch(ids, self._agenda.choices, skipped)

        def accept(_: None = None) -> None:
            self._many("accepted", self._agenda.accept_each, batch.ids, shared)

        if not batch.ids:
            self._workspace.say(Text(" ".join(batch.sentences)))
        elif shared and not batch.files and len(batch.ids) == len(ids):
            accept()
        else:
            summary = Text(" ".join([*batch.sentences, ""])) + guide("One <undo> undoes them all.", QUIET)
            self._workspace.ask(Confirm(batch.title, summary, list(whole_diff(batch.files))), accept)

    def _many(self, verb: str, job: Job, ids: Sequence[str], shared: str) -> None:
        def finished(outcome: Outcome) -> None:
            if changes := change_ids(outcome):
                what = counted(len(changes), "proposal") + shared
                self._done(Step(verb=verb, what=what, changes=changes, proposal=ids[0]))
            self._workspace.refused(outcome.refused, after=bool(changes))

        self._workspace.work(f"Deciding {counted(len(ids), 'proposal')}", job, ids, finished)

    def _done(self, step: Step, note: str = "") -> None:
        self._workspace.did(step, Text(visible(note)))
        self._agenda.settled = step.proposal if len(step.changes) == 1 else None
        self._move_on()


def _label(option: Option) -> Text:
    """On one line, with what sets it apart in sight."""
    words = [(piece.text, f"bold {CAUTION}" if piece.changed else "") for piece in option.words]
    if len(words) > 1 and not option.words[0].changed and len(words[0][0]) > 30:
        words[0] = ("…" + words[0][0][-24:], "")
    name = (f"{visible(option.name)}  " if option.name else "", QUIET)
    return Text(" ").join(Text.assemble(name, *words).split())
