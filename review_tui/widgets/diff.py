"""A word diff that reads without colour: [-removed-] and {+added+}."""

import re

from rich.cells import cell_len
from rich.text import Text

from librarian.text.diff import Piece, Side
from review_tui.theme import ADDED, QUIET, REMOVED

_BROKEN_WORD = re.compile(r"^\S{0,12} ")
_CONTEXT = 24  # characters that stay on each side of a change when a text is folded


def marked(side: Side, *, added: bool = False, room: int | None = None) -> Text:
    """One side, folded to about `room` cells: unchanged stretches give way first, then the end."""
    opening, closing, style = ("{+", "+}", ADDED) if added else ("[-", "-]", REMOVED)
    left = sum(_cells(piece) for piece in side)
    folded = room is not None and left > room
    if room is not None and folded:
        side, left = _folded(side, left - room), room
    text = Text(overflow="fold")
    for piece in side:
        body = piece.text.replace("\n", " ↵ ") if folded else piece.text
        if cut := folded and _cells(piece) > left:
            body = _start(body, max(left, _CONTEXT))
        text.append(*((opening + body + closing, style) if piece.changed else (body, "")))
        left -= _cells(piece)
        if cut:
            break
    return text.append("\n(enter shows all)", QUIET) if folded else text


def _cells(piece: Piece) -> int:
    # A line break wastes, on average, about half of a card's line.
    return cell_len(piece.text) + 4 * piece.changed + 16 * piece.text.count("\n")


def _start(text: str, cells: int) -> str:
    start = text[:cells]
    return text if cell_len(text) <= cells else start[: cells * len(start) // cell_len(start)] + "…"


def _folded(side: Side, excess: int) -> Side:
    """Take the middle out of unchanged stretches, from the first on, until `excess` cells are gone."""
    pieces = []
    for piece in side[:-1]:
        spare = len(piece.text) - 2 * _CONTEXT
        if not piece.changed and excess > 0 and spare > _CONTEXT:
            gone = min(spare, max(excess, _CONTEXT))
            head, tail = piece.text[:_CONTEXT], piece.text[_CONTEXT + gone :]
            short = Piece(f"{head.rsplit(' ', 1)[0]} … {_BROKEN_WORD.sub('', tail)}")
            excess -= _cells(piece) - _cells(short)
            piece = short
        pieces.append(piece)
    return (*pieces, side[-1])
