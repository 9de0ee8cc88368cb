"""The History tab: every change, the dreams' included, and rolling one back."""

from collections.abc import Iterator, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from librarian.library import Change, ChangeAction, Memory, Revision
from librarian.phrases import day, describe_change, describe_dream, describe_revision, minute
from librarian.services.review.cards import file_edits
from librarian.text.diff import compare, whole
from librarian.text.strings import counted, one_line
from review_tui.tabs.pane import Detail, Pane, empty_state
from review_tui.theme import ACCENT, BAD, CAUTION, GOOD, QUIET
from review_tui.widgets.cards import Card, Cards, Space
from review_tui.widgets.dialogs import Confirm, Pick
from review_tui.widgets.diff import marked
from review_tui.widgets.file_view import file_diffs
from review_tui.widgets.progress import Working
from review_tui.widgets.prose import facts, guide, labelled, lines
from review_tui.workspace import Workspace

_MOST_SHOWN = 12
_MOST_IN_FULL = 200
_DREAMS_OFFERED = 60


class HistoryPane(Pane[Change]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._dream: str | None = None
        self._samples: dict[str, Memory] = {}  # a memory of each change, to know its row by

    def recount(self) -> int:
        count = self.library.history.count(dream=self._dream)
        if self.count and self.cursor and not self._dream:
            self.cursor += count - self.count  # new ones arrive at the top: stay on the same change
        return count

    def fetch(self, start: int, size: int) -> Sequence[Change]:
        changes = self.library.history.log(dream=self._dream, limit=size, offset=start)
        self._samples |= self.library.memories.get_many(c.memories[0] for c in changes if c.memories)
        return changes

    def heading(self) -> Text:
        name = f"Dream {self._dream}" if self._dream else "Latest first"
        about = f"  {counted(self.count, 'change')}" + (" · <clear> all" if self._dream else "")
        return Text.assemble((name, "bold"), guide(about, QUIET))

    def row(self, item: Change, width: int) -> Text:
        about = item.proposal or ", ".join(item.undoes[:_MOST_SHOWN])
        if item.action in (ChangeAction.IMPORT, ChangeAction.TRACK):
            about = counted(len(item.memories), "memory", "memories")
        elif item.memories and not item.undoes:
            about = one_line(self._samples[item.memories[0]].text, width)
        return Text.assemble(
            (f" {item.id:4} {day(item.at)[5:]} ", QUIET),
            (f"{item.dream} " if item.dream else "", "magenta"),
            (f"{item.action} ", ACCENT),
            ("(undone) " if item.undone_by else "", CAUTION),
            (about, QUIET if item.undone_by else ""),
        )

    def detail(self, item: Change | None, space: Space) -> Detail:
        if item is None and self._dream:
            return empty_state("This dream changed no memory", "<clear> shows every change.")
        if item is None:
            advice = "`librarian init` or `librarian import PATH` makes the first."
            return empty_state("No changes yet", advice)
        actor = f"dream {item.dream}" if item.dream else item.actor
        title = Text.assemble(
            (f"{item.id} {item.action}", f"bold {ACCENT}"), "  ", facts(minute(item.at), actor)
        )
        if item.undone_by:
            outcome = labelled(
                "Undone", Text(f"by {item.undone_by}. Rolling that back makes this change again.")
            )
        else:
            dream = f"; <roll_back_dream> all of dream {item.dream}" if item.dream else ""
            outcome = labelled("To undo", guide(f"<roll_back> rolls back this change{dream}."))
        diffs = file_diffs(file_edits(self.library.history.file_changes(item)), space, 7 if space.airy else 4)
        return Detail(title, [Text(describe_change(item)), *diffs, *self._revisions(item, space)], [outcome])

    def _revisions(self, change: Change, space: Space) -> Iterator[RenderableType]:
        revisions = self.library.history.revisions(change, limit=_MOST_IN_FULL if space.full else _MOST_SHOWN)
        if revisions:
            yield Group(*(_revision(revision, space, len(revisions)) for revision in revisions))
        elif change.proposal:
            members = self.library.queue.get(change.proposal).memories[:_MOST_SHOWN]
            yield Group(*(labelled(m.id, marked(whole(m.text), room=space.room(down=2))) for m in members))
        if more := len(change.memories) - len(revisions):
            yield labelled("", Text(f"and {more:,} more", QUIET))

    def offers(self, command: str) -> bool:
        change = self.current
        offered = {"roll_back": change, "roll_back_dream": change and change.dream}
        return bool(offered.get(command, True))

    def do_roll_back(self) -> None:
        if change := self.current:
            arrival = change.action in (ChangeAction.ADD, ChangeAction.IMPORT)
            effect = "What it brought in is archived." if arrival else "What it changed is put back."
            self._roll_back(str(change.id), f"{change.id} {describe_change(change)}.", effect)

    def do_roll_back_dream(self) -> None:
        if (change := self.current) and change.dream:
            made = counted(self.library.history.count(dream=change.dream), "change")
            self._roll_back(change.dream, f"That dream made {made}.", "No dream makes them again unasked.")
        else:
            self.workspace.say(guide("No dream made this change. <filter> finds a dream's changes."))

    def _roll_back(self, target: str, *sentences: str) -> None:
        finished = partial(self.workspace.report, "rolled back", target)
        # One change may hold thousands of memories, so this always goes to a thread.
        working = Working(f"Rolling back {target}", self.library.history.rollback_each, [target])
        self.workspace.ask(
            Confirm(f"Roll back {target}?", lines(map(Text, sentences))),
            lambda _: self.workspace.ask(working, finished),
        )

    def do_filter(self) -> None:
        options: list[tuple[Text, str | None]] = [(Text("every change"), None)]
        for dream in self.library.history.dreams(limit=_DREAMS_OFFERED):
            warning = one_line(" ".join(dream.warnings))
            options.append((Text.assemble(describe_dream(dream), (f"  {warning}", CAUTION)), dream.id))
        self.workspace.ask(Pick("Show", options), self._show)

    def do_clear(self) -> None:
        self._show(None)

    def _show(self, dream: str | None) -> None:
        self._dream = dream
        self.start_over()


def _revision(revision: Revision, space: Space, among: int) -> RenderableType:
    before, after = revision.before, revision.after
    if before is None or before.text == after.text:
        text = marked(whole(after.text), room=space.room(down=among))
        return labelled(after.id, Group(Text(one_line(describe_revision(revision), 400), CAUTION), text))
    old, new = compare(before.text, after.text)
    room = space.room(across=2, down=among)
    return Cards(
        Card(Text(f"{after.id} before", BAD), marked(old, room=room), Text()),
        Card(Text("after", GOOD), marked(new, added=True, room=room), facts(describe_revision(revision))),
    )
