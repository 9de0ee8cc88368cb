"""Log-odds that are set, not fitted: for what holds by definition, or what no labelled store shows."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from librarian.judge.comparison import compare
from librarian.judge.forest import Odds
from librarian.judge.pairs import Pairs

PLAIN_CASE = 1.5  # the least log-odds of one; in the fitted stores, over nine in ten are related
_LONGEST_CHAIN = 4  # versions of one line; more are a list
_RULED_OUT = -12.0  # more than the fitted signals ever add up to
# Lines that stand in a file together are seldom stale, least of all long ones under different headings.
_ONE_FILE, _OTHER_SECTION = -1.1, -1.6


def ruled_odds(pairs: Pairs) -> Odds:
    return heading_odds(pairs) + event_odds(pairs)


def plain_case(pairs: Pairs) -> NDArray[np.bool_]:
    """One value stands in the place of another and nothing else differs, or one text holds the other whole.

    The value must not be the subject, a qualifier or one of many, nor the pair two lines of one list.
    """
    signal = pairs.signals
    flags = ("number_changed", "many_valued", "rival_named", "program_changed", "whole_inside")
    holds = {flag: signal[flag] > 0 for flag in flags}
    last, place = signal["after_first_swap"] == 0, signal["first_swap_at"]
    number = holds["number_changed"] & ((place > 1) | (last & (place == 1)))
    name = last & ~holds["many_valued"] & (holds["rival_named"] | ((signal["one_valued"] == 2) & (place > 1)))
    program = holds["rival_named"] & holds["program_changed"]  # one switch of tools changes a whole list
    only = (signal["lost"] == 1) & (signal["gained"] == 1) & (signal["gaps"] == 1) & (signal["timing"] >= 0)
    doubts = sum(
        signal[doubt] for doubt in ("other_qualifier", "events", "argument_changed", "adds", "negated")
    )
    changed = only & (doubts == 0) & (program | ((number | name) & (signal["family"] <= 2 * _LONGEST_CHAIN)))
    return np.asarray(changed | (holds["whole_inside"] & (signal["shorter"] >= 3)))


def event_odds(pairs: Pairs) -> Odds:
    """Two reports of what happened, each with news of its own, are both true for good."""
    signals = pairs.signals
    reports = (signals["events"] == 2) & (signals["announces"] < 2)
    return np.where(reports & (signals["lost"] > 0) & (signals["gained"] > 0), _RULED_OUT, 0.0)


def heading_odds(pairs: Pairs) -> Odds:
    """A heading qualifies whatever stands under it."""
    headed = np.array(
        [bool(old.heading and new.heading) for old, new in zip(pairs.old, pairs.new, strict=True)]
    )
    odds = np.zeros(len(pairs))
    for row in np.flatnonzero(headed).tolist():
        dated = bool(pairs.signals["dated"][row])
        odds[row] = _under(str(pairs.old[row].heading), str(pairs.new[row].heading), dated)
        odds[row] += 0 if dated else _ONE_FILE * pairs.signals["document"][row]
    return odds


@lru_cache(4_096)
def _under(old: str, new: str, dated: bool) -> float:
    before, after = old.split(" > "), new.split(" > ")
    was, now = [part for part in before if part not in after], [part for part in after if part not in before]
    if not was or not now:
        return 0.0
    pair = compare(", ".join(was), ", ".join(now))
    if pair.qualifiers or pair.rivals:  # "Backend" and "Frontend"; "Python" and "Rust"
        return _RULED_OUT
    return 0.0 if dated else _OTHER_SECTION
