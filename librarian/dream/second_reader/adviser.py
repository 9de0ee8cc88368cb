"""A language model's labels: asked for within a budget, cached, and weighed against the judge's verdicts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label, Tier, Verdict
from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.judge.compare.comparison import compare
from librarian.judge.text.statement import reader
from librarian.judge.verdicts import LIKELY, MAYBE
from librarian.settings import ReasonerSettings
from librarian.text.strings import counted, digest
from reasoner import Nonsense, Reasoner, Unavailable

SURE = 0.75  # from here the judge needs no second opinion
_WEIGHT = 1.5  # log-odds: just enough to carry any doubtful pair across the threshold
_NONSENSE_TO_STOP = 3  # in a row
_CONFLICTS = (Label.UPDATE, Label.CONTESTED)

Texts = tuple[str, str]


class Question(NamedTuple):
    a: str
    b: str
    a_under: str = ""
    b_under: str = ""

    @property
    def key(self) -> tuple[str, str]:
        """In the cache. It is the same whichever text comes first."""
        first, second = sorted((digest(self.a, self.a_under), digest(self.b, self.b_under)))
        return first, second


def question_on(a: Memory, b: Memory) -> Question:
    return Question(a.text, b.text, _titles_over(a), _titles_over(b))


def _titles_over(memory: Memory) -> str:
    """Its headings, which may leave out the title of its entry."""
    heading, entry = memory.heading or "", memory.tracking.entry if memory.tracking else None
    title = entry.title if entry and entry.title not in heading else ""
    return " > ".join(filter(None, (title, heading)))


class Adviser:
    """One night's questions. It never raises for the reasoner's faults: they are in `warnings`."""

    def __init__(
        self,
        settings: ReasonerSettings,
        cache: ModelCache,
        progress: Progress = no_progress,
    ) -> None:
        self._reasoner = Reasoner(
            settings.host, settings.model, timeout=settings.timeout, allow_remote=settings.allow_remote
        )
        self.model, self.budget = settings.model, settings.budget
        self._cache = cache
        self._progress = progress
        self.calls = 0
        self._answers: dict[tuple[str, str], Label | None] = {}  # None: the cache has none
        self._senseless: dict[tuple[str, str], Nonsense] = {}
        self._senseless_in_a_row = 0
        self._fault: Unavailable | None = None

    @property
    def warnings(self) -> list[str]:
        found = [f"the reasoner was left out: {self._fault}"] if self._fault else []
        if errors := list(self._senseless.values()):
            found.append(f"the reasoner was ignored on {counted(len(errors), 'pair')}: {errors[-1]}")
        return found

    def read_cached(self, questions: Iterable[Question]) -> None:
        """Read their cached answers, which is far quicker for many at once."""
        if keys := {question.key for question in questions}.difference(self._answers):
            cached = self._cache.answers(self._reasoner.name, keys)
            self._answers |= {key: Label(cached[key]) if key in cached else None for key in keys}

    def answer(self, question: Question) -> Label | None:
        """If it has been given, tonight or before."""
        if (key := question.key) not in self._answers:
            self.read_cached([question])
        return self._answers[key]

    def ask(self, question: Question) -> Label | None:
        """From the cache, or from the model for as long as the budget lasts and the model makes sense."""
        if known := self.answer(question):
            return known
        has_stopped = self._fault or self._senseless_in_a_row == _NONSENSE_TO_STOP
        if has_stopped or self.calls >= self.budget:
            return None
        if (key := question.key) in self._senseless or not Reasoner.can_read(question.a, question.b):
            return None
        self._progress("asking the reasoner", self.calls, self.budget)
        try:
            label = self._reasoner.label(*question)
        except Unavailable as error:
            self._fault = error
            return None
        except Nonsense as error:
            self._senseless[key] = error
            self._senseless_in_a_row += 1
        else:
            self._cache.save_answers(self._reasoner.name, {key: label})
            self._answers[key], self._senseless_in_a_row = Label(label), 0
        self.calls += 1
        return self._answers[key]

    def unload(self) -> None:
        """After the last question, so that the model holds no memory through the day."""
        self._reasoner.unload()

    def opinions(self, judged: Sequence[tuple[Texts, Verdict]]) -> dict[Texts, Label]:
        """On the doubtful pairs alone, the most doubtful first."""
        doubtful = [(abs(verdict.score - LIKELY), pair) for pair, verdict in judged if is_doubtful(verdict)]
        return self.labels([pair for _, pair in sorted(doubtful)])

    def labels(self, pairs: Sequence[Texts]) -> dict[Texts, Label]:
        """For texts that stand under no heading."""
        try:
            return {pair: label for pair in pairs if (label := self.ask(Question(*pair)))}
        finally:
            self.unload()

    def weigh(self, pair: Texts, verdict: Verdict, opinions: Mapping[Texts, Label]) -> Verdict:
        if (opinion := opinions.get(pair)) is None or not is_doubtful(verdict):
            return verdict
        agrees = opinion is verdict.label or (opinion in _CONFLICTS and verdict.label in _CONFLICTS)
        if opinion is Label.DUPLICATE and (not agrees or compare(*pair, reader()).values_differ):
            return verdict
        weight = _WEIGHT if agrees else -_WEIGHT
        score = round(1 / (1 + (1 / verdict.score - 1) * math.exp(-weight)), 4)
        reading = "a conflict" if opinion in _CONFLICTS else "a duplicate" if agrees else opinion
        evidence = Evidence("reasoner", f"{self.model} reads them as {reading}", weight)
        tier = Tier.LIKELY if score >= LIKELY else Tier.MAYBE
        return replace(verdict, score=score, tier=tier, evidence=(*verdict.evidence, evidence))


def is_doubtful(verdict: Verdict) -> bool:
    return MAYBE <= verdict.score < SURE
