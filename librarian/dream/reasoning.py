"""A language model's opinion of the doubtful pairs, as one more piece of evidence.

It moves a score, and so a tier. The label and the direction stay the judge's, and the stored links are the
judge's alone, so switching the reasoner off gives the deterministic plan back.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label, Link, Tier, Verdict
from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.domain.text import counted, digest
from librarian.judge.comparison import compare
from librarian.judge.statement import reader
from librarian.judge.verdicts import LIKELY, MAYBE
from librarian.settings import ReasonerSettings
from reasoner import Nonsense, Reasoner, Unavailable

SURE = 0.75  # from here the judge needs no second opinion
_WEIGHT = 1.5  # log-odds: just enough to carry any doubtful pair across the threshold
_NONSENSE_TO_STOP = 3  # in a row
_CONFLICTS = (Label.UPDATE, Label.CONTESTED)

Texts = tuple[str, str]


class Adviser:
    """One night's questions. It never raises for the reasoner's faults: they are in `warnings`."""

    def __init__(
        self, settings: ReasonerSettings, cache: ModelCache, progress: Progress = no_progress
    ) -> None:
        self._reasoner = Reasoner(
            settings.host, settings.model, timeout=settings.timeout, allow_remote=settings.allow_remote
        )
        self._budget = settings.budget
        self._cache = cache
        self._progress = progress
        self.calls = 0
        self.warnings: list[str] = []

    def revised(self, links: Sequence[Link], memories: Mapping[str, Memory]) -> list[Link]:
        settled = {link.loser for link in links if link.verdict.score >= SURE}
        texts = {
            link: (memories[link.loser].text, memories[link.winner].text)
            for link in links
            if link.loser not in settled
        }
        opinions = self.opinions([(pair, link.verdict) for link, pair in texts.items()])
        return [
            replace(link, verdict=self.weigh(texts[link], link.verdict, opinions)) if link in texts else link
            for link in links
        ]

    def opinions(self, judged: Sequence[tuple[Texts, Verdict]]) -> dict[Texts, Label]:
        """On the doubtful pairs alone, the most doubtful first."""
        doubtful = [(abs(verdict.score - LIKELY), pair) for pair, verdict in judged if is_doubtful(verdict)]
        return self.labels([pair for _, pair in sorted(doubtful)])

    def labels(self, pairs: Sequence[Texts]) -> dict[Texts, Label]:
        """From the cache, then from the model for as long as the budget lasts and the model makes sense."""
        keys = {
            (a, b): (min(digest(a), digest(b)), max(digest(a), digest(b)))
            for a, b in pairs
            if Reasoner.can_read(a, b)
        }
        name = self._reasoner.name
        known = self._cache.answers(name, set(keys.values())) if keys else {}
        unasked = list({key: pair for pair, key in keys.items() if key not in known}.items())[
            : self._budget - self.calls
        ]
        nonsense, in_a_row = [], 0
        for done, (key, pair) in enumerate(unasked):
            self._progress("asking the reasoner", done, len(unasked))
            try:
                known[key], in_a_row = self._reasoner.label(*pair), 0
                self._cache.save_answers(name, {key: known[key]})
            except Nonsense as error:
                nonsense.append(error)
                in_a_row += 1
            except Unavailable as error:
                self.warnings.append(f"the reasoner was left out: {error}")
                break
            self.calls += 1
            if in_a_row == _NONSENSE_TO_STOP:
                break
        if nonsense:
            self.warnings.append(
                f"the reasoner was ignored on {counted(len(nonsense), 'pair')}: {nonsense[-1]}"
            )
        return {pair: Label(known[key]) for pair, key in keys.items() if key in known}

    def weigh(self, pair: Texts, verdict: Verdict, opinions: Mapping[Texts, Label]) -> Verdict:
        if (opinion := opinions.get(pair)) is None or not is_doubtful(verdict):
            return verdict
        agrees = opinion is verdict.label or (opinion in _CONFLICTS and verdict.label in _CONFLICTS)
        if opinion is Label.DUPLICATE and (not agrees or compare(*pair, reader()).values_differ):
            return verdict
        weight = _WEIGHT if agrees else -_WEIGHT
        score = round(1 / (1 + (1 / verdict.score - 1) * math.exp(-weight)), 4)
        reading = "a conflict" if opinion in _CONFLICTS else "a duplicate" if agrees else opinion
        evidence = Evidence("reasoner", f"{self._reasoner.model} reads them as {reading}", weight)
        tier = Tier.LIKELY if score >= LIKELY else Tier.MAYBE
        return replace(verdict, score=score, tier=tier, evidence=(*verdict.evidence, evidence))


def is_doubtful(verdict: Verdict) -> bool:
    return MAYBE <= verdict.score < SURE
