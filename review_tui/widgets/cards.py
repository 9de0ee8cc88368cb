"""A memory in a frame, and two of them side by side."""

from dataclasses import dataclass
from pathlib import PurePath

from rich import box
from rich.console import Console, ConsoleOptions, RenderResult
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from librarian.library import Memory
from librarian.phrases import place, short_path
from librarian.services.review.cards import use_of
from review_tui.theme import FAINT
from review_tui.widgets.prose import facts, lines

_FRAME = 4  # columns of border and padding
_ROWS_BESIDE_TEXT = 8  # a card's frame and facts, the first reasons, and the outcome


@dataclass(frozen=True)
class Space:
    """The detail pane's size. In `full`, nothing is folded or left out."""

    width: int
    height: int
    full: bool = False

    @property
    def airy(self) -> bool:
        return self.full or self.height >= 24

    def room(self, *, across: int = 1, down: int = 1) -> int | None:
        """Cells for each text, where so many stand side by side and one above another."""
        rows = max(2, (self.height - _ROWS_BESIDE_TEXT * (1 + self.airy)) // down)
        return None if self.full else rows * max(10, self.width // across - 2 * _FRAME)


@dataclass(frozen=True)
class Card:
    title: Text
    body: Text
    foot: Text
    border: str = FAINT
    under: Text | None = None  # in the bottom of the frame


class Cards:
    """Side by side and of one height, with their feet in line."""

    def __init__(self, *cards: Card) -> None:
        self._cards = cards

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width // len(self._cards)
        inner = max(2, width - _FRAME)
        bodies = [list(card.body.wrap(console, inner)) for card in self._cards]
        feet = [
            list(card.foot.wrap(console, inner, overflow="fold")) if card.foot else [] for card in self._cards
        ]
        tall, deep = max(map(len, bodies)), max(map(len, feet))
        grid = Table.grid()
        panels = []
        for card, body, foot in zip(self._cards, bodies, feet, strict=True):
            content = lines([*body, *[Text()] * (tall - len(body)), *foot, *[Text()] * (deep - len(foot))])
            content.no_wrap, content.overflow = True, "crop"
            grid.add_column(width=width)
            panels.append(
                Panel(
                    content,
                    box.ROUNDED,
                    title=card.title,
                    title_align="left",
                    subtitle=card.under,
                    subtitle_align="left",
                    border_style=card.border,
                )
            )
        grid.add_row(*panels)
        yield grid


def source(memory: Memory, space: Space) -> str:
    name = memory.source
    if name and not space.full:
        name = short_path(name) if memory.tracking else PurePath(name).name
    return place(name, memory.line)


def _use(memory: Memory) -> str:
    return " · ".join(filter(None, ("pinned" if memory.pinned else "", use_of(memory))))


def particulars(memory: Memory, space: Space, *beside: Memory) -> Text:
    """Use and source, on one line if those of every card `beside` it fit too. Given room, the rest."""
    cards = {memory, *beside}
    widest = max(facts(_use(each), source(each, space)).cell_len for each in cards)
    rows = [facts(_use(memory)), facts(source(memory, space))]
    if widest <= space.width // len(cards) - _FRAME:
        rows = [facts(_use(memory), source(memory, space))]
    if space.airy:
        tags = " ".join(f"#{tag}" for tag in memory.tags)
        strength = "" if memory.tracking else f"strength {memory.strength:.2f}"
        rows = [Text(), *rows, facts(memory.type, strength, tags)]
        if memory.heading:
            rows.append(facts(f"under {memory.heading}"))
    return lines(rows)
