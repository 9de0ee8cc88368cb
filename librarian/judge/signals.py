"""The named signals that two texts give by themselves."""

from collections.abc import Sequence, Set

from rapidfuzz.distance import LCSseq

from librarian.judge.comparison import Comparison, likeness
from librarian.judge.lexicon import MANY_VALUED, ONE_VALUED
from librarian.judge.statement import Statement, terms_of
from librarian.judge.words import Sort, Word

ABSENT = -1.0  # the value of a share that has nothing to be a share of
_MOST_CHARS = 1_000  # comparing characters is quadratic; the words are compared to the end
_MOST_LITERALS = 6
_LONGEST_NAME = 3  # words
_SHORT_NOTES = 100  # characters in two of them


def text_signals(pair: Comparison) -> dict[str, float]:
    return _overlap(pair) | _subjects(pair) | _values(pair) | _siblings(pair) | _cases(pair) | _wording(pair)


def _overlap(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    short, long = sorted((len(old.content) or 1, len(new.content) or 1))
    kept = LCSseq.similarity(old.content_keys, new.content_keys)
    first = pair.blocks[0]
    opening = first.size if first.a == first.b == 0 else 0
    last = pair.blocks[-2] if len(pair.blocks) > 1 else first
    closes = (last.a + last.size, last.b + last.size) == (len(old.content), len(new.content))
    old_kept, new_kept = _share(old.terms, new.terms), _share(new.terms, old.terms)
    return {
        "spelling": likeness(old.text[:_MOST_CHARS], new.text[:_MOST_CHARS]),
        "in_order": kept / long,
        "in_order_of_shorter": kept / short,
        "longest_run": max(block.size for block in pair.blocks),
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
    heads = [_share(terms_of(a.content[:1]), b.terms) for a, b in ((old, new), (new, old))]
    # In "`make daily` - the daily report", the word that differs is explained, so it is the subject.
    echoes = [len(a.label & a.body - b.terms) for a, b in ((old, new), (new, old))]
    return {
        "old_subject_kept": subjects[0],
        "new_subject_known": subjects[1],
        "same_subject": min(subjects),
        "old_head_kept": heads[0],
        "new_head_known": heads[1],
        "labels": bool(old.label) + bool(new.label),
        "same_label": _jaccard(old.label, new.label) if labelled else ABSENT,
        "same_body": _jaccard(old.body, new.body) if labelled else ABSENT,
        "label_echo": sum(map(bool, echoes)),
    }


def _values(pair: Comparison) -> dict[str, float]:
    lost, gained, shared = _by_sort(pair.lost), _by_sort(pair.gained), _by_sort(pair.shared)
    old, new = pair.old, pair.new
    plain = len(lost[Sort.PLAIN]), len(gained[Sort.PLAIN])
    values = len(pair.lost) - plain[0], len(pair.gained) - plain[1]
    frames = [{word.key for word in side.content if word.sort is Sort.PLAIN} for side in (old, new)]
    frame_kept = _share(frames[0], new.terms), _share(frames[1], old.terms)
    tops = [(max(word.sort for word in swap.was), max(word.sort for word in swap.now)) for swap in pair.swaps]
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
        "values_swapped": sum(min(top) >= Sort.NAME for top in tops),
        "words_swapped": sum(max(top) is Sort.PLAIN for top in tops),
        "values_differ": pair.values_differ,
        "number_changed": pair.numbers is not None,
        "numbers_shared": len(shared[Sort.NUMBER]),
        "rival_named": pair.rivals is not None,
        "names_exchanged": min(len(lost[Sort.NAME]), len(gained[Sort.NAME])),
        "names_shared": len(shared[Sort.NAME]),
        "literals_exchanged": min(len(lost[Sort.LITERAL]), len(gained[Sort.LITERAL])),
        "literals_shared": len(shared[Sort.LITERAL]),
        "literal_likeness": max(
            (
                likeness(was.key[:_MOST_CHARS], now.key[:_MOST_CHARS])
                for was in lost[Sort.LITERAL][:_MOST_LITERALS]
                for now in gained[Sort.LITERAL][:_MOST_LITERALS]
            ),
            default=ABSENT,
        ),
        "same_code": _jaccard(old.spans, new.spans) if old.spans and new.spans else ABSENT,
        "same_neighbour": _same_neighbour(pair),
    }


def _siblings(pair: Comparison) -> dict[str, float]:
    """Signs that the two are entries of one list: `tool fetch daily` beside `tool fetch weekly`."""
    old, new = pair.old, pair.new
    was, now = old.command, new.command
    same = next(
        (n for n, (a, b) in enumerate(zip(was, now, strict=False)) if a != b), min(len(was), len(now))
    )
    differ = bool(was and now) and was != now
    extended = differ and same == min(len(was), len(now))
    first = pair.swaps[0] if pair.swaps else None
    heads = [
        side.content_keys.index(part[0].key) for side, part in zip((old, new), first or (), strict=False)
    ]
    # Said twice, in a name and again in its description, a word is what the entry is about.
    echoes = [len(a.repeated - b.terms) for a, b in ((old, new), (new, old))]
    return {
        "argument_changed": differ and same > 0 and not extended,
        "argument_added": extended,
        "program_changed": differ and same == 0 and len(was) > 1 and was[1:] == now[1:],
        "echoes": min(echoes),
        "first_swap_at": min(heads) if first else ABSENT,
        "after_first_swap": len(old.content) - heads[0] - len(first.was) if first else ABSENT,
        "plain_swap_first": max(word.sort for word in (*first.was, *first.now)) is Sort.PLAIN
        if first
        else ABSENT,
        "crossed": bool(new.subject & old.terms - old.subject) and not old.subject & new.terms,
        "chained": _chained(old, new) or _chained(new, old),
        "same_shape": old.shape == new.shape,
    }


def _chained(first: Statement, second: Statement) -> bool:
    """Whether they read "A calls B" and "B calls C": one's object is the other's subject, under one verb."""
    one, other = first.content, second.content
    return any(
        first.content_keys[-size:] == second.content_keys[:size]
        and one[-size - 1].text == other[size].text
        and one[0].key not in second.by_key
        and other[-1].key not in first.by_key
        for size in range(1, min(len(one) - 1, len(other) - 1, _LONGEST_NAME + 1))
    )


def _cases(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    own_cases = bool(old.cases - new.terms) + bool(new.cases - old.terms)
    both = old.terms & new.terms
    return {
        "other_qualifier": len(pair.qualifiers),
        "lone_qualifier": len(old.qualifiers.keys() ^ new.qualifiers.keys()),
        "same_qualifier": sum(
            members == new.qualifiers.get(kind) for kind, members in old.qualifiers.items()
        ),
        "own_cases": own_cases,
        "many_valued": not MANY_VALUED.isdisjoint(both),
        "one_valued": (not ONE_VALUED.isdisjoint(old.terms)) + (not ONE_VALUED.isdisjoint(new.terms)),
        "adds": new.adds and not old.adds,
        "events": old.event + (old.event and new.event),
    }


def _wording(pair: Comparison) -> dict[str, float]:
    old, new = pair.old, pair.new
    return {
        "announces": 2 * bool(set(new.changed) - set(old.changed))
        + bool(set(new.present) - set(old.present)),
        "disowns": max((1 + (word.sort >= Sort.NAME) for word in pair.disowned), default=0),
        "document": _document(old.text + new.text),
        "negated": bool(old.negations) != bool(new.negations),
        "denial": pair.denial,
        "opposites": pair.opposites is not None,
        "reversed": pair.reversed or pair.turned is not None,
    }


def _document(both: str) -> float:
    """From 0 for two short plain sentences to 1 for two long or marked-up lines of a document."""
    length = (len(both) - _SHORT_NOTES) / _SHORT_NOTES
    return min(max(length + 0.4 * ("`" in both) + 0.6 * ("**" in both), 0), 1)


def _same_neighbour(pair: Comparison) -> float:
    """On how many sides the two changed values have the same word beside them: "port 80", "port 90"."""
    if not (swap := pair.numbers or pair.rivals):
        return ABSENT
    return len(_beside(pair.old, swap.was[0]) & _beside(pair.new, swap.now[0]))


def _beside(statement: Statement, word: Word) -> set[str]:
    place = statement.content_keys.index(word.key)
    return set(statement.content_keys[max(place - 1, 0) : place + 2])


def _by_sort(words: Sequence[Word]) -> list[list[Word]]:
    sorted_out: list[list[Word]] = [[], [], [], [], [], [], []]
    for word in words:
        sorted_out[word.sort].append(word)
    return sorted_out


def _share(these: Set[str], among: Set[str]) -> float:
    return len(these & among) / len(these) if these else ABSENT


def _jaccard(a: Set[str], b: Set[str]) -> float:
    return len(a & b) / (len(a | b) or 1)
