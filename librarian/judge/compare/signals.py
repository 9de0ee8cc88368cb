"""The named signals that two texts give by themselves."""

from collections.abc import Sequence, Set

from rapidfuzz.distance import Indel, LCSseq, Prefix

from librarian.judge.compare.comparison import Comparison, beside
from librarian.judge.compare.edits import brings_no_news, switches
from librarian.judge.text.lexicon import MANY_VALUED, ONE_VALUED
from librarian.judge.text.statement import Statement
from librarian.judge.text.words import LITERAL, NAME, NUMBER, PLAIN, Word

ABSENT = -1.0  # the value of a share that has nothing to be a share of
_MOST_CHARS = 1_000  # comparing characters is quadratic; the words are compared to the end
_MOST_LITERALS = 6
_LONGEST_NAME = 3  # words
_SHORT_NOTES = 100  # characters in two of them


def text_signals(pair: Comparison) -> dict[str, float]:
    return {name: value for group in TEXT_SIGNALS for name, value in group(pair).items()}


def _overlap(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    short, long = len(old.content) or 1, len(new.content) or 1
    if short > long:
        short, long = long, short
    kept = LCSseq.similarity(old.content_keys, new.content_keys)
    first = pair.blocks[0]
    opening = first.size if first.a == first.b == 0 else 0
    last = pair.blocks[-2] if len(pair.blocks) > 1 else first
    closes = (last.a + last.size, last.b + last.size) == (len(old.content), len(new.content))
    old_kept, new_kept = _share(old.terms, new.terms), _share(new.terms, old.terms)
    return {
        "spelling": Indel.normalized_similarity(old.text[:_MOST_CHARS], new.text[:_MOST_CHARS]),
        "in_order": kept / long,
        "in_order_of_shorter": kept / short,
        "longest_run": max([block.size for block in pair.blocks]),
        "opening": opening,
        "opening_share": opening / short,
        "closing_share": last.size / short if closes else 0,
        "old_kept": old_kept,
        "new_kept": new_kept,
        "contained": max(old_kept, new_kept),
        "shared": len(pair.shared),
        "lost": len(pair.lost),
        "gained": len(pair.gained),
        "shorter": short,
        "growth": (len(new.content) + 1) / (len(old.content) + 1),
        "whole_inside": pair.whole_inside,
        "gaps": len(pair.gaps),
        "swaps": len({(swap.was[0].key, swap.now[0].key) for swap in pair.swaps}),
    }


def _subjects(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    labelled = old.label and new.label
    subjects = _share(old.subject, new.terms), _share(new.subject, old.terms)
    # In "`make daily` - the daily report", the word that differs is explained, so it is the subject.
    old_echo = bool(old.label and old.label & old.body - new.terms)
    new_echo = bool(new.label and new.label & new.body - old.terms)
    return {
        "old_subject_kept": subjects[0],
        "new_subject_known": subjects[1],
        "same_subject": min(subjects),
        "old_head_kept": _share(old.head, new.terms),
        "new_head_known": _share(new.head, old.terms),
        "labels": bool(old.label) + bool(new.label),
        "same_label": _jaccard(old.label, new.label) if labelled else ABSENT,
        "same_body": _jaccard(old.body, new.body) if labelled else ABSENT,
        "label_echo": old_echo + new_echo,
    }


def _values(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    lost, gained = [word.sort for word in pair.lost], [word.sort for word in pair.gained]
    shared = [word.sort for word in pair.shared]
    plain = lost.count(PLAIN), gained.count(PLAIN)
    values = len(lost) - plain[0], len(gained) - plain[1]
    literals = min(lost.count(LITERAL), gained.count(LITERAL))
    frame_kept = _share(old.frame, new.terms), _share(new.frame, old.terms)
    valued_sides = [_holds_a_value(was) + _holds_a_value(now) for was, now in pair.swaps]
    return {
        "words_lost": plain[0],
        "words_gained": plain[1],
        "words_exchanged": min(plain),
        "old_frame_kept": frame_kept[0],
        "new_frame_known": frame_kept[1],
        "same_frame": max(frame_kept),
        "values_lost": values[0],
        "values_gained": values[1],
        "values_exchanged": min(values),
        "values_swapped": valued_sides.count(2),
        "words_swapped": valued_sides.count(0),
        "values_differ": pair.values_differ,
        "number_changed": pair.numbers is not None,
        "numbers_shared": shared.count(NUMBER),
        "rival_named": pair.rivals is not None,
        "names_exchanged": min(lost.count(NAME), gained.count(NAME)),
        "names_shared": shared.count(NAME),
        "literals_exchanged": literals,
        "literals_shared": shared.count(LITERAL),
        "literal_likeness": _literal_likeness(pair) if literals else ABSENT,
        "same_code": _jaccard(old.spans, new.spans) if old.spans and new.spans else ABSENT,
        "same_neighbour": _same_neighbour(pair),
    }


def _siblings(pair: Comparison) -> dict[str, float]:
    """Signs that the two are entries of one list: `tool fetch daily` beside `tool fetch weekly`."""
    old, new = pair.old, pair.new
    was, now = old.command, new.command
    differ = bool(was and now) and was != now
    same = Prefix.similarity(was, now) if differ else 0
    extended = differ and same in (len(was), len(now))
    swap_at = after_swap = plain_swap = ABSENT
    if pair.swaps:
        first = pair.swaps[0]
        place = old.content_keys.index(first.was[0].key)
        swap_at = min(place, new.content_keys.index(first.now[0].key))
        after_swap = len(old.content) - place - len(first.was)
        plain_swap = not (_holds_a_value(first.was) or _holds_a_value(first.now))
    # Said twice, in a name and again in its description, a word is what the entry is about.
    echoed = old.repeated and new.repeated
    return {
        "argument_changed": differ and same > 0 and not extended,
        "argument_added": extended,
        "program_changed": differ and same == 0 and len(was) > 1 and was[1:] == now[1:],
        "echoes": min(len(old.repeated - new.terms), len(new.repeated - old.terms)) if echoed else 0,
        "first_swap_at": swap_at,
        "after_first_swap": after_swap,
        "plain_swap_first": plain_swap,
        "crossed": old.subject.isdisjoint(new.terms) and bool(new.subject & old.terms - old.subject),
        "chained": _chained(old, new) or _chained(new, old),
        "same_shape": old.shape == new.shape,
    }


def _chained(first: Statement, second: Statement) -> bool:
    """Whether they read "A calls B" and "B calls C": one's object is the other's subject, under one verb."""
    one, other = first.content, second.content
    if not one or not other or one[0].key in second.by_key or other[-1].key in first.by_key:
        return False
    return other[0].key in first.by_key and any(
        first.content_keys[-size:] == second.content_keys[:size] and one[-size - 1].text == other[size].text
        for size in range(1, min(len(one) - 1, len(other) - 1, _LONGEST_NAME + 1))
    )


def _cases(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    own_cases = bool(old.cases - new.terms) + bool(new.cases - old.terms)
    kinds = old.qualifiers.keys() & new.qualifiers.keys() if old.qualifiers else ()
    return {
        "other_qualifier": len(pair.qualifiers),
        "lone_qualifier": len(old.qualifiers) + len(new.qualifiers) - 2 * len(kinds),
        "same_qualifier": sum(old.qualifiers[kind] == new.qualifiers[kind] for kind in kinds) if kinds else 0,
        "own_cases": own_cases,
        "many_valued": not new.terms.isdisjoint(MANY_VALUED & old.terms),
        "one_valued": (not ONE_VALUED.isdisjoint(old.terms)) + (not ONE_VALUED.isdisjoint(new.terms)),
        "adds": new.adds and not old.adds,
        "events": old.event + (old.event and new.event),
    }


def _wording(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    return {
        "announces": 2 * _says_more(new.changed, old.changed) + _says_more(new.present, old.present),
        "disowns": 1 + _holds_a_value(pair.disowned) if pair.disowned else 0,
        "document": _document(old.text + new.text),
        "negated": bool(old.negations) != bool(new.negations),
        "denial": pair.denial,
        "opposites": pair.opposites is not None,
        "reversed": pair.reversed or pair.turned is not None,
        "switched": switches(pair),
        "no_news": brings_no_news(pair),
        "as_well": new.as_well and not old.adds and not new.news and bool(pair.lost and pair.gained),
    }


TEXT_SIGNALS = _overlap, _subjects, _values, _siblings, _cases, _wording
"""Each gives its signals in one order, whatever the pair."""


def _says_more(cues: Sequence[str], earlier: Sequence[str]) -> bool:
    return bool(cues) and not set(cues).issubset(earlier)


def _document(both: str) -> float:
    """From 0 for two short plain sentences to 1 for two long or marked-up lines of a document."""
    length = (len(both) - _SHORT_NOTES) / _SHORT_NOTES
    return min(max(length + 0.4 * ("`" in both) + 0.6 * ("**" in both), 0), 1)


def _same_neighbour(pair: Comparison) -> float:
    """On how many sides the two changed values have the same word beside them: "port 80", "port 90"."""
    if not (swap := pair.numbers or pair.rivals):
        return ABSENT
    return len(beside(pair.old, swap.was[0]) & beside(pair.new, swap.now[0]))


def _holds_a_value(words: Sequence[Word]) -> bool:
    return any(word.sort >= NAME for word in words)


def _literal_likeness(pair: Comparison) -> float:
    lost = [word.key[:_MOST_CHARS] for word in pair.lost if word.sort is LITERAL][:_MOST_LITERALS]
    gained = [word.key[:_MOST_CHARS] for word in pair.gained if word.sort is LITERAL][:_MOST_LITERALS]
    return max([Indel.normalized_similarity(was, now) for was in lost for now in gained])


def _share(these: Set[str], among: Set[str]) -> float:
    return len(these & among) / len(these) if these else ABSENT


def _jaccard(a: Set[str], b: Set[str]) -> float:
    return len(a & b) / (len(a | b) or 1)
