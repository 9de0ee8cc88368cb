"""Runs the dream's planner on labelled stores, or its judge on labelled pairs, and scores what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from librarian.domain.errors import ModelUnavailable
from librarian.domain.memory import DecayPolicy
from librarian.domain.pairs import Label, Tier, Verdict
from librarian.domain.plan import Snapshot
from librarian.dream.pairs.examiner import Examiner
from librarian.dream.planner import plan_dream
from librarian.settings import Settings
from replay.evaluate.labelled import LabelledStore, TextPair
from replay.evaluate.score import RELATED, Queued, QueueScore, score_labels, score_queue

_ANY_NIGHT = datetime(2100, 1, 1, tzinfo=UTC)  # nothing fades here, so the date decides nothing


@dataclass(frozen=True)
class Evaluation:
    store: LabelledStore
    score: QueueScore
    candidates: int
    nli_pairs: int


def evaluate(store: LabelledStore, examiner: Examiner) -> Evaluation:
    """Dream once, and score the morning's queue."""
    snapshot = Snapshot(memories=store.memories)
    plan, examination = plan_dream(snapshot, examiner, Settings.defaults().dream, DecayPolicy({}), _ANY_NIGHT)
    if examination.skipped:
        raise ModelUnavailable(f"nothing was measured, since the dream skipped {examination.skipped[0]}")
    queue = [
        Queued(proposal.label, tuple(memory.id for memory in proposal.memories), proposal.keep)
        for proposal in (filing.proposal for filing in plan.filings)
        if proposal.tier is Tier.LIKELY and proposal.label
    ]
    return Evaluation(store, score_queue(queue, store.gold), examination.candidates, examination.nli_pairs)


def summary(results: Sequence[Evaluation], *, errors: bool = False) -> dict[str, Any]:
    """The figures of each store and of all together."""
    return {
        "stores": {
            result.store.name: figures([result]) | ({"errors": _errors(result)} if errors else {})
            for result in results
        },
        "overall": figures(results),
    }


def figures(results: Sequence[Evaluation]) -> dict[str, Any]:
    return sum((result.score for result in results), QueueScore()).figures() | {
        "candidates": sum(result.candidates for result in results),
        "nli_pairs": sum(result.nli_pairs for result in results),
    }


def _errors(result: Evaluation) -> dict[str, list[dict[str, Any]]]:
    texts, score = {memory.id: memory.text for memory in result.store.memories}, result.score

    def error(kind: str | None, ids: Sequence[str]) -> dict[str, Any]:
        return {"kind": kind, "memories": [{"id": id, "text": texts[id]} for id in ids]}

    return {
        "missed": [error(pair.kind, pair[:2]) for pair in score.missed],
        "wrong": [error(proposal.label, proposal.memories) for proposal in score.wrong],
        "backwards": [error(proposal.label, proposal.memories) for proposal in score.backwards],
    }


def queued_label(verdict: Verdict) -> Label:
    """What the morning's queue would say: to it, a doubtful pair is unrelated."""
    return verdict.label if verdict.tier is Tier.LIKELY else Label.UNRELATED


def score_pairs(pairs: Sequence[TextPair], verdicts: Sequence[Verdict]) -> dict[str, Any]:
    scored = [(_expected(pair), queued_label(v)) for pair, v in zip(pairs, verdicts, strict=True)]
    scored = [(gold, given) for gold, given in scored if gold != "unsure"]
    compatible = [given for gold, given in scored if gold not in RELATED]
    return {
        "labels": score_labels([gold for gold, _ in scored], [given for _, given in scored]),
        "compatible": len(compatible),
        "compatible_queued": sum(given in RELATED for given in compatible),
    }


def mistaken(pairs: Sequence[TextPair], verdicts: Sequence[Verdict]) -> list[tuple[TextPair, Verdict]]:
    judged = zip(pairs, verdicts, strict=True)
    return [(pair, v) for pair, v in judged if _expected(pair) not in ("unsure", queued_label(v))]


def _expected(pair: TextPair) -> str:
    """The label that the judge should give, knowing that `b` is the later."""
    return {"exact": "duplicate", "contested": "update"}.get(pair.label, pair.label)
