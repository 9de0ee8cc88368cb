"""Measures a reasoner on labelled pairs: by itself, and as the judge's second opinion."""

from collections.abc import Sequence
from typing import Any

from librarian.domain.errors import ModelUnavailable
from librarian.domain.pairs import Label, Verdict
from librarian.domain.ports import Progress, no_progress
from librarian.dream.second_reader.adviser import Adviser, is_doubtful
from librarian.nlp.memory_cache import MemoryCache
from librarian.settings import ReasonerSettings
from reasoner import Reasoner
from replay.evaluate.labelled import TextPair
from replay.evaluate.labelled_runs import score_pairs


def measure_reasoner(
    settings: ReasonerSettings,
    pairs: Sequence[TextPair],
    verdicts: Sequence[Verdict],
    progress: Progress = no_progress,
) -> tuple[dict[str, Any], list[Verdict]]:
    """The figures, and the verdicts as its opinions leave them. It is asked about every pair."""
    texts = [(pair.a, pair.b) for pair in pairs]
    adviser = Adviser(settings.model_copy(update={"budget": len(texts)}), MemoryCache(), progress)
    opinions = adviser.labels(texts)
    questions = {frozenset(pair) for pair in texts if Reasoner.can_read(*pair)}
    if not opinions or adviser.calls < len(questions):
        why = "; ".join(adviser.warnings) or "no pair is short enough to send"
        raise ModelUnavailable(
            f"{settings.model} was not measured: {why if pairs else 'the file holds no pair'}",
            hint="docs/reference/reasoner.md says how to set a model up",
        )
    answered = [pair for pair in pairs if (pair.a, pair.b) in opinions]
    judged = list(zip(texts, verdicts, strict=True))
    advised = [adviser.weigh(pair, verdict, opinions) for pair, verdict in judged]
    doubtful = {frozenset(pair) for pair, verdict in judged if is_doubtful(verdict)}
    return {
        "model": settings.model,
        "llm_calls": adviser.calls,
        "doubtful": len(doubtful & questions),
        "unanswered": len(pairs) - len(answered),
        "warnings": adviser.warnings,
        "alone": score_pairs(answered, [_as_verdict(opinions[pair.a, pair.b]) for pair in answered]),
        "with_judge": score_pairs(pairs, advised),
    }, advised


def _as_verdict(opinion: Label) -> Verdict:
    """The model is shown no order, so either kind of conflict is as good as the other."""
    return Verdict(label=Label.UPDATE if opinion is Label.CONTESTED else opinion, score=1.0)
