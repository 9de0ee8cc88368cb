"""A proposal's memories: a pair side by side, and a chain one above another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.text import Text

from librarian.domain.diff import against, compare
from librarian.domain.phrases import day, describe_use
from librarian.domain.reviewing import STAYING, as_shown, fate_of, said, set_against
from librarian.domain.text import counted
from librarian.library import Action, Memory, Proposal
from review_tui.agenda import Choice
from review_tui.cards import Card, Cards, Space, particulars, source
from review_tui.diff import marked
from review_tui.prose import clipped, facts, guide, labelled
from review_tui.theme import BAD, CAUTION, GOOD, QUIET

_FATES = {"keep": GOOD, "retire": BAD, "archive": BAD, "either": CAUTION, "left out": QUIET}
_FATES |= {"add": GOOD, "this project": CAUTION, "everywhere": CAUTION, "inherited": CAUTION}
_MOST_ROWS = 12  # the longest chain; only copies spelt in many ways come to more
_ROWS_BELOW = 5  # for the outcome, and the start of the evidence


@dataclass(frozen=True)
class Members:
    proposal: Proposal
    choice: Choice
    space: Space

    def _fate(self, memory: Memory) -> str:
        return fate_of(memory, self.proposal, self.choice.keep, self.choice.drop)

    def _text(self, memory: Memory, other: Memory, room: int | None) -> Text:
        other = set_against(memory, other, self.proposal)
        return marked(against(memory.text, other.text), added=self._fate(memory) in STAYING, room=room)

    def side_by_side(self) -> RenderableType:
        members, cards = self.proposal.memories, []
        for memory, other in zip(members, reversed(members), strict=True):
            fate = self._fate(memory)
            about, foot = facts(memory.id, said(memory, other)), particulars(memory, self.space, other)
            if self.proposal.action is Action.ADD:  # it has no id, date, use or source yet
                about, foot = facts(memory.type), facts("from an agent's session")
            title = Text.assemble((fate, f"bold {_FATES[fate]}"), " ", about)
            body = self._text(memory, other, self.space.room(across=len(members)))
            cards.append(Card(title, body, foot, _FATES[fate]))
        return Cards(*cards)

    def stacked(self) -> RenderableType:
        """Each against the wording above it. Copies with the same fate share a row."""
        copies = defaultdict(list)
        for memory in as_shown(self.proposal):
            copies[memory.text, self._fate(memory)].append(memory)
        every = list(copies.values())
        rows = every if self.space.full else every[:_MOST_ROWS]
        drawn = [self._row(same, rows[abs(at - 1) % len(rows)][0], len(rows)) for at, same in enumerate(rows)]
        if hidden := sum(map(len, every[len(rows) :])):
            drawn.append(labelled("", guide(f"and {hidden:,} more; <zoom> shows all", QUIET)))
        return Group(*drawn)

    def _row(self, same: Sequence[Memory], other: Memory, among: int) -> RenderableType:
        memory, fate = same[0], self._fate(same[0])
        label = Text(fate + f" ×{len(same):,}" * (len(same) > 1), f"bold {_FATES[fate]}")
        body = self._text(memory, other, self.space.room(down=among))
        who = [memory.id, said(memory, other)]
        use = ["pinned" * memory.pinned, describe_use(memory)]
        if len(same) > 1:
            dates = dict.fromkeys([day(same[-1].created_at), day(memory.created_at)])
            who = [f"{same[-1].id} … {memory.id}", " to ".join(dates)]
            use = [f"{counted(sum(copy.use_count for copy in same), 'use')} in all"]
        if not self.space.full and 2 * among > self.space.height - _ROWS_BELOW:
            who += [source(memory, self.space)] * bool(memory.tracking)
            return labelled(label, Text.assemble(facts(*who), "  ", body, overflow="fold"))
        return labelled(label, Group(body, clipped(facts(*who, *use, source(memory, self.space)))))


def member_label(memory: Memory, proposal: Proposal) -> Text:
    """A member on one line, with what sets it apart in sight."""
    other = next((m for m in reversed(proposal.memories) if m.text != memory.text), memory)
    side = compare(other.text, memory.text)[1]
    first = next((index for index, piece in enumerate(side) if piece.changed), 0)
    lead = "".join(piece.text for piece in side[:first])
    label = Text.assemble((f"{memory.id} {day(memory.created_at)}  ", QUIET))
    label.append(lead if len(lead) <= 36 else "…" + lead[-30:])
    for piece in side[first : first + 20]:
        label.append(piece.text[:200], f"bold {CAUTION}" if piece.changed else "")
    return Text(" ").join(label.split())
