"""The keys that decide a proposal, a group, or all that is listed."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.text import Text

from librarian.domain.phrases import day
from librarian.domain.reviewing import as_shown, fewest_members, short_path, why_edit
from librarian.domain.text import counted, one_line
from librarian.library import KEEP_BOTH, Action, Change, NeedsEdit, Outcome, Proposal, QueueFilter
from librarian.services.review.sheet import edit_sheet
from review_tui.agenda import Agenda, Choice
from review_tui.desk import Desk
from review_tui.dialogs import CHOICE_KEYS, Choose, Confirm, Pick
from review_tui.editor import ProposalEditor, edit
from review_tui.journal import Step, change_ids
from review_tui.members import member_label
from review_tui.prose import guide, lines
from review_tui.theme import QUIET
from review_tui.working import Job


class Decider:
    """Each method takes a pending proposal, and calls `move_on` once it has been dealt with."""

    def __init__(self, desk: Desk, agenda: Agenda, move_on: Callable[[], None]) -> None:
        self._desk, self._queue, self._agenda, self._move_on = desk, desk.library.queue, agenda, move_on

    def accept(self, proposal: Proposal) -> None:
        if proposal.flaw:
            self._fix(proposal)
            return
        choice = self._agenda.choice(proposal.id)
        if proposal.action is not Action.RESOLVE or choice.keep:
            self._accept(proposal, choice)
            return
        rivals = [memory for memory in as_shown(proposal) if memory.id not in choice.drop]
        options = {
            key: (member_label(m, proposal), m.id) for key, m in zip(CHOICE_KEYS, rivals, strict=False)
        }
        options["b"] = (Text("Keep both: each is true" if len(rivals) == 2 else "Keep them all"), KEEP_BOTH)
        self._desk.ask(
            Choose("Which one holds?", options), lambda id: self._keep(proposal, replace(choice, keep=id))
        )

    def _fix(self, proposal: Proposal) -> None:
        """With no fix, the editor opens: accepting never removes a line."""
        sheet = edit_sheet(proposal)
        if sheet.has_fix:
            self._settled(proposal, self._queue.accept(str(proposal.id)), "fixed")
        elif any(piece.changed for piece in sheet.wrong):
            self.edit(proposal)
        else:
            self._desk.say(guide(sheet.advice))

    def remove(self, proposal: Proposal) -> None:
        """With a fix, the diff on the screen is the fix's, so nobody has seen what would go."""
        if not proposal.flaw:
            self._desk.say(Text("Only a line that the repository disproves can be removed here."))
        elif (sheet := edit_sheet(proposal)).has_fix:
            self._desk.say(guide(sheet.advice))
        else:
            self._settled(proposal, self._queue.accept(str(proposal.id), remove=True), "removed")

    def _settled(self, proposal: Proposal, change: Change | None, how: str) -> None:
        if change:
            step = Step(
                verb="accepted", what=str(proposal.id), changes=(str(change.id),), proposal=proposal.id
            )
            self._done(step, one_line(edit_sheet(proposal).done[how], 200))

    def _keep(self, proposal: Proposal, choice: Choice) -> None:
        """A file is edited only once its diff has been on the screen."""
        if choice.keep != KEEP_BOTH and any(memory.tracking for memory in proposal.memories):
            self._adjust(proposal, choice)
        else:
            self._accept(proposal, choice)

    def _accept(self, proposal: Proposal, choice: Choice) -> None:
        id = str(proposal.id)
        try:
            change = self._queue.accept(id, keep=choice.keep, drop=choice.drop)
        except NeedsEdit as need:
            memory = self._desk.library.memories.get(need.memory)
            edit(self._desk, memory, proposal=id, why=why_edit(proposal, need))
            return
        self._accepted(proposal, choice, change)

    def _accepted(self, proposal: Proposal, choice: Choice, change: Change) -> None:
        id = str(proposal.id)
        self._agenda.choices[id] = Choice() if choice.keep == KEEP_BOTH else choice
        keep = choice.keep or proposal.keep
        retired = [memory for memory in change.memories if memory != keep]
        named = ", ".join(retired) if len(retired) <= 3 else counted(len(retired), "memory", "memories")
        note = f"Kept {keep}" + f", retired {named}" * bool(retired) if keep else f"Archived {named}"
        if proposal.action is Action.ADD:
            note = f"Added {', '.join(change.memories)}"
        elif proposal.action is Action.NOTICE:
            note = "Both lines stay"
        if edited := [short_path(diff.path) for diff in self._desk.library.history.file_changes(change)]:
            note += f". Edited {one_line(', '.join(edited))}"
        self._done(Step(verb="accepted", what=id, changes=(str(change.id),), proposal=id), f"{note}.")

    def reject(self, proposal: Proposal) -> None:
        id = str(proposal.id)
        step = Step(verb="rejected", what=id, changes=(str(self._queue.reject(id).id),), proposal=id)
        self._done(step, "No memory changed, and it will not be asked again.")

    def skip(self, proposal: Proposal) -> None:
        self._done(
            Step(verb="skipped", what=str(proposal.id), proposal=proposal.id), "It stays in the queue."
        )

    def snooze(self, proposal: Proposal) -> None:
        id, now = str(proposal.id), self._desk.library.now()
        due = max(now, proposal.snoozed_until or now)
        if due > now:
            self._queue.snooze(id, 0)
            self._done(Step(verb="woken", what=id, proposal=id, snooze_was=due), "It is back in the queue.")
        else:
            until = self._queue.snooze(id)
            self._done(Step(verb="snoozed", what=id, proposal=id, snooze_was=due), f"Back on {day(until)}.")

    def other(self, proposal: Proposal) -> None:
        choice = self._agenda.choice(proposal.id)
        if proposal.action is Action.ARCHIVE:
            self._desk.say(guide("There is no other one here. <reject> keeps this memory."))
        elif proposal.action is Action.ADD:
            self._desk.say(guide("There is no other one here. <reject> declines this memory."))
        elif proposal.flaw:
            self._desk.say(guide("There is no other one here. <reject> keeps the line as it is."))
        elif proposal.action is Action.NOTICE:
            self._desk.say(guide("A notice retires neither line. <edit> edits one."))
        elif proposal.action is Action.RESOLVE:
            self._agenda.choices[str(proposal.id)] = replace(choice, keep=None)
            self.accept(proposal)
        elif len(proposal.memories) == 2:
            (other,) = proposal.members - {choice.keep or proposal.keep}
            self._keep(proposal, Choice(other))
        else:
            self._pick_member(
                "Which one survives?",
                proposal,
                lambda id: self._adjust(proposal, Choice(id, choice.drop - {id})),
            )

    def leave_out(self, proposal: Proposal) -> None:
        choice = self._agenda.choice(proposal.id)

        def toggle(id: str) -> None:
            drop = choice.drop ^ {id}
            if id == (choice.keep or proposal.keep):
                self._desk.say(guide(f"{id} is the survivor. Pick another with <other> first."))
            elif len(proposal.memories) - len(drop) < fewest_members(proposal):
                self._desk.say(guide("That would leave nothing to do. <reject> leaves them all alone."))
            else:
                self._adjust(proposal, replace(choice, drop=drop))

        if len(proposal.memories) > fewest_members(proposal):
            self._pick_member("Leave out, or put back, which one?", proposal, toggle)
        else:
            self._desk.say(guide("Only a chain has members to spare. <reject> leaves this one alone."))

    def _adjust(self, proposal: Proposal, choice: Choice) -> None:
        self._agenda.choices[str(proposal.id)] = choice
        self._desk.say(guide("Nothing has changed yet. Press <accept> to accept it as shown."))

    def edit(self, proposal: Proposal) -> None:
        def open_editor(id: str) -> None:
            edit(self._desk, self._desk.library.memories.get(id), proposal=proposal.id)

        if proposal.flaw:
            editor = ProposalEditor(self._desk.library, proposal)
            self._desk.ask(editor, lambda change: self._settled(proposal, change, "rewritten"))
        elif proposal.action is Action.ADD:
            editor = ProposalEditor(self._desk.library, proposal)
            self._desk.ask(
                editor, lambda change: self._accepted(proposal, Choice(), change) if change else None
            )
        elif len(proposal.memories) == 1:
            open_editor(proposal.memories[0].id)
        else:
            self._pick_member("Edit which one?", proposal, open_editor)

    def _pick_member(self, title: str, proposal: Proposal, then: Callable[[str], None]) -> None:
        self._desk.ask(Pick(title, [(member_label(m, proposal), m.id) for m in as_shown(proposal)]), then)

    def accept_group(self, proposal: Proposal) -> None:
        self._group(proposal, "accepted", self._agenda.accept_each, self.accept)

    def reject_group(self, proposal: Proposal) -> None:
        self._group(proposal, "rejected", self._queue.reject_each, self.reject)

    def _group(self, proposal: Proposal, verb: str, job: Job, alone: Callable[[Proposal], None]) -> None:
        # Only a group that was on the screen: one that a dream has formed since has not been seen.
        if proposal.group_size > 1:
            ids = self._queue.group_of(str(proposal.id))
            self._many(verb, job, ids, f" for {one_line(proposal.group or '', 40)}")
        else:
            alone(proposal)

    def accept_all(self) -> None:
        agenda = self._agenda
        plain = set(self._queue.needing_no_pick(agenda.waiting))
        skipped = self._desk.journal.skipped()
        ids = [id for id in agenda.waiting if id in plain and id not in skipped]
        unfixed = set(self._queue.ids(QueueFilter(action=Action.EDIT, tier=None, snoozed=None))) - plain
        unfixed &= set(agenda.waiting)
        spared = [
            f"{counted(count, kind)} left for you."
            for kind, count in (
                ("contested proposal", len(agenda.waiting) - len(plain) - len(unfixed)),
                ("unfixed proposal", len(unfixed)),
                ("skipped proposal", len(plain) - len(ids)),
            )
            if count
        ]
        if not ids:
            self._desk.say(Text(" ".join(["Nothing listed can be accepted in one go.", *spared])))
            return
        body = lines(
            [Text(self._kinds(ids)), *map(Text, spared), guide("One <undo> undoes them all.", QUIET)]
        )
        self._desk.ask(
            Confirm(f"Accept {counted(len(ids), 'proposal')}?", body),
            lambda _: self._many("accepted", agenda.accept_each, ids),
        )

    def _kinds(self, ids: Sequence[str]) -> str:
        wanted = set(ids)
        counts = Counter(
            action
            for action in Action
            for id in self._queue.ids(QueueFilter(action=action, tier=None, snoozed=None))
            if id in wanted
        )
        verbs = {Action.NOTICE: "acknowledge"}
        return ", ".join(f"{n:,} to {verbs.get(action, action)}" for action, n in counts.most_common()) + "."

    def _many(self, verb: str, job: Job, ids: Sequence[str], why: str = "") -> None:
        def finished(outcome: Outcome) -> None:
            if changes := change_ids(outcome):
                what = counted(len(changes), "proposal") + why
                self._done(Step(verb=verb, what=what, changes=changes, proposal=ids[0]))
            self._desk.refused(outcome.refused, after=bool(changes))

        self._desk.work(f"Deciding {counted(len(ids), 'proposal')}", job, ids, finished)

    def _done(self, step: Step, note: str = "") -> None:
        self._desk.did(step, Text(note))
        self._agenda.settled = step.proposal if len(step.changes) == 1 else None
        self._move_on()
