"""Carries an edit over to a file that has since been edited elsewhere. Pure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from librarian.agent_files.parse.text import Text, bare
from librarian.domain.files import shared_ends

_LARGEST_GAP = 250_000  # pairs of lines to compare between two anchors; past that, all of it has changed


class Stretch(NamedTuple):
    """old[start:end] became new[new_start:new_end]."""

    start: int
    end: int
    new_start: int
    new_end: int


def differences(old: Sequence[str], new: Sequence[str]) -> list[Stretch]:
    """Lines that occur once on each side are matched first, as in a patience diff: it is near linear."""
    lead, tail = shared_ends(old, new)
    ends = len(old) - tail, len(new) - tail
    found, at, new_at = [], lead, lead
    for line, new_line in [*_anchors(old, new, lead, *ends), ends]:
        gap = Stretch(at, line, new_at, new_line)
        if (line - at) * (new_line - new_at) > _LARGEST_GAP:
            found.append(gap)
        elif line > at or new_line > new_at:
            steps = SequenceMatcher(None, old[at:line], new[new_at:new_line], autojunk=False).get_opcodes()
            found += [
                Stretch(at + a, at + b, new_at + c, new_at + d)
                for kind, a, b, c, d in steps
                if kind != "equal"
            ]
        at, new_at = line + 1, new_line + 1
    return found


def _anchors(
    old: Sequence[str], new: Sequence[str], start: int, end: int, new_end: int
) -> list[tuple[int, int]]:
    """Where the lines are that occur once on each side, and in the same order."""
    counts, new_counts = Counter(old[start:end]), Counter(new[start:new_end])
    once = {line for line, count in counts.items() if count == new_counts[line] == 1}
    places = [n for n in range(start, end) if old[n] in once]
    new_places = [n for n in range(start, new_end) if new[n] in once]
    steps = Levenshtein.editops([old[n] for n in places], [new[n] for n in new_places], score_hint=0)
    return [
        (places[a + n], new_places[b + n]) for a, b, size in steps.as_matching_blocks() for n in range(size)
    ]


def carried_over(base: bytes, edited: bytes, current: bytes, *, spaced: bool = False) -> bytes:
    """`current` with the edit that made `base` into `edited`. `spaced` sets new lines off as a paragraph.

    It never drops a line written or changed since `base`: where both touched one, both versions stay.
    """
    if current == base:
        return edited
    old, new, result = map(Text.of, (base, edited, current))
    before, after, now = ([bare(line) for line in text.lines] for text in (old, new, result))
    theirs = differences(before, now)
    for ours in reversed(differences(before, after)):
        lines = new.lines[ours.new_start : ours.new_end]
        if new.ending != result.ending:
            lines = tuple(bare(line) + result.ending for line in lines)
        added = after[ours.new_start : ours.new_end]
        touching = [other for other in theirs if other.start <= ours.end and ours.start <= other.end]
        if any(other[:2] == ours[:2] and now[other.new_start : other.new_end] == added for other in touching):
            continue
        going = list(_still_there(range(ours.start, ours.end), theirs))
        place = going[0] if going else _place(ours.start, added, before, now, theirs)
        for number in reversed(going):
            result = result.spliced(number, number + 1, [])
        if spaced and lines:
            above, below = (
                [result.ending for line in side if line.strip()]
                for side in (result.lines[:place][-1:], result.lines[place : place + 1])
            )
            lines = (*above, *lines, *below)
        result = result.spliced(place, place, lines)
    return result.encoded()


def _still_there(numbers: range, stretches: Sequence[Stretch]) -> Iterator[int]:
    for number in numbers:
        if not any(stretch.start <= number < stretch.end for stretch in stretches):
            yield number + _shift(number, stretches)


def _shift(number: int, stretches: Sequence[Stretch]) -> int:
    return next((s.new_end - s.end for s in reversed(stretches) if s.end <= number), 0)


def _place(
    number: int, added: Sequence[str], before: Sequence[str], now: Sequence[str], theirs: Sequence[Stretch]
) -> int:
    """Where lines that stood ahead of before[number] belong now."""
    stretch = next((s for s in theirs if s.start <= number <= s.end), None)
    if stretch is None:
        return number + _shift(number, theirs)
    follows_a_line = number > 0 and before[number - 1].strip()
    if number == stretch.end and not follows_a_line and number < len(before) and before[number].strip():
        return stretch.new_end  # it headed a list, and still does
    place = min(stretch.new_start + number - stretch.start, stretch.new_end)
    # Lines that were hung under the item above stay with that item.
    while added and place < stretch.new_end and _indent(now[place]) > _indent(added[0]):
        place += 1
    return place


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def shows_edit(base: bytes, edited: bytes, current: bytes) -> bool:
    """Whether `current` comes from `edited` and not from `base`, going by the lines in which they differ."""
    old, new, now = (Counter(bare(line) for line in Text.of(data).lines) for data in (base, edited, current))
    return all(now[line] < old[line] for line in old - new) and all(
        now[line] > old[line] for line in new - old
    )
