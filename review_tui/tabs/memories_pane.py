"""The Memories tab: find one, read its life, and pin, archive or edit it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.console import Group, RenderableType
from rich.text import Text

from librarian.domain.ids import number
from librarian.library import Memory, MemoryFilter, MemoryType, State
from librarian.phrases import day, describe_revision, describe_state, minute
from librarian.services.review.agenda import counted_menu
from librarian.text.diff import compare, whole
from librarian.text.strings import counted, one_line
from review_tui.tabs.editor import edit
from review_tui.tabs.pane import Detail, Pane, empty_state
from review_tui.theme import ACCENT, CAUTION, QUIET
from review_tui.widgets.cards import Card, Cards, Space, particulars
from review_tui.widgets.dialogs import Search, filter_menu
from review_tui.widgets.diff import marked
from review_tui.widgets.prose import clipped, facts, guide, labelled
from review_tui.workspace import Workspace

_ACTIVE = MemoryFilter()
_MOST_SHOWN = 12


class MemoriesPane(Pane[Memory]):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._where = _ACTIVE

    def recount(self) -> int:
        return self.library.memories.count(self._where)

    def follow(self, selected: Memory) -> None:
        def rank(row: int) -> int:
            """The list is by falling id, and `bisect` needs a rising key."""
            found = self.fetch(row, 1)
            return -number(found[0].id, "m") if found else 0

        if rank(self.cursor) != (wanted := -number(selected.id, "m")):
            self.cursor = bisect_left(range(self.count), wanted, key=rank)

    def fetch(self, start: int, size: int) -> Sequence[Memory]:
        return self.library.memories.find(self._where, limit=size, offset=start, newest_first=True)

    def heading(self) -> Text:
        where = self._where
        text = where.words and f"“{one_line(where.words, 20)}”"
        name = facts(
            where.state or "any state", "pinned" if where.pinned else "", where.scope, where.type, text
        )
        way_back = " · <clear> all" if where != _ACTIVE else ""
        about = f"  {counted(self.count, 'memory', 'memories')}{way_back}"
        return Text.assemble((name.plain[0].upper() + name.plain[1:], "bold"), guide(about, QUIET))

    def row(self, item: Memory, width: int) -> Text:
        active = item.state is State.ACTIVE
        mark = ("pinned " if item.pinned else "") if active else f"{item.state} "
        text = (one_line(item.text, width), "" if active else QUIET)
        return Text.assemble((f" {item.id:5} ", QUIET), (mark, CAUTION), text)

    def detail(self, item: Memory | None, space: Space) -> Detail:
        if item is None:
            if self._where == _ACTIVE:
                advice = "Try `librarian init` or `librarian add TEXT`. <filter> shows retired ones."
                return empty_state("No active memories", advice)
            advice = "<clear> clears the filter. <filter> can take in retired memories."
            return empty_state("Nothing matches", advice)
        title = Text.assemble(
            (item.id, f"bold {ACCENT}"), "  ", facts(describe_state(item), item.type, item.scope)
        )
        body = marked(whole(item.text), room=space.room())
        card = Card(facts(day(item.created_at)), body, particulars(item, space))
        return Detail(title, [Cards(card), *self._chain(item, space), self._revisions(item, space)])

    def _chain(self, memory: Memory, space: Space) -> Iterator[RenderableType]:
        chain = self.library.memories.chain(memory.id)
        shown = chain if space.full else chain[-_MOST_SHOWN:]
        rows = [
            Text.assemble(
                (f"{'▸' if link.id == memory.id else ' '} {link.id} {day(link.created_at)} ", QUIET),
                (one_line(link.text, space.width), "" if link.state is State.ACTIVE else QUIET),
            )
            for link in shown
        ]
        if len(chain) > 1:
            yield labelled("Chain", Group(*_earlier(len(chain) - len(shown)), *map(clipped, rows)))

    def _revisions(self, memory: Memory, space: Space) -> RenderableType:
        life = self.library.history.revisions_of(memory.id)
        shown = life if space.full else life[-_MOST_SHOWN:]
        rows = _earlier(len(life) - len(shown))
        for revision in shown:
            change, before = revision.change, revision.before
            stamp = f"{change.id} {minute(change.at)} {one_line(change.actor, 20)}  "
            what = f"{change.action}: {one_line(describe_revision(revision), 400)}"
            rows.append(Text.assemble((stamp, QUIET), what))
            if before and before.text != revision.after.text:
                was = marked(compare(before.text, revision.after.text)[0], room=space.room(down=len(shown)))
                rows.append(Text.assemble(("  was: ", QUIET), was, overflow="fold"))
        return labelled("Revisions", Group(*rows))

    def offers(self, command: str) -> bool:
        return command not in ("edit", "pin", "archive") or self.current is not None

    def do_edit(self) -> None:
        if (memory := self.current) and memory.state is State.ACTIVE:
            edit(self.workspace, memory)
        elif memory:
            self.workspace.say(guide(f"{memory.id} is {memory.state}. <archive> brings it back first."))

    def do_pin(self) -> None:
        if (memory := self.current) and memory.pinned:
            self.workspace.report("unpinned", memory.id, self.library.memories.unpin(memory.id))
        elif memory:
            self.workspace.report("pinned", memory.id, self.library.memories.pin(memory.id))

    def do_archive(self) -> None:
        if (memory := self.current) and memory.state is State.ACTIVE:
            self.workspace.report("archived", memory.id, self.library.memories.archive(memory.id))
        elif memory:
            self.workspace.report("unarchived", memory.id, self.library.memories.unarchive(memory.id))

    def do_search(self) -> None:
        where = self._where
        self.workspace.ask(
            Search("Search memories", where.words, "words in any order, or an id"),
            lambda words: self._show(replace(where, words=words)),
        )

    def do_filter(self) -> None:
        where, memories = self._where, self.library.memories
        always = [
            *((str(state), replace(where, state=state)) for state in State),
            ("any state", replace(where, state=None)),
            ("pinned", replace(where, pinned=True)),
        ]
        if_any = [
            *((scope, replace(where, scope=scope)) for scope in memories.scopes()),
            *((str(type), replace(where, type=type)) for type in MemoryType),
        ]
        self.workspace.ask(filter_menu(counted_menu(always, if_any, memories.count)), self._show)

    def do_clear(self) -> None:
        self._show(_ACTIVE)

    def _show(self, where: MemoryFilter) -> None:
        self._where = where
        self.start_over()


def _earlier(count: int) -> list[Text]:
    return [guide(f"{count:,} earlier: <zoom> shows all", QUIET)] if count else []
