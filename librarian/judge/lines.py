"""Judges two lines of agents' files, by their words and their places. No language model takes part.

A file returns to its subjects on purpose: it lists things that are alike, elaborates and sums up. So two
lines are a conflict only on a plain clash, and a duplicate only if one can go and lose nothing.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from librarian.domain.files import Role
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label, Link, Tier, Verdict
from librarian.judge.compare.comparison import Comparison, compare
from librarian.judge.compare.losses import loss
from librarian.judge.compare.substitution import group_of
from librarian.judge.evidence import line_evidence
from librarian.judge.forest import Odds, Signals, probability
from librarian.judge.layout import standing
from librarian.judge.model import Judge
from librarian.judge.pairs import Pairs
from librarian.judge.text.statement import reader
from librarian.judge.verdicts import MAYBE, doubted, losing, names_the_change

# The morning's queue takes a pair from this probability on. Four in five of its pairs are then right.
_LIKELY = 0.65
# The least log-odds of a case that holds by definition. Labelled files have too few for a forest to learn.
_PLAIN_CONFLICT, _PLAIN_COPY = 1.1, 1.7
_OWN_PLACES = (
    "logs",
    "parallel_headings",
    "headings_name_code",
    "follows_heading",
    "other_row",
    "old_depended_on",
)
_OWN_CASES = (
    "logs", "parallel_headings", "headings_name_code", "follows_heading", "other_row", "other_key",
    "other_qualifier", "many_valued", "adds", "argument_changed", "label_echo",
)  # fmt: skip
# Any two long paragraphs have some values that differ. That tells only if they share most of their terms.
_PARAGRAPH, _ONE_PARAGRAPH_EDITED = 400, 0.7
_FAMILY = 4  # lines on one template, counted from each of the two; more are a list


def line_odds(judge: Judge, signals: Signals) -> Odds:
    """The log-odds of a conflict where there is a plain clash, and of a duplicate where there is none."""
    clashing, repeating = (forest.log_odds(signals) for forest in judge.lines)
    clashing = np.where(plain_conflict(signals), np.maximum(clashing, _PLAIN_CONFLICT), clashing)
    repeating = np.where(plain_copy(signals), np.maximum(repeating, _PLAIN_COPY), repeating)
    return np.asarray(np.where(signals["plain_clash"] > 0, clashing, repeating) + judge.adjustment(signals))


def plain_conflict(signals: Signals) -> NDArray[np.bool_]:
    """The same words but for two things that exclude each other, and no sign that each has its own case."""
    fewer, more = (pick(signals["lost"], signals["gained"]) for pick in (np.minimum, np.maximum))
    # Where only the sense is turned, any other word may be what it is turned for.
    is_a_value = (signals["values_exchanged"] > 0) | (signals["opposites"] > 0) | (signals["switched"] > 0)
    is_known = (signals["known_clash"] > 0) & (fewer <= is_a_value) & (more <= 1 + is_a_value)
    has_one = (signals["literals_exchanged"] > 0) | (signals["one_valued"] == 2) | (signals["same_key"] > 0)
    is_last = (more == 1) & (signals["after_first_swap"] == 0) & (signals["first_swap_at"] > 1)
    is_alone = (signals["template"] <= _FAMILY) & _none_of(signals, _OWN_CASES)
    return np.asarray((is_known | (is_last & has_one)) & is_alone)


def plain_copy(signals: Signals) -> NDArray[np.bool_]:
    """One rule, said twice in the same words, under headings that do not qualify it."""
    adds_little = (signals["gained"] <= 1) & (signals["values_gained"] == 0) & (signals["shorter"] > 1)
    is_inside = (signals["lost"] == 0) & (signals["in_order_of_shorter"] == 1) & adds_little
    return np.asarray(((signals["same_words"] > 0) | is_inside) & _none_of(signals, _OWN_PLACES))


def _none_of(signals: Signals, names: Iterable[str]) -> NDArray[np.bool_]:
    return np.asarray(sum(signals[name] for name in names) == 0)


def line_links(judge: Judge, pairs: Pairs) -> Iterator[Link]:
    """For the pairs that reach "maybe". Of a duplicate, `old` is the line that would go."""
    if not pairs:
        return
    scores = probability(line_odds(judge, pairs.signals))
    pairs, scores = pairs.take(np.flatnonzero(scores >= MAYBE)), scores[scores >= MAYBE].round(4).tolist()
    by_forest, read = [forest.contributions(pairs.signals) for forest in judge.lines], reader()
    for row, (old, new) in enumerate(zip(pairs.old, pairs.new, strict=True)):
        pair, is_clash = compare(old.text, new.text, read), bool(pairs.signals["plain_clash"][row])
        label = Label.DUPLICATE
        if is_clash:
            label = Label.UPDATE if pairs.signals["dated"][row] or names_the_change(pair) else Label.CONTESTED
        gains = {signal: float(gain[row]) for signal, gain in by_forest[0 if is_clash else 1].items()}
        link = _link(old, new, pair, label, scores[row], line_evidence(old, new, pair, label, gains))
        is_long = max(len(old.text), len(new.text)) > _PARAGRAPH
        if is_clash and is_long and pairs.signals["shared_terms"][row] < _ONE_PARAGRAPH_EDITED:
            link = replace(link, verdict=doubted(link.verdict, "paragraphs", "most of each is its own"))
        yield link


def _link(
    old: Memory, new: Memory, pair: Comparison, label: Label, score: float, evidence: tuple[Evidence, ...]
) -> Link:
    verdict = Verdict(
        label=label,
        score=score,
        evidence=evidence,
        tier=Tier.LIKELY if score >= _LIKELY else Tier.MAYBE,
        substitution=group_of(pair) if label is Label.UPDATE else None,
    )
    if label is Label.DUPLICATE:
        verdict = losing(verdict, loss(pair, old_goes=True))
        if verdict.tier is Tier.LIKELY and _holds_its_list_together(old, new):
            verdict = doubted(verdict, "depended_on", "it is a step, or has lines that hang from it")
    elif label is Label.CONTESTED and old.text > new.text:
        old, new = new, old
    return Link(old.id, new.id, verdict)


def _holds_its_list_together(going: Memory, staying: Memory) -> bool:
    """A procedure needs each of its steps, whatever is said elsewhere. A log or a list of to-dos does not."""
    line = standing(going)
    is_lasting = line.role in (Role.INSTRUCTIONS, Role.TOPIC)
    return (
        is_lasting and not line.stands_alone and going.heading not in (None, line.applies_to, staying.heading)
    )
