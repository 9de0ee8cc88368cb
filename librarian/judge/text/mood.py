"""What a text only mentions: how things once were, what someone has in mind, and a change not made.

Only the plainest phrases are known. Finer grammar found no more on stores that it was not written for.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from librarian.judge.text.stems import word_set
from librarian.judge.text.words import MARK, PLAIN, Word

_PAST = r"(?<!is )(?<!are )(?<!be )used to(?!.* (?:is|are) )|w(?:as|ere) (?:formerly|previously|originally)"
_PLAN = r"(?:plan|intend|hope)s? to"
_IN_MIND = r"(?:we|i|someone) (?:have |are |am )?(?:consider|discuss|propos|suggest)(?:ed|ing)"
_NOT_DONE = r"(?:not|never) (?:yet |been )*(?:changed|migrated|moved|switched|upgraded) .*?\bto"
_PHRASES = re.compile(rf"\b(?:(?P<past>{_PAST})|(?P<plan>{_PLAN})|{_IN_MIND}|{_NOT_DONE})\b")
_SIGNS = word_set("to formerly previously originally we i someone")  # each phrase has one
_OPEN_MATTERS = word_set("idea proposal question todo")  # as a label: "TODO: …"
_NEW_CLAUSE = word_set("and but because so now then until")


class Aside(NamedTuple):
    """A clause that says nothing of the present. What follows its `cue` is not the case."""

    start: int
    cue: int
    end: int
    is_past: bool = False
    is_a_plan: bool = False


def asides(words: Sequence[Word], lowered: Sequence[str]) -> list[Aside]:
    label = lowered[: lowered.index(":")] if ":" in lowered[:3] else ()
    is_a_question = lowered[-1:] == ["?"] and "." not in lowered
    if is_a_question or not _OPEN_MATTERS.isdisjoint(label):
        return [Aside(0, 0, len(words), is_a_plan="todo" in label)]
    if _SIGNS.isdisjoint(lowered):
        return []
    found = []
    for start, end in _clauses(words, lowered):
        clause = [word.replace(" ", "_") for word in lowered[start:end]]  # "9 hours" is one word
        if phrase := _PHRASES.search(" ".join(clause)):
            cue = start + phrase.string.count(" ", 0, phrase.end())
            found.append(Aside(start, cue, end, bool(phrase["past"]), bool(phrase["plan"])))
    return found


def mentioned(words: Sequence[Word], found: Sequence[Aside]) -> tuple[frozenset[str], frozenset[str]]:
    """The keys that stand in asides alone, and those of them that are not the case."""
    inside = {place for aside in found for place in range(aside.start, aside.end)}
    keys = {words[place].key for place in inside if words[place].sort >= PLAIN}
    keys -= {word.key for place, word in enumerate(words) if place not in inside}
    untrue = {word.key for aside in found for word in words[aside.cue + 1 : aside.end]}
    return frozenset(keys), frozenset(keys & untrue)


def without_the_unreal(words: Sequence[Word], found: Sequence[Aside]) -> list[Word]:
    unreal = {place for aside in found if not aside.is_past for place in range(aside.cue, aside.end)}
    return [word for place, word in enumerate(words) if place not in unreal]


def _clauses(words: Sequence[Word], lowered: Sequence[str]) -> Iterator[tuple[int, int]]:
    cuts = [place for place, word in enumerate(words) if word.sort is MARK or lowered[place] in _NEW_CLAUSE]
    return ((before + 1, end) for before, end in pairwise([-1, *cuts, len(words)]) if end > before + 1)
