"""The Queue tab. Its last row is no proposal: it says what is left, and a key too many lands there."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.text import Text

from librarian.domain.reviewing import fewest_members
from librarian.domain.text import counted, one_line
from librarian.library import Action, Proposal, ProposalState, QueueFilter, Tier
from librarian.services.review.sheet import headline
from review_tui.agenda import BEST, MORNING, Agenda
from review_tui.cards import Space
from review_tui.deciding import Decider
from review_tui.desk import Desk
from review_tui.dialogs import Search
from review_tui.filters import filter_menu
from review_tui.journal import Step
from review_tui.pane import Detail, Pane
from review_tui.proposal_view import View, outdated_note, proposal_detail
from review_tui.prose import facts, guide, lines
from review_tui.queue_ending import ending
from review_tui.theme import ACCENT, BAD, CAUTION, GOOD, QUIET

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
_RARE = (Action.ADD, Action.NOTICE, Action.EDIT)  # offered as filters only when there are any
_DECIDED = {
    ProposalState.ACCEPTED: ("✓", GOOD),
    ProposalState.REJECTED: ("✗", BAD),
    ProposalState.OUTDATED: ("!", CAUTION),
}


class QueuePane(Pane[Proposal | str]):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.agenda = Agenda(desk.library)
        self._decider = Decider(desk, self.agenda, self._move_on)
        with desk.guard():
            self.agenda.draw_up(MORNING)

    def recount(self) -> int:
        self.agenda.reread()
        return len(self.agenda.ids) + bool(self.agenda.ids)

    def fetch(self, start: int, size: int) -> Sequence[Proposal | str]:
        ids = self.agenda.ids[start : start + size]
        return [*self.library.queue.get_many(ids), *[_END] * (len(ids) < size)]

    def heading(self) -> Text:
        agenda, where = self.agenda, self.agenda.where
        name = "Most useful first"
        if where != MORNING:
            name = facts(
                "maybe" * (where.tier is Tier.MAYBE),
                "snoozed" * bool(where.snoozed),
                where.action,
                where.scope,
                where.text and f"“{one_line(where.text, 20)}”",
            ).plain
        elif agenda.unlisted and len(agenda.ids) == BEST:
            name = f"The best {BEST}"
        left = f"  {len(agenda.waiting):,} left" * bool(agenda.ids)
        more = f" · <more> {len(agenda.unlisted):,} more" * bool(agenda.unlisted)
        return Text.assemble(
            (name, "bold"), guide(left + more + " · <clear> all" * (where != MORNING), QUIET)
        )

    def row(self, item: Proposal | str, width: int) -> Text:
        if isinstance(item, str):
            more = len(self.agenda.unlisted)
            return guide(f"  <more> shows {more:,} more" if more else "  the end", QUIET)
        mark, word, colour = " ", str(item.action), _COLOURS[item.action]
        if item.state is not ProposalState.PENDING:
            word, (mark, colour) = item.state, _DECIDED[item.state]
        elif item.snoozed_until and item.snoozed_until > self.library.now():
            mark, word, colour = "z", "snoozed", QUIET
        elif item.id in self.desk.journal.skipped():
            mark, word, colour = "›", "skipped", QUIET
        return Text.assemble(
            (f"{mark} {word:9} ", colour),
            (f"×{item.group_size} " if item.group_size > 1 and mark == " " else "", "magenta"),
            (one_line(headline(item), width), "" if mark == " " else QUIET),
        )

    def detail(self, item: Proposal | str | None, space: Space) -> Detail:
        if isinstance(item, Proposal):
            return proposal_detail(View(self.library, item, self.agenda.choice(item.id), space))
        title, *rest = ending(self.desk, self.agenda)
        return Detail(Text(title, f"bold {GOOD}"), [lines(map(guide, rest))])

    def offers(self, command: str) -> bool:
        item = self.current
        proposal = item if isinstance(item, Proposal) and item.state is ProposalState.PENDING else None
        if command in ("accept", "reject", "snooze", "edit"):
            return proposal is not None
        return {
            "skip": isinstance(item, Proposal),
            "other": bool(proposal and proposal.keep),
            "remove": bool(proposal and proposal.flaw and proposal.flaw.removable and proposal.fix is None),
            "leave_out": bool(proposal and len(proposal.memories) > fewest_members(proposal)),
            "accept_group": bool(proposal and proposal.group_size > 1),
            "reject_group": bool(proposal and proposal.group_size > 1),
            "more": bool(self.agenda.unlisted),
            "accept_all": bool(self.agenda.waiting),
        }.get(command, True)

    def _move_on(self) -> None:
        self.catch_up()
        self.go(self.agenda.next_waiting(self.cursor))

    def return_to(self, step: Step) -> None:
        """Put the cursor on the proposal whose step was undone, listing it if the list has changed since."""
        id = str(step.proposal)
        if id not in self.agenda.ids:
            self.agenda.ids.insert(self.cursor, id)
        if step.verb == "accepted":
            self.agenda.choices.pop(id, None)
        self.start_over()
        self.go(self.agenda.ids.index(id))

    def _decide(self, decision: Callable[[Proposal], None]) -> None:
        item = self.current
        if not isinstance(item, Proposal):
            self.desk.say(Text("There is no proposal here to decide."))
        elif item.state is ProposalState.OUTDATED:
            self.desk.say(Text.assemble((f"{item.id} is outdated: ", CAUTION), outdated_note(item)))
        elif item.state is not ProposalState.PENDING:
            self.desk.say(
                guide(f"{item.id} is already {item.state}. <undo> or tab <history> takes that back.")
            )
        else:
            decision(item)

    def do_accept(self) -> None:
        self._decide(self._decider.accept)

    def do_reject(self) -> None:
        self._decide(self._decider.reject)

    def do_skip(self) -> None:
        if isinstance(item := self.current, Proposal) and item.state is ProposalState.PENDING:
            self._decider.skip(item)
        else:
            self._move_on()

    def do_snooze(self) -> None:
        self._decide(self._decider.snooze)

    def do_other(self) -> None:
        self._decide(self._decider.other)

    def do_edit(self) -> None:
        self._decide(self._decider.edit)

    def do_remove(self) -> None:
        self._decide(self._decider.remove)

    def do_leave_out(self) -> None:
        self._decide(self._decider.leave_out)

    def do_accept_group(self) -> None:
        self._decide(self._decider.accept_group)

    def do_reject_group(self) -> None:
        self._decide(self._decider.reject_group)

    def do_accept_all(self) -> None:
        self.agenda.reread()
        self._decider.accept_all()

    def do_more(self) -> None:
        cursor, more = self.cursor, self.agenda.unlisted
        self.agenda.ids += more
        self.start_over()
        self.go(cursor)
        self.desk.say(Text(f"Listed {counted(len(more), 'more proposal')}." if more else "All are listed."))

    def do_relist(self) -> None:
        self._show(self.agenda.where)

    def do_clear(self) -> None:
        if self.agenda.where != MORNING:
            self._show(MORNING)

    def do_search(self) -> None:
        where = self.agenda.where
        self.desk.ask(
            Search("Filter by text", where.text), lambda text: self._show(replace(where, text=text))
        )

    def do_filter(self) -> None:
        """All but the first narrow the present filter."""
        where = self.agenda.where
        always = [
            ("the morning's queue", MORNING),
            ("maybe: the doubtful ones", replace(where, tier=Tier.MAYBE, snoozed=False)),
            ("snoozed", replace(where, tier=None, snoozed=True)),
            *((str(action), replace(where, action=action)) for action in Action if action not in _RARE),
        ]
        scopes = [(scope, replace(where, scope=scope)) for scope in self.library.memories.scopes()]
        rare = [(str(action), replace(where, action=action)) for action in _RARE]
        self.desk.ask(filter_menu(always, [*rare, *scopes], self.library.queue.count), self._show)

    def _show(self, where: QueueFilter) -> None:
        self.agenda.draw_up(where)
        self.start_over()
