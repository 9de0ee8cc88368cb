"""The Queue tab. Its last row is no proposal: it says what is left, and a key too many lands there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partialmethod

from rich.text import Text

from librarian.library import Action, Proposal, ProposalState, QueueFilter
from librarian.services.review.agenda import MORNING
from librarian.services.review.sheet import ProposalSheet
from librarian.text.strings import counted, one_line
from review_tui.journal import Step
from review_tui.tabs.agenda import Agenda
from review_tui.tabs.decide import Decider
from review_tui.tabs.pane import Detail, Pane
from review_tui.tabs.proposal_view import proposal_detail
from review_tui.theme import ACCENT, BAD, CAUTION, GOOD, QUIET
from review_tui.widgets.cards import Space
from review_tui.widgets.dialogs import Search, filter_menu
from review_tui.widgets.prose import guide, lines
from review_tui.workspace import Workspace

_END = "end"
_COLOURS = {
    Action.SUPERSEDE: ACCENT,
    Action.RESOLVE: CAUTION,
    Action.MERGE: "cyan",
    Action.ARCHIVE: QUIET,
    Action.ADD: GOOD,
    Action.NOTICE: "magenta",
    Action.EDIT: BAD,
}
_DECISIONS = (
    "accept", "reject", "snooze", "other", "edit", "remove", "leave_out", "accept_group", "reject_group",
)  # fmt: skip
_DECIDED = {
    ProposalState.ACCEPTED: ("✓", GOOD),
    ProposalState.REJECTED: ("✗", BAD),
    ProposalState.OUTDATED: ("!", CAUTION),
}


class QueuePane(Pane[Proposal | str]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.agenda = Agenda(workspace.library)
        self._decider = Decider(workspace, self.agenda, self._move_on)
        self._sheets: dict[object, ProposalSheet] = {}  # the one last read
        with workspace.guard():
            self.agenda.draw_up(MORNING)

    def recount(self) -> int:
        self.agenda.reread()
        return len(self.agenda.ids) + 1 if self.agenda.ids else 0  # with the last row

    def fetch(self, start: int, size: int) -> Sequence[Proposal | str]:
        ids = self.agenda.ids[start : start + size]
        return [*self.library.queue.get_many(ids), *([_END] if len(ids) < size else [])]

    def heading(self) -> Text:
        agenda, where = self.agenda, self.agenda.where
        left = f"  {len(agenda.waiting):,} left" if agenda.ids else ""
        more = f" · <more> {len(agenda.unlisted):,} more" if agenda.unlisted else ""
        return Text.assemble(
            (agenda.name, "bold"), guide(left + more + (" · <clear> all" if where != MORNING else ""), QUIET)
        )

    def row(self, item: Proposal | str, width: int) -> Text:
        if isinstance(item, str):
            more = len(self.agenda.unlisted)
            return guide(f"  <more> shows {more:,} more" if more else "  the end", QUIET)
        row = self.library.review.row(item)
        mark, word, colour = " ", str(row.action), _COLOURS[row.action]
        if row.state is not ProposalState.PENDING:
            word, (mark, colour) = row.state, _DECIDED[row.state]
        elif row.snoozed_until:
            mark, word, colour = "z", "snoozed", QUIET
        elif row.id in self.workspace.journal.skipped():
            mark, word, colour = "›", "skipped", QUIET
        waits = mark == " "
        return Text.assemble(
            (f"{mark} {word:9} ", colour),
            (f"{one_line(row.project, max(8, width // 5))} ", QUIET),
            (f"[{row.tag}] " if row.tag and waits else "", CAUTION),
            (f"×{row.group_size} " if row.group_size > 1 and waits else "", "magenta"),
            (row.text, "" if waits else QUIET),
        )

    def _sheet(self) -> ProposalSheet | None:
        """Of the row under the cursor. A key acts on the very sheet that was drawn."""
        if not isinstance(item := self.current, Proposal):
            return None
        choice, whole = self.agenda.choice(item.id), self.has_class("zoomed")
        if (key := (item.id, choice, whole, self.workspace.writes)) not in self._sheets:
            self._sheets = {key: self.library.review.sheet(item, choice, whole=whole)}
        return self._sheets[key]

    def detail(self, item: Proposal | str | None, space: Space) -> Detail:
        if sheet := self._sheet():
            return proposal_detail(sheet, space, self.app.console)
        agenda, tally = self.agenda, self.workspace.journal.tally()
        ending = self.library.review.ending(
            agenda.where, listed=len(agenda.ids), waiting=len(agenda.waiting), unlisted=len(agenda.unlisted)
        )
        steps = [f"<{step.command}>  {step.label}" for step in ending.steps]
        done = [f"This morning: {tally}.", ""] if tally else []
        said = [*done, *steps, "<quit>  Quit", "", *ending.advice]
        return Detail(Text(ending.title, f"bold {GOOD}"), [lines(map(guide, said))])

    def offers(self, command: str) -> bool:
        sheet = self._sheet()
        if command in _DECISIONS:
            return bool(sheet and command in sheet.buttons)
        offered = {"skip": sheet, "more": self.agenda.unlisted, "accept_all": self.agenda.waiting}
        return bool(offered.get(command, True))

    def _move_on(self) -> None:
        self.catch_up()
        self.go(self.agenda.next_waiting(self.cursor))

    def return_to(self, step: Step) -> None:
        """Put the cursor on the proposal whose step was undone, listing it if the list has changed since."""
        id = str(step.proposal)
        if id not in self.agenda.ids:
            self.agenda.ids.insert(self.cursor, id)
        self.start_over()
        self.go(self.agenda.ids.index(id))

    def _decide(self, command: str) -> None:
        sheet = self._sheet()
        if sheet and sheet.offers:
            self._decider.carry_out(sheet.offers[command], sheet.row)
        elif command == "skip":
            self._move_on()
        elif sheet:  # it is no longer pending, and its one note says why
            self.workspace.say(Text(one_line(sheet.notes[0].text, 300), CAUTION))
        else:
            self.workspace.say(Text("There is no proposal here to decide."))

    do_accept = partialmethod(_decide, "accept")
    do_reject = partialmethod(_decide, "reject")
    do_skip = partialmethod(_decide, "skip")
    do_snooze = partialmethod(_decide, "snooze")
    do_other = partialmethod(_decide, "other")
    do_edit = partialmethod(_decide, "edit")
    do_remove = partialmethod(_decide, "remove")
    do_leave_out = partialmethod(_decide, "leave_out")
    do_accept_group = partialmethod(_decide, "accept_group")
    do_reject_group = partialmethod(_decide, "reject_group")

    def do_accept_all(self) -> None:
        self.agenda.reread()
        self._decider.accept_together(self.agenda.waiting)

    def do_more(self) -> None:
        cursor, more = self.cursor, self.agenda.unlisted
        self.agenda.ids += more
        self.start_over()
        self.go(cursor)
        self.workspace.say(
            Text(f"Listed {counted(len(more), 'more proposal')}." if more else "All are listed.")
        )

    def do_relist(self) -> None:
        self._show(self.agenda.where)

    def do_clear(self) -> None:
        if self.agenda.where != MORNING:
            self._show(MORNING)

    def do_search(self) -> None:
        where = self.agenda.where
        self.workspace.ask(
            Search("Filter by text", where.text), lambda text: self._show(replace(where, text=text))
        )

    def do_filter(self) -> None:
        menu = self.library.review.narrowings(self.agenda.where)
        self.workspace.ask(filter_menu((each.label, each.where, each.count) for each in menu), self._show)

    def _show(self, where: QueueFilter) -> None:
        self.agenda.draw_up(where)
        self.start_over()
