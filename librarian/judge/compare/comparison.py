"""Lines two statements up, and finds what differs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from librarian.judge.compare.focus import focus
from librarian.judge.text import cues
from librarian.judge.text.lexicon import ALL, EXTENTS, NEGATING_PREFIXES, OPPOSITES, SMALL_OPPOSITES
from librarian.judge.text.statement import Statement, terms_of
from librarian.judge.text.words import LITERAL, NAME, NUMBER, PLAIN, Word, spell_out

_LONGEST_SWAP = 4  # words on a side; more is a rewrite, not a substitution
_BARE = ("count", "version")  # the jobs of a number without a unit
_SHORTEST_ROOT = 3  # letters of a stem


class Swap(NamedTuple):
    """Words that stand where others stood."""

    was: Sequence[Word]
    now: Sequence[Word]


class Comparison:
    """Two statements side by side. `new` is the later, if either is."""

    def __init__(self, old: Statement, new: Statement) -> None:
        self.old, self.new = old, new
        self.lost = _missing(old, new)
        self.gained = _missing(new, old)
        self.close = len(self.lost) <= 1 and len(self.gained) <= 1  # they differ in a word at most
        self.shared = [word for key, word in old.by_key.items() if key in new.by_key]

        self.blocks = Levenshtein.opcodes(old.content_keys, new.content_keys).as_matching_blocks()
        self.gaps: list[Swap] = []
        self.swaps: list[Swap] = []
        lost, gained = {word.key for word in self.lost}, {word.key for word in self.gained}
        i = j = 0
        for block in self.blocks:
            a, b, size = block.a, block.b, block.size
            if a != i or b != j:
                was, now = old.content[i:a], new.content[j:b]
                self.gaps.append(Swap(was, now))
                if (
                    now
                    and (was := [word for word in was if word.key in lost])
                    and (now := [word for word in now if word.key in gained])
                ):
                    self.swaps.append(Swap(was, now))
            i, j = a + size, b + size

        outgoing = self.lost
        self.disowned: list[Word] = []
        if new.given_up:
            # "Moved from 5 to 10" repeats the old value only to disown it.
            values = {word.key for word in new.given_up if word.sort >= NAME}
            outgoing = self.lost + [word for word in self.shared if word.key in values]
            still_held = old.by_key.keys() - {word.key for word in old.given_up}
            self.disowned = [word for word in new.given_up if word.key in still_held]
        # And "we use 20" is news after "we use 18, and have not moved to 20".
        arrived = (
            self.gained + [word for word in self.shared if word.key in old.untrue]
            if old.untrue
            else self.gained
        )
        incoming = [word for word in arrived if word.job and word.key not in new.untrue]
        self.numbers = _same_job(outgoing, incoming, numbers=True) if incoming else None
        self.rivals = _same_job(outgoing, incoming, numbers=False) if incoming else None
        self.opposites = (_opposites(old, new) if old.opposable else None) or self._prefixed()
        self.qualifiers = [
            (min(members), min(new.qualifiers[kind]))
            for kind, members in old.qualifiers.items()
            if kind in new.qualifiers and members.isdisjoint(new.qualifiers[kind])
        ]
        self.turned = _turned(old, new)
        self.denial = max(_denial(old, new), _denial(new, old)) if old.renounced or new.renounced else 0.0

    @property
    def clash(self) -> bool:
        """Whether one value stands in the place of another, or one text denies what the other says."""
        if self.numbers or self.rivals or self.reversed or self.turned or not self.old.content:
            return True
        if self.taken_back or self.extent_changed or self.crossed:
            return True
        if self.old.content_keys == self.new.content_keys:  # `a > b` and `a < b`
            return self._code_differs()
        return any(
            min([word.sort for word in (*was, *now)]) >= NAME
            for was, now in self.swaps
            if len(was) == len(now) <= 2
        )

    @property
    def crossed(self) -> bool:
        """Whether the same words set opposite bounds, or each rules out what the other asks for."""
        return self.close and (self._bounds_cross() or self._denials_cross())

    @property
    def extent_changed(self) -> bool:
        """Whether they say the same of all and of a few, or one of them says "only"."""
        differing = self.old.extents.keys() ^ self.new.extents.keys()
        if not differing:
            return False
        lost, gained = (
            [w for w in side if w.text.lower() not in EXTENTS] for side in (self.lost, self.gained)
        )
        if differing == {ALL}:  # against a number
            counted, rest = (gained, lost) if ALL in self.old.extents else (lost, gained)
            return not rest and [word.job for word in counted] == ["count"]
        if self.old.extents and self.new.extents:
            return len(lost) <= 1 and len(gained) <= 1
        return not lost and not gained

    @property
    def values_differ(self) -> bool:
        """Whether they clash, or each has a value, anywhere in it, that the other lacks."""
        lost = {word.sort for word in self.lost if word.sort >= LITERAL}
        exchanged = bool(lost) and not lost.isdisjoint([word.sort for word in self.gained])
        return exchanged or self.clash or self._code_differs()

    @property
    def taken_back(self) -> bool:
        """Whether one text repeats the other, only to say that it is over or has not begun."""
        old, new = self.old, self.new
        if self.lost and self.gained:
            return False
        if _only_mentions(old, new) or _only_mentions(new, old):
            return True
        short, long = (new, old) if self.lost else (old, new)
        # "We use B, having moved from A" tells of a change, and of the same B.
        other_value = any(word.sort >= NAME and word.key not in short.by_key for word in long.given_up)
        extra = self.lost or self.gained
        if (
            not (self.whole_inside and len(extra) <= _LONGEST_SWAP and long.changed)
            or short.changed
            or other_value
        ):
            return False
        return cues.ends_it(long.changed) or _same_job(short.content, extra, numbers=True) is not None

    @property
    def only_adds_a_denial(self) -> bool:
        """As "use pnpm, not npm" does to "use pnpm"."""
        short, long = (self.new, self.old) if self.lost else (self.old, self.new)
        extra = self.lost or self.gained
        if not extra or (self.lost and self.gained) or short.negations or not long.denied:
            return False
        values = min(word.sort for word in extra) >= NAME  # "X doesn't work" denies X, by another word
        return values and long.denied.isdisjoint(short.terms) and terms_of(extra) <= long.denied

    @property
    def same_words(self) -> bool:
        """Whether the two differ only in spelling, units and words that carry nothing."""
        old, new = self.old, self.new
        return old.content_keys == new.content_keys and old.negations == new.negations and not self.opposites

    @property
    def other_cases(self) -> bool:
        """Whether the two say the same kind of thing, each for a case of its own."""
        old, new = self.old, self.new
        named = any(not member.split()[-1].isdigit() for member, _ in self.qualifiers)
        return bool(self.shared) and (named or bool(old.cases - new.terms and new.cases - old.terms))

    @property
    def reversed(self) -> bool:
        """Whether the same words are said with the opposite sign."""
        flips = (self.old.negations - self.new.negations) % 2 + bool(self.opposites)
        return flips == 1 and len(self.gaps) <= 1 and self.close and not self.only_adds_a_denial

    @property
    def whole_inside(self) -> bool:
        """Whether one text is the other, word for word, and then goes on with a clause of its own."""
        old, new = self.old.keys, self.new.keys
        short, long = (old, new) if len(old) <= len(new) else (new, old)
        short = short[:-1] if short[-1:] == ["."] else short
        return len(long) > len(short) + 1 and long[: len(short)] == short and long[len(short)] in ".;,-("

    @property
    def one_swap(self) -> bool:
        """Whether the two are the same but for a word or two in one place, which may well be a value."""
        return len(self.gaps) == len(self.swaps) == 1 and max(map(len, self.gaps[0])) <= 2

    @property
    def counts_one_thing(self) -> bool:
        """Whether the changed numbers have a unit, or a word beside them, in common: "port 80", "port 90"."""
        if not self.numbers:
            return False
        (was,), (now,) = self.numbers
        bare = was.job in _BARE or now.job in _BARE
        return not bare or not beside(self.old, was).isdisjoint(beside(self.new, now))

    @property
    def swapped_values(self) -> Swap | None:
        """The first place where a few words with a value stand for a few with another of its sort."""
        short = (swap for swap in self.swaps if max(len(swap.was), len(swap.now)) <= _LONGEST_SWAP)
        return next(filter(_are_values_of_a_sort, short), None)

    def substitution(self) -> tuple[str, str] | None:
        """What replaced what, cut down to the part that differs, so that one event gives one pair."""
        numbers = self.numbers if self.counts_one_thing else None
        for found in (self.rivals, numbers, self.turned, self.opposites):
            if found:
                return _spelt(found.was), _spelt(found.now)
        if valued := self.swapped_values:
            was, now = ([word for word in side if word.sort >= NAME] for side in valued)
            return _trim_paths(_spelt(was), _spelt(now))
        if len(self.swaps) == 1 and max(map(len, self.swaps[0])) <= _LONGEST_SWAP:
            return _spelt(self.swaps[0].was), _spelt(self.swaps[0].now)
        return None

    def _prefixed(self) -> Swap | None:
        """A word that a prefix turns into its opposite: "non-standard", "unsafe"."""
        for was, now in self.gaps:
            if len(was) == len(now) == 1 and _negates(was[0].key, now[0].key):
                return Swap(was, now)
        if found := _under_a_prefix(self.new, self.old):
            return Swap(found[1], found[0])
        return _under_a_prefix(self.old, self.new)

    def _bounds_cross(self) -> bool:
        """As in "up to 500" and "over 500"."""
        numbers = (word.key for word in self.shared if word.sort is NUMBER)
        return any(cues.bound(self.old.keys, key) * cues.bound(self.new.keys, key) < 0 for key in numbers)

    def _denials_cross(self) -> bool:
        """As in "A, not B" and "B, not A"."""
        old, new = self.old, self.new
        return bool(old.denied and new.denied) and min(_denial(old, new), _denial(new, old)) == 1

    def _code_differs(self) -> bool:
        if not self.old.spans or not self.new.spans:
            return False
        sides = (self.old, self.new), (self.new, self.old)
        return all(any(span not in other.text for span in one.spans - other.spans) for one, other in sides)


def compare(old: str, new: str, read: Callable[[str], Statement] = Statement) -> Comparison:
    old, new = focus(old, new)
    return Comparison(read(old), read(new))


def beside(statement: Statement, word: Word) -> set[str]:
    """The keys of a content word and of its two neighbours."""
    place = statement.content_keys.index(word.key)
    return set(statement.content_keys[max(place - 1, 0) : place + 2])


def _are_values_of_a_sort(swap: Swap) -> bool:
    """Both sides hold a number, or both a name or a piece of code."""
    was, now = (max(word.sort for word in side) for side in swap)
    return min(was, now) >= NAME and (was is NUMBER) == (now is NUMBER)


def _missing(one: Statement, other: Statement) -> list[Word]:
    """The content words of one that the other has in no form, not even inside an identifier."""
    return [
        word
        for key, word in one.by_key.items()
        if key not in other.by_key and (word.sort >= LITERAL or key not in other.terms)
    ]


def _same_job(lost: Sequence[Word], gained: Sequence[Word], *, numbers: bool) -> Swap | None:
    """The first lost word and gained word that measure the same thing, or do the same job."""
    arrivals = {word.job: word for word in reversed(gained) if (word.sort is NUMBER) == numbers}
    for word in lost:
        if word.job and word.job in arrivals:
            return Swap([word], [arrivals[word.job]])
    if numbers:  # Node 18 and Node 20.11
        was, now = ([word for word in side if word.job in _BARE] for side in (lost, gained))
        if was and now:
            return Swap(was[:1], now[:1])
    return None


def _opposites(old: Statement, new: Statement) -> Swap | None:
    for key in old.opposable:
        against = OPPOSITES[key].intersection(new.opposable).difference(old.opposable)
        if against and key not in new.opposable:
            return Swap([old.words[old.keys.index(key)]], [new.words[new.keys.index(min(against))]])
    return None


def _negates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) >= _SHORTEST_ROOT and long.endswith(short) and long[: -len(short)] in NEGATING_PREFIXES


def _under_a_prefix(one: Statement, other: Statement) -> Swap | None:
    """A word that has "non-" before it in one text, and stands bare in the other."""
    if "non" not in one.by_key or "non" in other.by_key:
        return None
    for prefix, word in pairwise(one.words):
        if prefix.key == "non" and word.key in other.by_key and one.keys.count(word.key) == 1:
            return Swap([replace(word, text=f"{prefix.text}-{word.text}")], [other.by_key[word.key]])
    return None


def _turned(old: Statement, new: Statement) -> Swap | None:
    """One small word that turns the sense ("before", "after"), or two words that trade roles."""
    if len(old.keys) != len(new.keys):
        return None
    places = [place for place, key in enumerate(old.keys) if key != new.keys[place]]
    if len(places) == 1 and frozenset((old.keys[places[0]], new.keys[places[0]])) in SMALL_OPPOSITES:
        return Swap([old.words[places[0]]], [new.words[places[0]]])
    if len(places) == 2:
        first, last = places
        traded = (old.keys[first], old.keys[last]) == (new.keys[last], new.keys[first])
        listed = last - first == 1 or not {",", "and", "or"}.isdisjoint(old.keys[first:last])
        if traded and not listed:
            return Swap(old.words[first : last + 1], new.words[first : last + 1])
    return None


def _denial(denier: Statement, other: Statement) -> float:
    """The share of what one text denies or gives up that the other asserts."""
    denied = denier.renounced
    return len(denied & other.terms - other.renounced) / len(denied) if denied else 0.0


def _only_mentions(one: Statement, other: Statement) -> bool:
    """Whether this text puts most of what the other asserts in the past or the future."""
    if not (one.looks_back or one.looks_ahead):
        return False
    return 2 * len(one.mentioned.intersection(other.by_key) - other.mentioned) > len(other.by_key)


def _spelt(words: Sequence[Word]) -> str:
    folded = (word.text.lower() if word.sort is PLAIN else word.text for word in words)
    return spell_out(folded)


def _trim_paths(was: str, now: str) -> tuple[str, str]:
    """`src/a.py → lib/a.py` and `src/b.py → lib/b.py` are both `src/ → lib/`."""
    old, new = was.rstrip("/").split("/"), now.rstrip("/").split("/")
    if min(len(old), len(new)) < 2 or old[-1] != new[-1]:
        return was, now
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old) + "/", "/".join(new) + "/"
