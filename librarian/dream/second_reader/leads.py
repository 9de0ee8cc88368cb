"""Ranks the pairs that a second reader should see first. It decides nothing, and uses no model."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from librarian.domain.memory import Memory
from librarian.dream.order import is_later, said_order
from librarian.dream.pairs.term_index import Rows, TermIndex
from librarian.judge.layout import section_of
from librarian.judge.text.statement import Statement

Lead = tuple[Memory, Memory]

_MOST_LEADS = 20_000  # a hundred nights at the default budget
_LEADS_A_MEMORY = 8
# A scope's rarest terms are followed until their holders make this many pairs, which keeps the work linear.
_PAIRS_A_MEMORY, _PAIRS_ANYWAY = 20, 500_000
_SHARED_TERMS = 0.04  # the least cosine
# Rounded from a logistic fit on real memory folders; docs/figures.md has the figures.
_ALIKE, _CLOSEST, _WAS_OPEN, _TELLS_OF_CHANGE, _SIBLINGS = 5.0, 2.0, 1.5, 1.5, -0.5


def leads_among(memories: Iterable[Memory], open_items: Collection[str]) -> list[Lead]:
    """Pairs of one scope that share rare terms, the likeliest to be a duplicate or an update first."""
    scopes = defaultdict(list)
    for memory in sorted(memories, key=_place):
        scopes[memory.scope].append(memory)
    alike = [found for scope in sorted(scopes) for found in _alike(scopes[scope])]
    alike = sorted(alike, key=lambda found: -found[0])[:_MOST_LEADS]
    read = {memory.id: memory.text for _, pair in alike for memory in pair}
    news = {id for id, text in read.items() if Statement(text).changed}

    def promise(likeness: float, pair: Lead) -> float:
        a, b = pair
        orders = [(old, new) for old, new in ((a, b), (b, a)) if not is_later(old, new)]
        return (
            likeness
            + _WAS_OPEN * any(old.id in open_items and new.id not in open_items for old, new in orders)
            + _TELLS_OF_CHANGE * any(new.id in news and is_later(new, old) for old, new in orders)
            + _SIBLINGS * bool(a.tracking and section_of(a) == section_of(b))
        )

    return [pair for _, pair in sorted(alike, key=lambda found: -promise(*found))]


def _place(memory: Memory) -> tuple[object, ...]:
    """An order that the order of import cannot affect."""
    return said_order(memory)[:2], memory.source or "", memory.line or 0, said_order(memory)


def _alike(scope: Sequence[Memory]) -> Iterator[tuple[float, Lead]]:
    """Each memory with its closest few, and how alike they are."""
    if len(scope) < 2:
        return
    terms = TermIndex([memory.text for memory in scope], np.zeros(len(scope)))
    a, b = _closest(*_sharing(terms), len(scope))
    cosines = terms.cosine(a, b)
    best = np.full(len(scope), _SHARED_TERMS)
    for side in (a, b):
        np.maximum.at(best, side, cosines)
    # Two that are each other's closest are likelier than two of a large family.
    likeness = _ALIKE * np.sqrt(cosines) + _CLOSEST * cosines / np.maximum(best[a], best[b])
    kept = np.flatnonzero(cosines >= _SHARED_TERMS)
    for at in kept[np.argsort(-likeness[kept], kind="stable")][:_MOST_LEADS].tolist():
        yield round(float(likeness[at]), 4), (scope[a[at]], scope[b[at]])


def _sharing(terms: TermIndex) -> tuple[Rows, Rows, NDArray[np.float64]]:
    """The pairs of rows that share a rare term, each once, and the cosine of those terms alone."""
    size = len(terms)
    rows, held = terms.of(np.arange(size))
    lengths = np.sqrt(np.bincount(rows, terms.rarity[held] ** 2, minlength=size))
    counts = np.sort(terms.count)
    too_common = counts[np.cumsum(counts * (counts - 1) // 2) > max(_PAIRS_A_MEMORY * size, _PAIRS_ANYWAY)]
    rare = np.flatnonzero(terms.count[held] < (too_common[0] if len(too_common) else size + 1))
    by_term = rare[np.argsort(held[rare], kind="stable")]
    rows, held = rows[by_term], held[by_term]
    # Each holder of a term is paired with those that follow it.
    places = np.arange(len(held))
    following = np.searchsorted(held, held, side="right") - places - 1
    first = places.repeat(following)
    second = first + 1 + np.arange(len(first)) - (following.cumsum() - following).repeat(following)
    pairs, back = np.unique(rows[first] * size + rows[second], return_inverse=True)
    a, b = np.divmod(pairs, size)
    shared = np.bincount(back, terms.rarity[held[first]] ** 2, minlength=len(pairs))
    return a, b, (shared / (lengths[a] * lengths[b])).round(6)


def _closest(a: Rows, b: Rows, closeness: NDArray[np.float64], size: int) -> tuple[Rows, Rows]:
    """The pairs in which either row is among the other's closest."""
    pairs = np.argsort(-closeness, kind="stable").repeat(2)
    ends = np.where(np.arange(len(pairs)) % 2, a[pairs], b[pairs])
    by_row = np.argsort(ends, kind="stable")
    starts = np.searchsorted(ends[by_row], np.arange(size))
    kept = np.unique(pairs[by_row][np.arange(len(ends)) - starts[ends[by_row]] < _LEADS_A_MEMORY])
    return a[kept], b[kept]
