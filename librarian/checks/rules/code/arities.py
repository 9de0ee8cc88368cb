"""A line gives an Elixir function, as in `Orders.list/1`, a number of arguments that it does not take."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.stance import is_affirmed
from librarian.checks.claims.symbols import NamedSymbol
from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import suffix_of

_ARITY = re.compile(r"([?!]?)/(\d)`")
_MOST_FILES = 12  # a name in more is too common to be placed


def check(case: Case) -> Iterator[Disproof]:
    for symbol in case.claims.all_symbols():
        if said := _ARITY.match(symbol.mention.passage.text, symbol.mention.end):
            name, arity = symbol.name + said[1], int(said[2])
            today = _arities(case.repository, symbol, name)
            if not today or arity in today or not is_affirmed(symbol.mention):
                continue
            # With no module before it, it may be a dependency's function, unless it was true of ours.
            written = None if symbol.owners else case.when_written(symbol.mention)
            if symbol.owners or (written and arity in _arities(written, symbol, name)):
                start = said.start(2) - symbol.mention.start
                why = f"`{today[min(today)]}` defines `{name}/{min(today)}`"
                yield Disproof(symbol.mention.part(start, start + 1), why, the_one(map(str, today)))


def _arities(repository: Repository, symbol: NamedSymbol, name: str) -> dict[int, str]:
    """Each number of arguments that the function takes, with the file that says so."""
    files = [path for path in repository.holders(symbol.name, own_only=True) if suffix_of(path) == "ex"]
    if symbol.owners:
        module = re.compile(rf"(?m)^defmodule (?:[\w.]+\.)?{re.escape('.'.join(symbol.owners))} do")
        texts = {path: repository.source(path).text for path in files}
        # What a module takes from another with `use` may come in other arities too.
        files = [path for path, text in texts.items() if module.search(text) and "\n  use " not in text]
    if len(files) > _MOST_FILES:
        return {}
    found: dict[int, str] = {}
    for path in files:
        for arity in repository.source(path).arities(name):
            found.setdefault(arity, path)
    return found
