"""What a text only mentions: how things once were, what someone has in mind, and a change not made."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from librarian.judge.stemming import word_set
from librarian.judge.words import MARK, NAME, NEGATION, PLAIN, Word

_ONCE = word_set("formerly previously originally")
_IN_MIND = word_set("considered considering discussed evaluated evaluating proposed suggested tried")
_IN_MIND_PHRASES = word_set(
    """plan_to plans_to planned_to planning_to intend_to intends_to hope_to thinking_about thinking_of
    thought_about"""
)
_MOVES = word_set(
    """adopt adopted bump bumped change changed migrate migrated move moved raise raised rename renamed
    replace replaced switch switched upgrade upgraded"""
)
_TURNED_DOWN = word_set("abandoned against but declined dropped failed rejected reverted shelved")
_OPEN_MATTERS = word_set("idea proposal question todo")  # as a label: "TODO: …"
_ANY_SIGN = _ONCE | _IN_MIND | _MOVES | {"used"} | {phrase.partition("_")[0] for phrase in _IN_MIND_PHRASES}
_BEING = word_set("is are was were be been being gets get")
_NEW_CLAUSE = word_set("and but because so now then until")
_LONGEST_SUBJECT = 4  # words
_REACH = 3  # words: "not yet been migrated"


class Aside(NamedTuple):
    """A clause that says nothing of the present. Its `verb` and all after it are not the case."""

    start: int
    verb: int
    end: int
    past: bool


def asides(words: Sequence[Word], lowered: Sequence[str]) -> list[Aside]:
    if _is_open(lowered):
        return [Aside(0, 0, len(words), past=False)]
    if _ANY_SIGN.isdisjoint(lowered):
        return []
    found: list[Aside] = []
    for start, end in _clauses(words, lowered):
        places = range(start, end)
        past = next((place for place in places if _looks_back(lowered, start, place, end)), None)
        unreal = next((place for place in places if _is_unreal(words, lowered, start, place, end)), None)
        if past is not None:
            found.append(Aside(start, past, end, past=True))
        elif unreal is not None:
            found.append(Aside(start, unreal, end, past=False))
        elif _may_carry_it_out(words[start:end], lowered[max(start - 1, 0) : end]):
            found = [aside for aside in found if aside.past]
    return found


def mentioned(
    words: Sequence[Word], lowered: Sequence[str], found: Sequence[Aside]
) -> tuple[frozenset[str], frozenset[str]]:
    """The keys that stand in asides alone, and those of them that are not the case.

    Whatever nobody has moved *from* still holds, so it is in neither.
    """
    inside, untrue = set(), set()
    for aside in found:
        held = False
        for place in range(aside.start, aside.end):
            if lowered[place] in ("from", "off", "to", "with"):
                held = lowered[place] in ("from", "off") and not aside.past
            if not held:
                inside.add(place)
                untrue |= {words[place].key} if place > aside.verb else set()
    keys = {words[place].key for place in inside if words[place].sort >= PLAIN}
    keys -= {word.key for place, word in enumerate(words) if place not in inside}
    return frozenset(keys), frozenset(keys & untrue)


def is_a_plan(aside: Aside, lowered: Sequence[str]) -> bool:
    return not aside.past and (
        lowered[aside.verb] == "todo" or lowered[aside.verb + 1 : aside.verb + 2] == ["to"]
    )


def without_the_unreal(words: Sequence[Word], found: Sequence[Aside]) -> list[Word]:
    unreal = {place for aside in found if not aside.past for place in range(aside.verb, aside.end)}
    return [word for place, word in enumerate(words) if place not in unreal]


def _is_open(lowered: Sequence[str]) -> bool:
    """Whether the whole text is a thing to do, or one question."""
    label = lowered[: lowered.index(":")] if ":" in lowered[:3] else ()
    asks = lowered[-1:] == ["?"] and "." not in lowered
    return asks or not _OPEN_MATTERS.isdisjoint(label)


def _clauses(words: Sequence[Word], lowered: Sequence[str]) -> Iterator[tuple[int, int]]:
    cuts = [place for place, word in enumerate(words) if word.sort is MARK or lowered[place] in _NEW_CLAUSE]
    return ((before + 1, end) for before, end in pairwise([-1, *cuts, len(words)]) if end > before + 1)


def _looks_back(lowered: Sequence[str], start: int, place: int, end: int) -> bool:
    """Not so "it is used to sign", "the key used to sign them is …" or "previously built images"."""
    before, rest = lowered[start:place], lowered[place + 1 : end]
    if lowered[place] in _ONCE:
        return not {"was", "were", "used", "had"}.isdisjoint([*before[-1:], *rest[:2]])
    habit = lowered[place] == "used" and rest[:1] == ["to"] and bool(before) and _BEING.isdisjoint(before)
    subject = len(before) <= _LONGEST_SUBJECT and not (start and lowered[start - 1] == "and")
    return habit and (rest[1:2] == ["be"] or (subject and _BEING.isdisjoint(rest)))


def _is_unreal(words: Sequence[Word], lowered: Sequence[str], start: int, place: int, end: int) -> bool:
    word, before = lowered[place], lowered[max(start, place - _REACH) : place]
    if word in _MOVES:
        negated = NEGATION in [each.sort for each in words[place - len(before) : place]]
        # "Don't raise it to 9" is a rule in its own right.
        ways = {"from", "off", "to"} if word.endswith("ed") else {"from", "off"}
        return negated and "longer" not in before and not ways.isdisjoint(lowered[place:end])
    if word in _IN_MIND and word.endswith("ing"):  # and not "after evaluating both"
        return not (_BEING | {"we're", "i'm"}).isdisjoint(before)
    if word in _IN_MIND:  # and not "is considered stable" or "the suggested size is"
        return _BEING.isdisjoint([*before, *lowered[place : place + 4]]) and before[-1:] not in (
            ["the"],
            ["a"],
        )
    return "_".join(lowered[place : place + 2]) in _IN_MIND_PHRASES


def _may_carry_it_out(words: Sequence[Word], lowered: Sequence[str]) -> bool:
    """As "… and went with it" does. A clause with a value of its own speaks for itself."""
    plain = all(word.sort < NAME and word.sort is not NEGATION for word in words)
    return plain and _TURNED_DOWN.isdisjoint(lowered)
