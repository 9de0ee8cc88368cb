"""One recall: keywords and meaning, fused, blended with strength, and packed to a budget."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from librarian.domain.errors import ModelUnavailable
from librarian.domain.ids import number
from librarian.domain.ports import Progress, no_progress
from librarian.domain.recalled import Catalogue, Hit, Mode, Recall
from librarian.recall import ranking
from librarian.text.terms import query_terms

if TYPE_CHECKING:
    from librarian.recall.meanings import Meanings

Rerank = Callable[[str, Sequence[str]], Sequence[float]]
"""How well each text answers the query, from 0 to 1."""

_DEPTH = 20  # of each list. With longer ones, what is middling in both beats what is best in one
_LONGEST_CHAIN = 4  # of memories that outdate one another across proposals


@dataclass(frozen=True, kw_only=True)
class Question:
    query: str
    scopes: Collection[str]
    limit: int = 10
    budget: int | None = None  # in tokens
    mode: Mode = Mode.HYBRID
    rerank: Rerank | None = None
    without: frozenset[int] | None = None  # asks of a store that has retired these, and has no queue
    most_to_embed: int | None = None  # of the memories without a vector; the rest are found by keyword alone


def search(
    catalogue: Catalogue, meanings: "Meanings", question: Question, progress: Progress = no_progress
) -> Recall:
    """Without its model, a hybrid search goes by keyword, and says so."""
    query, scopes, depth = question.query, question.scopes, max(_DEPTH, 2 * question.limit)
    rankings, by_keyword, cosines, warnings = [], [], dict[int, float](), []
    expired = catalogue.expired
    if question.mode is not Mode.SEMANTIC:
        found = catalogue.by_keyword(query_terms(query), scopes, depth + len(expired))
        rankings.append(by_keyword := [n for n in found if n not in expired][:depth])
    if question.mode is not Mode.KEYWORD:
        try:
            near, cosines = meanings.search(
                catalogue,
                query,
                scopes,
                depth + len(expired),
                by_keyword,
                most_to_embed=question.most_to_embed,
                progress=progress,
            )
            rankings.append([n for n in near if n not in expired][:depth])
        except ModelUnavailable as error:
            if question.mode is Mode.SEMANTIC:
                raise
            warnings.append(f"only keywords were searched: {error.message}")

    relevance = ranking.fused([[n for n in each if n not in (question.without or ())] for each in rankings])

    def hits_for(numbers: Collection[int]) -> dict[int, Hit]:
        return {
            n: Hit(
                memory=memory,
                score=ranking.blended(relevance.get(n, 0), memory),
                similarity=cosines.get(n),
                by_keyword=n in by_keyword,
            )
            for n, memory in catalogue.memories(numbers).items()
        }

    known = hits_for(relevance)
    hits = list(known.values())
    if question.rerank and hits:
        scores = question.rerank(query, [hit.memory.text for hit in hits])
        hits = [
            replace(h, score=ranking.blended(score, h.memory)) for h, score in zip(hits, scores, strict=True)
        ]
    hits = ranking.distinct(hits, question.limit)

    if question.without is not None:
        return Recall(hits=tuple(hits), warnings=tuple(warnings))
    disputes = dict(catalogue.disputes([number(hit.memory.id, "m") for hit in hits]))
    for _ in range(_LONGEST_CHAIN):
        if rivals := {n for dispute in disputes.values() for n in dispute.by} - disputes.keys():
            known |= hits_for(rivals - known.keys())
            disputes |= catalogue.disputes(rivals)
    served = ranking.packed(ranking.with_disputes(hits, disputes, known), question.limit, question.budget)
    return replace(served, warnings=tuple(warnings))
