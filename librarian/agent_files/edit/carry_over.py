"""Carries an edit over to a file that has since been edited elsewhere. Pure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from librarian.agent_files.parse.text import Text, bare, indent_of


class Stretch(NamedTuple):
    """old[start:end] became new[new_start:new_end]."""

    start: int
    end: int
    new_start: int
    new_end: int


def _shared(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Where each line of a longest common subsequence is, on both sides."""
    runs = Indel.editops(old, new).as_matching_blocks()
    return [(run.a + n, run.b + n) for run in runs for n in range(run.size)]


def unchanged_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """From the index of each in `old` to its index in `new`, in order.

    Blank lines are matched last, or those of two different sections could outvote a heading that stayed.
    """
    filled, new_filled = ([n for n, line in enumerate(side) if line.strip()] for side in (old, new))
    shared = _shared([old[n] for n in filled], [new[n] for n in new_filled])
    anchors = {filled[a]: new_filled[b] for a, b in shared}
    blanks = {
        gap.start + a: gap.new_start + b
        for gap in gaps_between(anchors, len(old), len(new))
        for a, b in _shared(old[gap.start : gap.end], new[gap.new_start : gap.new_end])
    }
    return dict(sorted((anchors | blanks).items()))


def differences(old: Sequence[str], new: Sequence[str]) -> list[Stretch]:
    return gaps_between(unchanged_lines(old, new), len(old), len(new))


def gaps_between(matched: Mapping[int, int], length: int, new_length: int) -> list[Stretch]:
    """What lies between the matched lines, in files of these lengths."""
    neighbours = pairwise([(-1, -1), *matched.items(), (length, new_length)])
    gaps = (Stretch(last + 1, at, new_last + 1, new_at) for (last, new_last), (at, new_at) in neighbours)
    return [gap for gap in gaps if gap.start < gap.end or gap.new_start < gap.new_end]


def carried_over(base: bytes, edited: bytes, current: bytes, *, spaced: bool = False) -> bytes:
    """`current` with the edit that made `base` into `edited`. `spaced` sets new lines off as a paragraph.

    It never drops a line written or changed since `base`: where both touched one, both versions stay.
    """
    if current == base:
        return edited
    old, new, result = map(Text.of, (base, edited, current))
    before, after, now = old.bare_lines, new.bare_lines, result.bare_lines
    unchanged = unchanged_lines(before, now)
    theirs = gaps_between(unchanged, len(before), len(now))
    for ours in reversed(differences(before, after)):
        lines = new.lines[ours.new_start : ours.new_end]
        if new.ending != result.ending:
            lines = tuple(bare(line) + result.ending for line in lines)
        added = after[ours.new_start : ours.new_end]
        touching = [other for other in theirs if other.start <= ours.end and ours.start <= other.end]
        if any(other[:2] == ours[:2] and now[other.new_start : other.new_end] == added for other in touching):
            continue
        going = [unchanged[number] for number in range(ours.start, ours.end) if number in unchanged]
        if going:
            place = going[0]
        elif changed := next((other for other in theirs if other.start <= ours.start <= other.end), None):
            place = _place_within(changed, ours.start, added, before, now)
        else:
            place = unchanged.get(ours.start, len(now))
        for number in reversed(going):
            result = result.spliced(number, number + 1, [])
        if spaced and lines:
            if any(map(str.strip, result.lines[:place][-1:])):
                lines = (result.ending, *lines)
            if any(map(str.strip, result.lines[place : place + 1])):
                lines = (*lines, result.ending)
        result = result.spliced(place, place, lines)
    return result.encoded()


def _place_within(
    stretch: Stretch, number: int, added: Sequence[str], before: Sequence[str], now: Sequence[str]
) -> int:
    """Where lines that stood ahead of before[number] belong, now that the stretch around it has changed."""
    follows_a_line = number > 0 and before[number - 1].strip()
    if number == stretch.end and not follows_a_line and number < len(before) and before[number].strip():
        return stretch.new_end  # it headed a list, and still does
    place = min(stretch.new_start + number - stretch.start, stretch.new_end)
    # Lines that were hung under the item above stay with that item.
    while added and place < stretch.new_end and indent_of(now[place]) > indent_of(added[0]):
        place += 1
    return place


def shows_edit(base: bytes, edited: bytes, current: bytes) -> bool:
    """Whether `current` comes from `edited` and not from `base`, going by the lines in which they differ."""
    old, new, now = (Counter(Text.of(data).bare_lines) for data in (base, edited, current))
    lacks_what_went = all(now[line] < old[line] for line in old - new)
    return lacks_what_went and all(now[line] > old[line] for line in new - old)
