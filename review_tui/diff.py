"""A word diff that reads without colour: [-removed-] and {+added+}."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein
from rich.cells import cell_len
from rich.text import Text

from librarian.domain.text import visible
from review_tui.theme import ADDED, QUIET, REMOVED

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana and Han: one a token
# Marks and joiners that belong to the letter before them, in Latin, Hebrew, Arabic, Indic scripts and emoji.
_MARKS = (
    "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0eff\u200c\u200d\u3099\u309a\ufe0f\U0001f3fb-\U0001f3ff"
)
_WORD = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+"
_TOKEN = re.compile(rf"{_WORD}(?:[.'’-]{_WORD})*|\S(?:\u200d\S|[{_MARKS}])*")
_BROKEN_WORD = re.compile(r"^\S{0,12} ")
# The longest common subsequence reads best, but takes a bit for each pair of tokens: 3 MB at this size.
_MOST_TOKEN_PAIRS = 25_000_000
_LEAST_SHARED = 0.3  # of the shorter text; with less in common, nearly all would be marked
_ISLAND = 3  # characters: so little between two changes is a coincidence, and they read better as one
_CONTEXT = 24  # characters that stay on each side of a change when a text is folded


class Piece(NamedTuple):
    text: str
    changed: bool = False


Side = tuple[Piece, ...]
Runs = list[tuple[int, int]]  # of tokens, each from its first to past its last


def whole(text: str) -> Side:
    return (Piece(visible(text)),)


@lru_cache(maxsize=64)
def compare(old: str, new: str) -> tuple[Side, Side]:
    """Both texts, safe to show, in pieces that the other does or does not have."""
    shown = visible(old), visible(new)
    tokens = [list(_TOKEN.finditer(text)) for text in shown]
    a, b = ([token[0] for token in side] for side in tokens)
    shorter = min(sum(map(len, a)), sum(map(len, b)))
    for find in (_out_of_line, _unshared):
        runs = find(a, b)
        shared = sum(map(len, a)) - sum(len(token) for start, stop in runs[0] for token in a[start:stop])
        if shared >= _LEAST_SHARED * shorter:
            return _pieces(shown[0], tokens[0], runs[0]), _pieces(shown[1], tokens[1], runs[1])
    return whole(old), whole(new)


def _out_of_line(a: Sequence[str], b: Sequence[str]) -> tuple[Runs, Runs]:
    codes: dict[str, int] = {}
    align = Indel.opcodes if len(a) * len(b) <= _MOST_TOKEN_PAIRS else Levenshtein.opcodes
    steps = align(*([codes.setdefault(token, len(codes)) for token in side] for side in (a, b)))
    changes = [step for step in steps if step.tag != "equal"]
    return [(c.src_start, c.src_end) for c in changes], [(c.dest_start, c.dest_end) for c in changes]


def _unshared(a: Sequence[str], b: Sequence[str]) -> tuple[Runs, Runs]:
    """For a sentence that was turned around: the words that the other has nowhere."""
    shared = {token.casefold() for token in a} & {token.casefold() for token in b}
    only_a, only_b = (
        [(at, at + 1) for at, token in enumerate(side) if token.casefold() not in shared] for side in (a, b)
    )
    return only_a, only_b


def _pieces(text: str, tokens: Sequence[re.Match[str]], runs: Runs) -> Side:
    spans: list[tuple[int, int]] = []
    for first, stop in runs:
        if first < stop:
            start = tokens[first].start()
            if spans and cell_len(text[spans[-1][1] : start].strip()) < _ISLAND:
                start = spans.pop()[0]
            spans.append((start, tokens[stop - 1].end()))
    pieces, at = [], 0
    for start, end in spans:
        pieces += [Piece(text[at:start]), Piece(text[start:end], changed=True)]
        at = end
    return (*pieces, Piece(text[at:]))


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
