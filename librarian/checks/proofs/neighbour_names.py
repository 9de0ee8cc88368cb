"""Tells whose a name is by the company that it keeps: among the project's own names, it is one too."""

import re

from librarian.checks.case import Case
from librarian.checks.claims.passages import Form, Passage
from librarian.checks.claims.symbols import NamedSymbol
from librarian.repository.words import parts_of

_SEPARATOR = re.compile(r"(?:\(\))?[`*]*\s*(?:,|/|,? and|,? or)\s*[`*]*")
_MOST_FELLOWS = 12


def has_true_fellows(case: Case, symbol: NamedSymbol) -> bool:
    """Whether the names beside it, in a series or in the same place of a list or table, are mostly there."""
    return _are_ours(case, symbol, _series(case, symbol)) or _are_ours(case, symbol, _column(case, symbol))


def _are_ours(case: Case, symbol: NamedSymbol, others: list[NamedSymbol]) -> bool:
    repository = case.repository
    if symbol.is_constant:  # variables of the environment are read, not defined
        read = sum(other.is_constant and repository.uses(other.name) for other in others)
        return read >= max(3, 0.75 * len(others))
    defined = sum(
        any(repository.definitions(other.name)) for other in others if len(parts_of(other.name)) > 1
    )
    return len(parts_of(symbol.name)) > 1 and defined >= 2 and defined > len(others) / 2


def _series(case: Case, symbol: NamedSymbol) -> list[NamedSymbol]:
    """The others of "`a`, `b` and `c`"."""
    passage = symbol.mention.passage
    run: list[NamedSymbol] = []
    for each in case.claims.symbols[passage]:
        if run and not _SEPARATOR.fullmatch(passage.text, run[-1].mention.end, each.mention.start):
            if symbol in run:
                break
            run = []
        run.append(each)
    return [other for other in run if other != symbol][:_MOST_FELLOWS] if symbol in run else []


def _column(case: Case, symbol: NamedSymbol) -> list[NamedSymbol]:
    passage = symbol.mention.passage

    def place(each: NamedSymbol, within: Passage) -> str | None:
        if each.mention.start == within.opening:
            return ""
        opens_a_cell = within.form is Form.ROW and each.mention.before(40).rstrip("`* ").endswith("|")
        return within.column_at(each.mention.start) if opens_a_cell else None

    if (own := place(symbol, passage)) is None:
        return []
    found = []
    for fellow in passage.fellows[:_MOST_FELLOWS]:
        if fellow is not passage:
            in_place = [each for each in case.claims.symbols.get(fellow, ()) if place(each, fellow) == own]
            found += in_place[:1]
    return found
