"""Log-odds that are set, not fitted: for what holds by definition, or what no labelled store shows."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from librarian.domain.memory import Memory
from librarian.judge.compare.comparison import compare
from librarian.judge.forest import Odds, Signals
from librarian.judge.layout import own_headings
from librarian.judge.pairs import Pairs, scope_known
from librarian.judge.text.stems import stem

PLAIN_CASE = 1.5  # the least log-odds of one; in the fitted stores, over nine in ten are related
_LONGEST_CHAIN = 4  # versions of one line; more are a list
_RULED_OUT = -12.0  # more than the fitted signals ever add up to
_CHAINED = -3.0
_AS_WELL = -4.5  # "CI also tests 3.13" looks just like an update of "CI tests 3.11"
# Of the 48 neighbours that two memories have, those about as close as the two are.
_CROWD, _NUMBERED_CROWD = 40, 24
_PACKED = 0.5  # the mean closeness of their next seven neighbours; among strangers it is half of this
_OTHER_SECTION = -1.6  # in one file, a line under another heading is usually about something else
# A document's lines that look alike are mostly entries of one list. That is surest if they were written
# together, next if they stand in one file, and it is presumed if there is no scope to consult.
_TOGETHER, _ONE_FILE, _NO_SCOPE = -1.5, -1.1, -0.8
_ALIKE, _NEAR_COPY = 0.5, 0.7  # shares of two lines' spelling


def rulings(pairs: Pairs) -> dict[str, Odds]:
    """What each rule adds to each pair's log-odds, under the name that it has as evidence."""
    headings = _headings(pairs)
    presumed = 1 - _edited_copy(pairs, headings == _OTHER_SECTION)
    return {
        "events": _events(pairs.signals),
        "chained": _chained(pairs.signals),
        "no_news": _RULED_OUT * pairs.signals["no_news"].astype(float),
        "as_well": _AS_WELL * pairs.signals["as_well"].astype(float),
        "crowd": _crowd(pairs),
        "entries": _entries(pairs) * presumed,
        "headings": headings * presumed,
    }


def ruled_odds(pairs: Pairs) -> Odds:
    return np.asarray(sum(rulings(pairs).values()))


def plain_case(pairs: Pairs) -> NDArray[np.bool_]:
    """One value stands in the place of another and nothing else differs, or one text holds the other whole.

    The value must not be the subject, a qualifier or one of many, nor the pair two lines of one list.
    """
    signal = pairs.signals
    flags = ("number_changed", "many_valued", "rival_named", "program_changed", "whole_inside")
    holds = {flag: signal[flag] > 0 for flag in flags}
    last, place = signal["after_first_swap"] == 0, signal["first_swap_at"]
    number = holds["number_changed"] & ((place > 1) | (last & (place == 1)))
    rival = holds["rival_named"] & (last | (place > 0))  # in the first place, it names the subject
    name = ~holds["many_valued"] & (rival | (last & (signal["one_valued"] == 2) & (place > 1)))
    program = holds["rival_named"] & holds["program_changed"]  # one switch of tools changes a whole list
    only = (signal["lost"] == 1) & (signal["gained"] == 1) & (signal["gaps"] == 1)
    unlisted = (signal["timing"] >= 0) | (signal["document"] == 0)
    only &= unlisted
    for row in np.flatnonzero(only & holds["rival_named"] & ~rival & ~holds["many_valued"]).tolist():
        name[row] = _follows_use(pairs.old[row].text, pairs.new[row].text)
    doubts = sum(
        signal[doubt] for doubt in ("other_qualifier", "events", "argument_changed", "adds", "negated")
    )
    few = signal["family"] <= 2 * _LONGEST_CHAIN
    changed = only & (doubts == 0) & (program | ((number | name) & few))
    undoubted = doubts == signal["argument_changed"] * signal["opposites"]  # `strict: true` is no command
    changed |= (signal["switched"] > 0) & unlisted & undoubted & few & ~holds["many_valued"]
    return np.asarray(changed | (holds["whole_inside"] & (signal["shorter"] >= 2)))


def _follows_use(old: str, new: str) -> bool:
    """The verb "use" counts as no content, so its object comes first and would pass for the subject."""
    pair = compare(old, new)
    tools = pair.rivals.now if pair.rivals else ()
    return any(word in tools and stem(before.key) == "use" for before, word in pairwise(pair.new.words))


def _events(signals: Signals) -> Odds:
    """Two reports of what happened, each with news of its own, are both true for good."""
    reports = (signals["events"] == 2) & (signals["announces"] < 2)
    return np.where(reports & (signals["lost"] > 0) & (signals["gained"] > 0), _RULED_OUT, 0.0)


def _chained(signals: Signals) -> Odds:
    """What A does to B says nothing against what B does to C."""
    return np.where((signals["chained"] > 0) & (signals["announces"] == 0), _CHAINED, 0.0)


def _crowd(pairs: Pairs) -> Odds:
    """Dozens of memories on one template, differing before its end, are records of different things."""
    signals = pairs.signals
    crowded = signals["family"] >= np.where(signals["number_changed"] > 0, _NUMBERED_CROWD, _CROWD)
    # Records that also share a value form small families inside the crowd. A bare number tells them apart.
    packed = (signals["closeness"] - signals["above_crowd"] >= _PACKED) & (signals["number_changed"] > 0)
    for row in np.flatnonzero(packed & ~crowded).tolist():
        changed = compare(pairs.old[row].text, pairs.new[row].text).numbers
        crowded[row] = changed is not None and changed.was[0].job == "count"
    records = crowded & (signals["after_first_swap"] > 0) & (signals["announces"] == 0)
    return np.where(records & (signals["rival_named"] == 0), _RULED_OUT, 0.0)


def _entries(pairs: Pairs) -> Odds:
    signals = pairs.signals
    headed = np.array([bool(a.heading and b.heading) for a, b in zip(pairs.old, pairs.new, strict=True)])
    grounds = (
        _TOGETHER * (signals["timing"] < 0),
        _ONE_FILE * (headed & (signals["dated"] == 0)),
        _NO_SCOPE * (1 - scope_known(signals)),
    )
    return np.asarray(np.min(grounds, axis=0) * signals["document"])


def _headings(pairs: Pairs) -> Odds:
    """A heading qualifies whatever stands under it."""
    sides = zip(pairs.old, pairs.new, pairs.signals["dated"].tolist(), strict=True)
    return np.array([_under(old.heading, new.heading, bool(dated)) for old, new, dated in sides], dtype=float)


def _under(old: str | None, new: str | None, dated: bool) -> float:
    if not old or not new:
        return 0.0
    pair = own_headings(old, new)
    if not pair.old.text or not pair.new.text:  # one section is the other, or lies inside it
        return 0.0
    if pair.qualifiers or pair.rivals:  # "Backend" and "Frontend"; "Python" and "Rust"
        return _RULED_OUT
    return 0.0 if dated else _OTHER_SECTION


def _edited_copy(pairs: Pairs, in_two_sections: NDArray[np.bool_]) -> Odds:
    """From 0 to 1, how far two sections hold one line with two values, which their places do not explain."""
    signals = pairs.signals
    alike = np.clip((signals["spelling"] - _ALIKE) / (_NEAR_COPY - _ALIKE), 0, 1)
    edited = (signals["values_swapped"] > 0) | (signals["number_changed"] > 0)
    share = alike * (in_two_sections & edited & (signals["timing"] == 0))
    for row in np.flatnonzero(share).tolist():
        old, new = pairs.old[row], pairs.new[row]
        if _follows_heading(old, new) or _follows_heading(new, old):
            share[row] = 0
    return np.asarray(share, dtype=float)


def _follows_heading(one: Memory, other: Memory) -> bool:
    """Whether what sets a line apart also sets its section apart: `tests/storage/` under "Storage"."""
    lines, headings = compare(one.text, other.text), compare(one.heading or "", other.heading or "")
    return bool((lines.old.terms - lines.new.terms) & (headings.old.terms - headings.new.terms))
