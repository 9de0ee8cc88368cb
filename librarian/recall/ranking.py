"""From two ranked lists to what is served. Pure."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from librarian.domain.ids import number
from librarian.domain.memory import Memory
from librarian.domain.recalled import Dispute, Hit, Recall
from librarian.text.strings import exact_form
from librarian.text.terms import tokens

K = 60  # reciprocal rank fusion's constant, from Cormack, Clarke and Büttcher (2009)
# A memory about to fade loses some five places. More, and strength would outvote relevance.
_STRENGTH_SHARE = 0.1
# Chosen on two of LoCoMo's dialogues, and checked on the other three: see docs/figures.md.
_BREVITY, _FULL_LENGTH = 0.2, 180


def nearness(cosine: float, length: int) -> float:
    """A short text that merely shares a word gets a high cosine, since nothing dilutes the word."""
    return cosine + _BREVITY * (1 - cosine) * math.log(min(length, _FULL_LENGTH) / _FULL_LENGTH)


def fused(rankings: Sequence[Sequence[int]]) -> dict[int, float]:
    """Reciprocal rank fusion, scaled so that coming first in every list gives 1."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, memory in enumerate(ranking, 1):
            scores[memory] += (K + 1) / (K + rank) / len(rankings)
    return scores


def blended(relevance: float, memory: Memory) -> float:
    return relevance * (1 - _STRENGTH_SHARE + _STRENGTH_SHARE * memory.strength)


def distinct(hits: Iterable[Hit], limit: int) -> list[Hit]:
    """The best first, without the exact copies that no dream has merged."""
    best: dict[tuple[str, str | None, str | None], Hit] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.score, hit.memory.text, -number(hit.memory.id, "m"))):
        if len(best) == limit:
            break
        best.setdefault((exact_form(hit.memory.text), hit.memory.heading, hit.memory.key), hit)
    return list(best.values())


def with_disputes(
    hits: Sequence[Hit], disputes: Mapping[int, Dispute], known: Mapping[int, Hit]
) -> list[Hit]:
    """Marks what is disputed. A later memory goes ahead of the one that it outdates, found or not."""
    ordered: dict[int, Hit] = {}
    entered: set[int] = set()

    def enter(own: int, score: float) -> None:
        if own in entered or own not in known:
            return
        entered.add(own)
        by, outdated, proofs = disputes.get(own, Dispute())
        for later in by if outdated else ():
            enter(later, score)
        rivals = tuple(f"m{other}" for other in by)
        ordered[own] = replace(known[own], score=score, disputed_by=rivals, disproved_by=proofs)
        for rival in by:
            enter(rival, score)

    for hit in hits:
        enter(number(hit.memory.id, "m"), hit.score)
    return list(ordered.values())


def packed(hits: Sequence[Hit], limit: int, budget: int | None) -> Recall:
    """As many as fit, in order. A disputed memory is not served once the budget has cut its rival."""
    served, cut, used, saved = [], set[str](), 0, 0
    for hit in hits[:limit]:
        size = tokens(hit.memory.text)
        if budget is not None and (used + size > budget or cut & set(hit.disputed_by)):
            cut.add(hit.memory.id)
            saved += size
        else:
            served.append(hit)
            used += size
    return Recall(hits=tuple(served), tokens=used, tokens_cut=saved)
