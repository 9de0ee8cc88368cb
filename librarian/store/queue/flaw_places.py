"""Finds each flaw's line again after its text has been edited. Pure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from librarian.domain.edits import FiledFlaw, claim_key
from librarian.domain.files import shared_ends
from librarian.domain.flaws import Flaw, Span
from librarian.domain.proposal import ProposalState

_DELIMITERS = "\n \t`'\"()[]|"


def relocated(
    filed: Sequence[FiledFlaw], lines: Sequence[str], unchanged: Mapping[int, int], fixed: Mapping[int, int]
) -> list[FiledFlaw]:
    """One text's flaws, as they stand in its new `lines`. Both mappings go from old line numbers to new.

    A flaw stays with a line that is `unchanged` or has moved. It stays with a line that was `fixed` for
    another flaw if its own words were left alone. Any other change to its line loses it.
    """
    old_lines = set(unchanged.values())

    def in_place(each: FiledFlaw) -> list[Flaw]:
        number = unchanged.get(each.flaw.line) if each.has_line else None
        return [replace(each.flaw, line=number)] if number and lines[number - 1] == each.flaw.text else []

    def moved(each: FiledFlaw) -> list[Flaw]:
        # A diff cannot tell which of two equal neighbours is the new one. A copy further off is another line.
        was = each.flaw.line
        copies = (number for number, line in enumerate(lines, 1) if line == each.flaw.text)
        numbers = (number for number in copies if number not in old_lines or abs(number - was) <= 1)
        return [replace(each.flaw, line=number) for number in sorted(numbers, key=lambda n: abs(n - was))]

    def around_a_fix(each: FiledFlaw) -> list[Flaw]:
        number = fixed.get(each.flaw.line) if each.has_line else None
        flaw = _carried(each.flaw, number, lines[number - 1]) if number else None
        return [flaw] if flaw else []

    found: dict[str, Flaw] = {}
    taken: set[tuple[str, int, str | None]] = set()

    def place(some: Sequence[FiledFlaw], *searches: Callable[[FiledFlaw], list[Flaw]]) -> None:
        for search in searches:
            for each in (each for each in some if each.proposal not in found):
                for flaw in search(each):
                    if (spot := (claim_key(flaw), flaw.line, flaw.fix)) not in taken:
                        taken.add(spot)
                        found[each.proposal] = flaw
                        break

    accepted = [each for each in filed if each.state is ProposalState.ACCEPTED]
    open_ = [each for each in filed if each.state is not ProposalState.ACCEPTED]
    place(sorted(open_, key=lambda each: each.stamp is None), in_place, moved, around_a_fix)
    place(accepted, in_place)
    return [
        replace(each, flaw=found.get(each.proposal, each.flaw), has_line=each.proposal in found)
        for each in filed
    ]


def _carried(flaw: Flaw, number: int, text: str) -> Flaw | None:
    spans = []
    for span in flaw.spans:
        if (start := _new_start(flaw.text, span, text)) is None:
            return None
        spans.append(Span(start, start + span.end - span.start, span.replacement))
    return replace(flaw, line=number, text=text, spans=tuple(spans))


def _new_start(old: str, span: Span, new: str) -> int | None:
    """Where the span's words stand in the new line, unless they are gone or are now part of longer ones."""
    words, (lead, tail) = old[span.start : span.end], shared_ends(old, new)
    if span.end <= lead:
        start = span.start
    elif span.start >= len(old) - tail:
        start = span.start + len(new) - len(old)
    elif words and old.count(words) == new.count(words):
        start = len(words.join(new.split(words)[: old[: span.start].count(words) + 1]))
    else:
        return None
    sides = zip(_sides(old, span.start, len(words)), _sides(new, start, len(words)), strict=True)
    grew = any(before in _DELIMITERS and after not in _DELIMITERS for before, after in sides)
    return None if words and grew else start


def _sides(line: str, start: int, length: int) -> tuple[str, str]:
    padded = f"\n{line}\n"
    return padded[start], padded[start + length + 1]
