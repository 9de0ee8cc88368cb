"""Wording that announces a change, adds to a list, or reports one day's event."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from librarian.judge.text.stems import stems, word_set
from librarian.judge.text.words import LITERAL, MARK, NUMBER, PLAIN, Word

_CHANGED = word_set(
    """abandoned adopted became bumped changed consolidated converted cut decommissioned decreased
    deprecated discontinued ditched doubled downgraded dropped extended halved handed increased lifted
    lowered migrated migrating moved moving ported raised reduced relaxed relocated removed renamed replaced
    replaces rescheduled retired reverted rewritten rewrote scrapped shortened shrank stopped superseded
    supersedes swapped switched switching tightened transferred upgraded widened grew gone obsolete left
    outdated перешли заменили переехали"""
)
_PRESENT = word_set(
    """now nowadays anymore henceforth currently again correction actually lately recently теперь jetzt
    ahora maintenant désormais agora 改"""
)
_PHRASES_OF_CHANGE = word_set(
    """no_longer no_more any_more took_over taken_over takes_over going_forward these_days
    back_to gave_up went_up went_down shut_down turned_off rolled_back stop_using since_the phased_out
    больше_не nicht_mehr"""
)
_ANY_CUE = _CHANGED | _PRESENT | {phrase.partition("_")[0] for phrase in _PHRASES_OF_CHANGE}
# What follows these is what was given up; what precedes the second set is.
_GIVES_UP_NEXT = word_set(
    """abandoned ditched dropped removed replaced replaces replacing retired scrapped stop stopped
    supersedes swapped uninstalled deprecated formerly previously instead longer rather decommissioned quit
    вместо"""
)
_GIVES_UP_LAST = word_set(
    """abandoned decommissioned deleted deprecated discontinued dropped gone obsolete removed renamed
    replaced retired scrapped superseded uninstalled"""
)
_ENDS_WHAT_WAS_GIVEN_UP = frozenset({"to", "with", "by", "for", "and", "in", "because", "since", "на"})
_STATES = word_set("gone obsolete outdated deprecated")
_ENDINGS = (
    _STATES
    | word_set("abandoned discontinued dropped removed retired reverted scrapped stopped superseded")
    | {"no longer"}
)
_BEFORE_AN_ADJECTIVE = word_set("a an the any every each only")  # "the left sidebar"
_COPULAS = frozenset({"is", "are", "was", "were", "been", "got"})
_ADDING = word_set("""also too additionally another additional besides alongside added extra plus""")
_LEAST, _MOST = (
    stems("least over above > ≥") | {"more"},
    stems("most under below less fewer < ≤") | {"within"},
)
_OPENING = 6  # words: the subject, and up to its verb
_DAYS = word_set(
    """yesterday today tonight ago morning afternoon last january february march april june july august
    september october november december jan feb apr jun jul aug sep oct nov dec monday tuesday wednesday
    thursday friday saturday sunday"""
)
# What was tried once stays tried, whatever is tried next.
_TRIED = word_set(
    "benchmarked checked confirmed measured observed profiled reproduced tested tried validated verified"
)
_BEFORE_A_REPORT = frozenset({"", "was", "were", "been", "i", "we"})
_PAST = word_set("""was were had took ran went broke hit got saw met spent found lost fell""")


def change_words(words: Sequence[Word], lowered: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words that say something changed, and the weaker ones that only stress the present."""
    if _ANY_CUE.isdisjoint(lowered):
        return [], []
    changed = [
        word
        for place, word in enumerate(lowered)
        # "Logs are removed after a week" is a habit, not news.
        if word in _CHANGED
        and words[place].sort < LITERAL
        and (word in _STATES or lowered[place - 1] not in ("is", "are", "be"))
        and not (place and lowered[place - 1] in _BEFORE_AN_ADJECTIVE and word not in _STATES)
    ]
    phrases = _PHRASES_OF_CHANGE.intersection(map("_".join, pairwise(lowered)))
    changed += sorted(phrase.replace("_", " ") for phrase in phrases)
    return list(dict.fromkeys(changed)), sorted(_PRESENT.intersection(lowered))


def given_up(words: Sequence[Word], lowered: Sequence[str], *, changed: bool) -> list[Word]:
    """What the text says is over: the X of "moved from X", "instead of X" and "X was retired"."""
    if not changed and _GIVES_UP_LAST.isdisjoint(lowered) and _GIVES_UP_NEXT.isdisjoint(lowered):
        return []
    over: list[Word] = []
    clause: list[Word] = []
    taking = False
    for place, (word, lower) in enumerate(zip(words, lowered, strict=True)):
        if word.sort is MARK:
            clause, taking = [], False
        elif lower in _GIVES_UP_LAST and lowered[place - 1] in _COPULAS:
            over += clause
            clause = []
        elif lower in _GIVES_UP_NEXT or (changed and lower in ("from", "off", "с")):
            taking = True
        elif lower in _ENDS_WHAT_WAS_GIVEN_UP:
            taking = False
        elif word.sort >= PLAIN:
            (over if taking else clause).append(word)
    return over


def tells_of_change(words: Sequence[Word], changed: Sequence[str]) -> bool:
    """Whether one of these cues is surely a verb. Before a plain word it may describe it: "changed files"."""
    verbs = set(changed) - _STATES - {"as of"}
    return any(" " in cue for cue in verbs) or any(
        word.text.lower() in verbs and (after is None or after.sort is not PLAIN)
        for word, after in zip_longest(words, words[1:])
    )


def adds(lowered: Sequence[str]) -> bool:
    return not _ADDING.isdisjoint(lowered)


def as_well(lowered: Sequence[str]) -> bool:
    """Whether it surely leaves what was there in place. An opening "also" only links two remarks."""
    return any(word in ("also", "additionally") for word in lowered[1:_OPENING])


def ends_it(changed: Sequence[str]) -> bool:
    """Whether these cues, after a statement, say that it is over. "Upgraded in May" says how it began."""
    return not _ENDINGS.isdisjoint(changed)


def bound(keys: Sequence[str], number: str) -> int:
    """1 if the words before a number make it the least, -1 if the most, and 0 if neither."""
    place = keys.index(number)
    before = keys[max(place - 2, 0) : place]
    if "not" in keys[:place]:
        return 0
    return (not _LEAST.isdisjoint(before)) - (not _MOST.isdisjoint(before) or before == ["up", "to"])


def reports_event(words: Sequence[Word], lowered: Sequence[str]) -> bool:
    """Whether the text tells what happened at one time, which nothing later can make untrue."""
    if any(word in _TRIED and before in _BEFORE_A_REPORT for before, word in pairwise(["", *lowered])):
        return True
    dated = not _DAYS.isdisjoint(lowered) or any(
        word.text.count("-") == 2 or word.text[0] == "#" for word in words if word.sort is NUMBER
    )
    return dated and any(
        word in _PAST or (word.endswith("ed") and lowered[place - 1] not in ("is", "are", "be"))
        for place, word in enumerate(lowered)
    )
