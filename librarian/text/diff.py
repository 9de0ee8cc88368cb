"""The words in which two texts differ."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from librarian.text.strings import visible

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # kana and Han: one a token
# Marks and joiners that belong to the letter before them, in Latin, Hebrew, Arabic, Indic scripts and emoji.
_MARKS = (
    "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0eff\u200c\u200d\u3099\u309a\ufe0f\U0001f3fb-\U0001f3ff"
)
_WORD = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+"
_TOKEN = re.compile(rf"{_WORD}(?:[.'’-]{_WORD})*|\S(?:\u200d\S|[{_MARKS}])*")
_LEAST_SHARED = 0.3  # of the shorter text; with less in common, nearly all would be marked
_ISLAND = 3  # characters: so little between two changes is a coincidence, and they read better as one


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
    from rapidfuzz.distance import Indel  # every command imports `Piece`, and few compare

    changes = [step for step in Indel.opcodes(a, b) if step.tag != "equal"]
    return [(c.src_start, c.src_end) for c in changes], [(c.dest_start, c.dest_end) for c in changes]


def _unshared(a: Sequence[str], b: Sequence[str]) -> tuple[Runs, Runs]:
    """For a sentence that was turned around: the words that the other has nowhere."""
    shared = {token.casefold() for token in a} & {token.casefold() for token in b}
    only_a, only_b = (
        [(at, at + 1) for at, token in enumerate(side) if token.casefold() not in shared] for side in (a, b)
    )
    return only_a, only_b


def _pieces(text: str, tokens: Sequence[re.Match[str]], runs: Runs) -> Side:
    from rich.cells import cell_len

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


def against(text: str, other: str) -> Side:
    """One side. The same alignment serves both, so that their marks agree."""
    if text == other:
        return whole(text)
    first, second = sorted((text, other))
    old, new = compare(first, second)
    return old if text == first else new
