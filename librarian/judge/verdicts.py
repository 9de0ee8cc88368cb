"""From odds to a label, a tier and a direction. The model says how likely; these rules say what follows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from librarian.domain.pairs import Evidence, Label, Link, Tier, Verdict
from librarian.judge.compare.comparison import Comparison, compare
from librarian.judge.compare.edits import agrees, drops_an_item
from librarian.judge.compare.losses import loss
from librarian.judge.compare.substitution import group_of
from librarian.judge.evidence import Reasons, explain
from librarian.judge.forest import Signals, probability
from librarian.judge.model import Judge
from librarian.judge.odds import Weighed
from librarian.judge.pairs import scope_known
from librarian.judge.text.cues import tells_of_change
from librarian.judge.text.statement import reader

LIKELY = 0.5  # the morning's queue takes a pair whose probability, times what is at stake, reaches this
# A conflict misleads an agent. A duplicate only costs it tokens, and a document often repeats on purpose.
_STAKES_OF_A_DUPLICATE = 0.9, 0.8  # of short notes, and of a document's lines
# Among many short dated notes the odds are at their best, and a stale one costs more than a wrong question.
_STAKES_OF_AN_UPDATE = 1.0, 1.25  # elsewhere, and there
MAYBE = 0.25
_CONFLICT, _CONFLICT_IF_RISKY = 0.45, 0.15  # from this probability on, a related pair is called a conflict
_SURELY_RELATED = 0.9
_SMALL_EDIT, _ONE_SENTENCE = 2, 15  # words
_SHARE_LEFT, _SUREST = 0.5, 0.99  # of a doubted score
_AT_ONCE = 512


def decide(judge: Judge, weighed: Weighed) -> Iterator[Link]:
    """A link for each pair, in order. Only a duplicate, an update or a contested pair is one to act on."""
    read = reader()
    for start in range(0, len(weighed.pairs), _AT_ONCE):
        batch = weighed.take(np.arange(start, min(start + _AT_ONCE, len(weighed.pairs))))
        pairs = batch.pairs
        reasons = Reasons(judge, pairs, batch.nli)
        scores, conflicts = probability(batch.related).tolist(), probability(batch.conflict).tolist()
        stakes = _stakes(pairs.signals)
        for row, (old, new) in enumerate(zip(pairs.old, pairs.new, strict=True)):
            pair = compare(old.text, new.text, read)
            score = round(scores[row], 4)
            label = _label(pair, score, conflicts[row], dated=bool(pairs.signals["dated"][row]))
            stake = stakes[label][row] if label in stakes else 1
            verdict = Verdict(
                label=label,
                score=score,
                evidence=explain(pair, label, reasons, row),
                tier=Tier.MAYBE if score >= MAYBE and score * stake < LIKELY else Tier.LIKELY,
                substitution=group_of(pair) if label is Label.UPDATE else None,
            )
            if label is Label.DUPLICATE:
                yield _merging(old.id, new.id, pair, verdict)
            elif label is Label.CONTESTED and old.text > new.text:
                yield Link(new.id, old.id, verdict)
            else:
                yield Link(old.id, new.id, verdict)


def doubted(verdict: Verdict, signal: str, detail: str) -> Verdict:
    """The verdict as a "maybe", for a reason that its odds do not know of."""
    was = min(verdict.score, _SUREST)
    score = round(max(was * _SHARE_LEFT, min(was, MAYBE)), 4)
    weight = round(math.log(score / (1 - score) * (1 - was) / was), 2)
    evidence = (*verdict.evidence, Evidence(signal, detail, weight))
    return replace(verdict, score=score, tier=Tier.MAYBE, evidence=evidence)


def losing(verdict: Verdict, words: str | None) -> Verdict:
    """A duplicate whose merge would lose any `words` is only a "maybe"."""
    return doubted(verdict, "loses_words", f'merging would lose "{words}"') if words else verdict


def _merging(old: str, new: str, pair: Comparison, verdict: Verdict) -> Link:
    """The fuller one stays."""
    old_goes = not _older_is_fuller(pair)
    verdict = losing(verdict, loss(pair, old_goes=old_goes))
    return Link(old, new, verdict) if old_goes else Link(new, old, verdict)


def _stakes(signals: Signals) -> dict[Label, list[float]]:
    informed = scope_known(signals) * signals["dated"] * (1 - signals["document"])
    return {
        Label.DUPLICATE: np.interp(signals["document"], (0, 1), _STAKES_OF_A_DUPLICATE).tolist(),
        Label.UPDATE: np.interp(informed, (0, 1), _STAKES_OF_AN_UPDATE).tolist(),
    }


def _label(pair: Comparison, score: float, conflict: float, *, dated: bool) -> Label:
    if score < MAYBE:
        return Label.CONDITIONAL if pair.other_cases else Label.UNRELATED
    if not pair.clash and not (dated and drops_an_item(pair)):
        # A merge that may throw a new value away takes more certainty.
        drops_news = pair.values_differ or (bool(pair.gained) and _older_is_fuller(pair))
        denied = pair.denial >= 0.5 and bool(pair.old.negations) != bool(pair.new.negations)
        risky = pair.one_swap or denied or (dated and drops_news)
        is_rewritten = dated and score >= _SURELY_RELATED and _replaces_words(pair)
        if agrees(pair) or (conflict < (_CONFLICT_IF_RISKY if risky else _CONFLICT) and not is_rewritten):
            return Label.DUPLICATE
    return Label.UPDATE if dated or names_the_change(pair) else Label.CONTESTED


def _replaces_words(pair: Comparison) -> bool:
    """Whether the later text puts something else in the place of words that a merge must not lose."""
    if _older_is_fuller(pair) or not (lost := loss(pair, old_goes=True)):
        return False
    return pair.extent_changed or any(word.text in lost for swap in pair.swaps for word in swap.was)


def names_the_change(pair: Comparison) -> bool:
    old, new = pair.old, pair.new
    if "again" in old.present:
        return False
    if old.changed:  # "moved from A to B", then "moved from B to C"
        return bool(new.changed and pair.disowned) and not any(w.key in new.by_key for w in old.given_up)
    if pair.disowned:
        return bool(new.changed or new.present)
    # In a paragraph, a word like "moved" may be about anything.
    return len(new.content) <= _ONE_SENTENCE and tells_of_change(new.words, new.changed)


def _older_is_fuller(pair: Comparison) -> bool:
    """Between two that are about as full, the later stays: it is the one that nothing has outdated."""
    lost, gained = len(pair.lost), len(pair.gained)
    reworded = any(gap.was and gap.now for gap in pair.gaps)
    if reworded and (lost <= _SMALL_EDIT or set(pair.new.changed) - set(pair.old.changed)):
        return False
    return lost > 2 * gained + 1 or (lost > 0 and gained == 0)
