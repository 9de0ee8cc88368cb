"""Names a conflict: its subject, and the two things said of it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from librarian.judge.compare.comparison import Comparison
from librarian.judge.compare.edits import brings_no_news, drops_an_item, switches
from librarian.judge.text.lexicon import ALL
from librarian.judge.text.statement import Statement
from librarian.judge.text.words import FUNCTION, NUMBER, PLAIN, SETTING, Word, spell_out

_SUBJECT_WORDS = 4  # that carry content
_QUOTED_WORDS, _LEAD_IN = 12, 2
_LINE_NUMBERS = re.compile(r":\d+(?:-\d+)?$")
_FEW = 4  # words of its own; a text with more is a rewrite, in which any value may stand for anything


class Clash(NamedTuple):
    subject: str | None  # None if each has words of its own for it
    was: str
    now: str
    is_value: bool  # the two are values, and not quotations


def clash_of(pair: Comparison) -> Clash:
    if change := _changed_value(pair):
        return Clash(_subject(pair, change), *change, is_value=True)
    was, now = _changed_sense(pair) or (_own_words(pair.old, pair.lost), _own_words(pair.new, pair.gained))
    if drops_an_item(pair):
        items = spell_out(word.text for word in pair.lost)
        was, now = f"with {items}", f"without {items}"
    return Clash(_subject(pair, ()), was, now, is_value=False)


def is_plain(pair: Comparison, *, dated: bool) -> bool:
    """Whether, of one subject, a value, a sense or an extent stands in the place of another."""
    old, new = pair.old, pair.new
    if (old.event and new.event and not new.changed) or brings_no_news(pair):
        return False
    if pair.extent_changed:  # what holds of some may well hold in general
        return bool(old.extents and new.extents) or old.extents.keys() ^ new.extents.keys() <= {ALL, "only"}
    if _changed_sense(pair) or switches(pair) or (dated and drops_an_item(pair)):
        return True
    if not (change := _changed_value(pair)):
        return False
    if pair.turned or pair.opposites or pair.counts_one_thing:
        return True
    if old.negations and new.negations:  # to rule out one thing leaves room to rule out another
        return False
    if pair.rivals:
        return True
    swap = pair.swapped_values
    if swap is None:
        return old.content_keys == new.content_keys  # their code differs
    return swap.was[0] is not old.content[0] and not _is_one_name(*change)


def is_of_a_known_kind(pair: Comparison) -> bool:
    """Whether the two things said are known to exclude each other, as two paths or two names are not."""
    known = pair.counts_one_thing or pair.rivals or pair.opposites or pair.reversed or pair.crossed
    return bool(known or pair.extent_changed or switches(pair))


def _is_one_name(one: str, other: str) -> bool:
    """As `chat.ts` and `src/chat.ts:12` are."""
    short, long = sorted((_LINE_NUMBERS.sub("", name) for name in (one, other)), key=len)
    return long.endswith(short) and long.removesuffix(short)[-1:] in "/:."


def opening_of(statement: Statement) -> str:
    """In a short note, the first words are nearly always what it is about."""
    first = [word.text for word in statement.content if not statement.subject.isdisjoint(word.terms)]
    return f'"{spell_out(dict.fromkeys(first[:_SUBJECT_WORDS]))}"'


def _changed_value(pair: Comparison) -> tuple[str, str] | None:
    old, new = pair.old, pair.new
    if pair.extent_changed:
        return None
    if old.content_keys == new.content_keys and old.spans - new.spans and new.spans - old.spans:
        return min(old.spans - new.spans), min(new.spans - old.spans)
    if pair.turned or pair.opposites or pair.rivals or pair.counts_one_thing:
        return pair.substitution()
    is_small = len(pair.gaps) <= 2 or max(len(pair.lost), len(pair.gained)) <= _FEW
    one_word = pair.one_swap and len(pair.lost) == len(pair.gained) == 1
    return pair.substitution() if one_word or (is_small and pair.swapped_values) else None


def _changed_sense(pair: Comparison) -> tuple[str, str] | None:
    old, new = pair.old, pair.new
    negated = bool(old.negations) != bool(new.negations)
    denies = negated and pair.denial >= 1 and not pair.only_adds_a_denial and not pair.opposites
    denies = denies and any(_denies_its_words(*sides) for sides in ((old, new), (new, old)))
    if pair.extent_changed or pair.reversed or pair.crossed or pair.taken_back or denies:
        parting = Prefix.similarity(old.keys, new.keys)
        return _quoted(old, parting, parting), _quoted(new, parting, parting)
    return None


def _denies_its_words(one: Statement, other: Statement) -> bool:
    """`Newtonsoft.Json` has a term in common with `System.Json`, and denying it says nothing of that."""
    denied = [word for word in one.content if one.denied.issuperset(word.terms)]
    return bool(denied) and all(word.key in other.by_key for word in denied)


def _own_words(statement: Statement, own: Sequence[Word]) -> str:
    keys = {word.key for word in own}
    places = [place for place, key in enumerate(statement.keys) if key in keys] or [0]
    return _quoted(statement, places[0], places[-1])


def _quoted(statement: Statement, first: int, last: int) -> str:
    """A short text whole. Of a longer one, the words from just before `first`, to `last` if they fit."""
    text, words = statement.text, statement.words
    start = 0 if len(words) <= _QUOTED_WORDS else max(min(first, len(words) - 1) - _LEAD_IN, 0)
    end = min(start + _QUOTED_WORDS, len(words) if start == 0 or first == last else last + 1 + _LEAD_IN)
    spans, at = [], 0
    for word in words[:end]:
        found = text.find(word.text, at)  # a word that was normalised is not there as such
        at = found + len(word.text) if found >= 0 else at
        spans.append((found if found >= 0 else at, at))
    is_cut = any(word.sort >= PLAIN for word in words[end:])
    quote = text[spans[start][0] if start else 0 : spans[-1][1] if is_cut else None]
    quote = quote.replace("**", "").replace("`", "").strip(" ,;:.-—–")
    return ("…" if start else "") + quote + ("…" if is_cut else "")


def _subject(pair: Comparison, values: Sequence[str]) -> str | None:
    """The run of words that both texts have and that says most, or else what two rivals are for."""
    runs: list[list[Word]] = [[]]
    for word in pair.old.words:
        is_shared = word.key in pair.new.by_key or pair.new.terms.issuperset(word.terms)
        names_it = PLAIN <= word.sort < NUMBER and is_shared and word.text not in values
        if names_it or (word.sort is FUNCTION and runs[-1]):
            runs[-1].append(word)
        elif runs[-1]:
            runs.append([])
    if best := max(runs, key=lambda run: min(sum(word.sort >= PLAIN for word in run), _SUBJECT_WORDS - 1)):
        places = [place for place, word in enumerate(best) if word.sort >= PLAIN][:_SUBJECT_WORDS]
        return spell_out(word.text for word in best[: places[-1] + 1])
    return str(pair.rivals.was[0].job).removeprefix(SETTING) if pair.rivals else None
