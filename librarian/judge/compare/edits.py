"""Kinds of small edit whose meaning is known, however alike they leave two texts."""

from librarian.judge.compare.comparison import Comparison
from librarian.judge.text.lexicon import IN_CHARGE, TRUTH_VALUES
from librarian.judge.text.words import NAME, SETTING

_LONGEST_ITEM = 3  # words


def agrees(pair: Comparison) -> bool:
    """Whether they differ only in spelling, or in a negation that changes nothing: "don't forget"."""
    denies_the_opposite = pair.close and pair.opposites and pair.old.negations + pair.new.negations == 1
    return pair.same_words or pair.only_adds_a_denial or bool(denies_the_opposite)


def drops_an_item(pair: Comparison) -> bool:
    """Whether the later text repeats a list or a command, less some of its items."""
    old, lost = pair.old, {word.key for word in pair.lost}
    if not lost or len(pair.gained) > 1:
        return False
    if old.keys.count(",") < 2 or "," not in pair.new.keys:
        return not pair.gained and (_drops_one_of_two(pair) or _drops_a_flag(pair))
    places = [place for place, key in enumerate(old.keys) if key in lost]
    return 2 * len(lost) < len(old.by_key) and all(
        "," in old.keys[max(place - _LONGEST_ITEM, 0) : place + 2] for place in places
    )


def switches(pair: Comparison) -> bool:
    """Whether all that differs can be but one way at a time: an order, a setting, or who is in charge."""
    if pair.turned:
        return True
    if not (pair.close and pair.swaps and len(pair.gaps) == 1):
        return False
    was, now, keys = pair.lost[0], pair.gained[0], pair.old.content_keys
    setting = was.job == now.job and str(was.job).startswith(SETTING)
    in_charge = keys[0] == was.key and not IN_CHARGE.isdisjoint(keys[1:2]) and len(keys) > 2
    return setting or in_charge or {was.key, now.key} == TRUTH_VALUES


def brings_no_news(pair: Comparison) -> bool:
    """Whether one text states a fact, and the other only mentions the values that set it apart.

    A fact may well outdate an earlier plan, and one plan another.
    """
    old, new = pair.old, pair.new
    if bool(old.mentioned) == bool(new.mentioned) or (old.mentioned and not old.looks_back):
        return False
    one, own = (old, pair.lost) if old.mentioned else (new, pair.gained)
    values = {word.key for word in own if word.sort >= NAME}
    denied = any(word.sort >= NAME and word.key in one.untrue for word in pair.shared)
    return bool(values) and values <= one.mentioned and not denied


def _drops_one_of_two(pair: Comparison) -> bool:
    words = pair.old.words
    return (
        len(pair.lost) == 1
        and not pair.old.negations
        and any(
            joiner.key in ("and", "or")
            and min(a.sort, b.sort) >= NAME
            and a.job == b.job
            and pair.lost[0].key in (a.key, b.key)
            for a, joiner, b in zip(words, words[1:], words[2:], strict=False)
        )
    )


def _drops_a_flag(pair: Comparison) -> bool:
    was, now = pair.old.command, pair.new.command
    flags = {part for part in was if part.startswith("-")}.difference(now)
    return bool(flags) and was[:1] == now[:1] and set(now) < set(was)
