"""From odds to a label, a tier and a direction. The model says how likely; these rules say what follows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from librarian.domain.pairs import Label, Link, Tier, Verdict
from librarian.judge import headings
from librarian.judge.comparison import Comparison, compare
from librarian.judge.evidence import Reasons, explain
from librarian.judge.forest import Odds, probability
from librarian.judge.model import Judge
from librarian.judge.pairs import Pairs
from librarian.judge.statement import Statement

LIKELY = 0.5  # the one threshold of the morning's queue
MAYBE = 0.25
_CONFLICT = 0.35  # below a half, because a conflict merged as a duplicate may keep the stale text
_OTHER_SECTION = -1.5  # log-odds: in one file, a line under another heading is usually about something else
_OTHER_CASE = -8.0
_AT_ONCE = 512


@dataclass(frozen=True)
class Weighed:
    """Pairs with their log-odds. `nli` is the part of `related` that the NLI model added."""

    pairs: Pairs
    related: Odds
    conflict: Odds
    nli: Odds

    def take(self, rows: np.typing.NDArray[np.intp]) -> "Weighed":
        return Weighed(self.pairs.take(rows), self.related[rows], self.conflict[rows], self.nli[rows])


def heading_odds(pairs: Pairs) -> Odds:
    """No labelled store has headings to fit on, so their weights are set, not fitted."""
    odds = np.zeros(len(pairs))
    for row, (old, new) in enumerate(zip(pairs.old, pairs.new, strict=True)):
        if sections := headings.sections(old.heading, new.heading):
            if headings.other_cases(sections):
                odds[row] = _OTHER_CASE
            elif not pairs.signals["dated"][row]:
                odds[row] = _OTHER_SECTION
    return odds


def decide(judge: Judge, weighed: Weighed) -> Iterator[Link]:
    """A link for each pair, in order. Only a duplicate, an update or a contested pair is one to act on."""
    read = lru_cache(2 * _AT_ONCE)(Statement)
    for start in range(0, len(weighed.pairs), _AT_ONCE):
        batch = weighed.take(np.arange(start, min(start + _AT_ONCE, len(weighed.pairs))))
        pairs = batch.pairs
        reasons = Reasons(judge, pairs, batch.nli, heading_odds(pairs))
        scores, conflicts = probability(batch.related).tolist(), probability(batch.conflict).tolist()
        for row, (old, new) in enumerate(zip(pairs.old, pairs.new, strict=True)):
            pair = compare(old.text, new.text, read)
            score = round(scores[row], 4)
            label = _label(pair, score, conflicts[row], dated=bool(pairs.signals["dated"][row]))
            change = pair.substitution() if label is Label.UPDATE else None
            verdict = Verdict(
                label=label,
                score=score,
                evidence=explain(pair, label, reasons, row),
                tier=Tier.MAYBE if MAYBE <= score < LIKELY else Tier.LIKELY,
                substitution=" → ".join(change) if change else None,
            )
            fuller = label is Label.DUPLICATE and _older_is_fuller(pair)
            if fuller or (label is Label.CONTESTED and old.text > new.text):
                yield Link(new.id, old.id, verdict)
            else:
                yield Link(old.id, new.id, verdict)


def _label(pair: Comparison, score: float, conflict: float, *, dated: bool) -> Label:
    if score < MAYBE:
        return Label.CONDITIONAL if pair.other_cases else Label.UNRELATED
    if not pair.values_differ and (conflict < _CONFLICT or pair.same_words):
        return Label.DUPLICATE
    return Label.UPDATE if dated or _names_the_change(pair) else Label.CONTESTED


def _names_the_change(pair: Comparison) -> bool:
    old, new = pair.old, pair.new
    if old.changed:  # "moved from A to B", then "moved from B to C"
        return bool(new.changed and pair.disowned) and not any(w.key in new.by_key for w in old.given_up)
    return bool(new.changed)


def _older_is_fuller(pair: Comparison) -> bool:
    """Between two that are about as full, the later stays: it is the one that nothing has outdated."""
    lost, gained = len(pair.lost), len(pair.gained)
    return lost > 2 * gained + 1 or (lost > 0 and gained == 0)
