"""Scores recall against questions whose answers are known."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_scope
from librarian.domain.memory import GLOBAL
from librarian.domain.ports import Progress, no_progress
from librarian.library import Library, MemoryFilter
from librarian.text.strings import one_line
from replay.evaluate.labelled import objects_in, text_field

MEASURES = ("precision", "recall", "mrr", "ndcg")


class Question(NamedTuple):
    query: str
    scope: str
    relevant: frozenset[str]  # active memories


def read_questions(path: Path, library: Library) -> list[Question]:
    """Answers are named by id or by their own ids. A retired one means what replaced it."""
    everything = {memory.id: memory for memory in library.memories.find(MemoryFilter(state=None))}
    names = defaultdict(set, {id: {id} for id in everything})
    for memory in everything.values():
        if memory.external_id:
            names[memory.external_id].add(memory.id)

    def current(id: str) -> str:
        passed = {id}
        while (later := everything[id].superseded_by) in everything.keys() - passed:
            passed.add(id := str(later))
        return id

    questions = []
    for where, fields in objects_in(path):
        named = fields.get("relevant")
        named = [str(name) for name in (named if isinstance(named, list) else [named]) if name is not None]
        if not named:
            raise BadInput(f"{where}: 'relevant' must list the ids of the memories that answer the query")
        if unknown := [one_line(name, 60) for name in named if name not in names]:
            raise BadInput(f"{where}: no memory has the id '{unknown[0]}'", hint="--memories names a file")
        try:
            scope = check_scope(str(fields.get("scope") or GLOBAL))
        except BadInput as error:
            raise BadInput(f"{where}: {error.message}") from None
        relevant = frozenset(current(id) for name in named for id in names[name])
        questions.append(Question(text_field(fields, "query", where), scope, relevant))
    if not questions:
        raise BadInput(f"{path} holds no question")
    return questions


def measures(served: Sequence[str], relevant: Collection[str], k: int) -> dict[str, float]:
    """P@K, R@K, the reciprocal rank of the first answer within K, and NDCG@K with gains of 0 or 1."""
    ranks = [rank for rank, id in enumerate(served[:k], 1) if id in relevant]
    ideal = sum(1 / math.log2(rank + 1) for rank in range(1, min(k, len(relevant)) + 1))
    return {
        "precision": len(ranks) / k,
        "recall": len(ranks) / len(relevant),
        "mrr": 1 / ranks[0] if ranks else 0.0,
        "ndcg": sum(1 / math.log2(rank + 1) for rank in ranks) / ideal,
    }


def evaluate(
    library: Library, questions: Sequence[Question], k: int, *, rerank: bool, progress: Progress = no_progress
) -> Mapping[str, Mapping[str, float]]:
    """The mean of each measure, for each way to search. No recall here counts as a use."""
    figures = {}
    ways = ("semantic", "keyword", "hybrid")
    for way in (*ways, "reranked") if rerank else ways:
        scores = []
        for done, (query, scope, relevant) in enumerate(questions):
            progress(way, done, len(questions))
            mode = "hybrid" if way == "reranked" else way
            found = library.recall(
                query, scope=scope, limit=k, mode=mode, rerank=way == "reranked", use=False
            )
            scores.append(measures([hit.memory.id for hit in found.hits], relevant, k))
        figures[way] = {name: round(fmean(score[name] for score in scores), 4) for name in MEASURES}
    return figures
