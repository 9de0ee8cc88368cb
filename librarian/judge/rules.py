"""Log-odds that are set, not fitted: for what holds by definition, or what no labelled store shows."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from librarian.judge.comparison import compare
from librarian.judge.forest import Odds
from librarian.judge.pairs import Pairs

PLAIN_CHANGE = 1.5  # the least log-odds of one; more than nine in ten are updates
_LONGEST_CHAIN = 4  # versions of one line; more are a list
_RULED_OUT = -12.0  # more than the fitted signals ever add up to
_OTHER_SECTION = -1.5  # in one file, a line under another heading is usually about something else


def ruled_odds(pairs: Pairs) -> Odds:
    return heading_odds(pairs) + event_odds(pairs)


def plain_change(pairs: Pairs) -> NDArray[np.bool_]:
    """One number or well-known tool stands in the place of another, and nothing else differs.

    It must not be the subject, a qualifier or one of many values, nor the pair two lines of one list.
    """
    signal = pairs.signals
    last, place = signal["after_first_swap"] == 0, signal["first_swap_at"]
    number = (signal["number_changed"] > 0) & ((place > 1) | (last & (place == 1)))
    tool = (
        (signal["rival_named"] > 0) & (last | (signal["program_changed"] > 0)) & (signal["many_valued"] == 0)
    )
    only = (signal["lost"] == 1) & (signal["gained"] == 1) & (signal["gaps"] == 1) & (signal["negated"] == 0)
    doubts = sum(signal[name] for name in ("other_qualifier", "events", "argument_changed", "adds"))
    listed = (signal["timing"] < 0) | (signal["family"] > _LONGEST_CHAIN * 2)
    return np.asarray((number | tool) & only & (doubts == 0) & ~listed)


def event_odds(pairs: Pairs) -> Odds:
    """Two reports of what happened, each with news of its own, are both true for good."""
    signals = pairs.signals
    reports = (signals["events"] == 2) & (signals["announces"] < 2)
    return np.where(reports & (signals["lost"] > 0) & (signals["gained"] > 0), _RULED_OUT, 0.0)


def heading_odds(pairs: Pairs) -> Odds:
    """A heading qualifies whatever stands under it."""
    sides = zip(pairs.old, pairs.new, pairs.signals["dated"].tolist(), strict=True)
    return np.array([_under(old.heading, new.heading, bool(dated)) for old, new, dated in sides], dtype=float)


@lru_cache(4_096)
def _under(old: str | None, new: str | None, dated: bool) -> float:
    if not old or not new:
        return 0.0
    before, after = old.split(" > "), new.split(" > ")
    was, now = [part for part in before if part not in after], [part for part in after if part not in before]
    if not was or not now:
        return 0.0
    pair = compare(", ".join(was), ", ".join(now))
    if pair.qualifiers or pair.rivals:  # "Backend" and "Frontend"; "Python" and "Rust"
        return _RULED_OUT
    return 0.0 if dated else _OTHER_SECTION
