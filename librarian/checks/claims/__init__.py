"""What a page claims, found from its text alone and shared by all the rules."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TypeVar

from librarian.agent_files.parse.roles import generated_lines, names_a_log, names_a_plan
from librarian.checks.claims.commands import Command, commands_in
from librarian.checks.claims.drawings import Entry, drawing_in
from librarian.checks.claims.passages import LONGEST_LINE, Form, Mention, Passage, passages_of
from librarian.checks.claims.paths import NamedPath, paths_in
from librarian.checks.claims.symbols import NamedSymbol, symbols_in
from librarian.checks.page import Page

_Named = TypeVar("_Named", NamedPath, NamedSymbol)
# A text with none of these names nothing, and most of a large store is such texts.
_MAY_NAME = re.compile(r"`|\w[/._]\w|\(\)")


class Claims:
    def __init__(self, page: Page) -> None:
        self.page = page

    @cached_property
    def passages(self) -> list[Passage]:
        """Less logs and generated blocks, which no later event makes false."""
        page = self.page
        if page.file and _is_log_or_plan(page.file.path, page.root):
            return []
        generated = generated_lines(page.lines)
        return [passage for passage in passages_of(page.lines) if passage.line not in generated]

    @cached_property
    def drawings(self) -> dict[Passage, list[Entry]]:
        return {passage: drawing for passage in self.passages if (drawing := drawing_in(passage))}

    @cached_property
    def commands(self) -> list[Command]:
        return [
            command for each in self.passages if each not in self.drawings for command in commands_in(each)
        ]

    @cached_property
    def paths(self) -> dict[Passage, list[NamedPath]]:
        """Those outside drawings."""
        commands = defaultdict(list)
        for command in self.commands:
            commands[command.words[0].passage].append(command)
        undrawn = (passage for passage in self.passages if passage not in self.drawings)
        return {passage: _in_order(paths_in(passage, commands[passage])) for passage in undrawn}

    @cached_property
    def symbols(self) -> dict[Passage, list[NamedSymbol]]:
        return {each: _in_order(symbols_in(each, self.drawings.get(each, ()))) for each in self.passages}

    def all_paths(self) -> Iterator[NamedPath]:
        return chain.from_iterable(self.paths.values())

    def all_symbols(self) -> Iterator[NamedSymbol]:
        return chain.from_iterable(self.symbols.values())

    def find(self, pattern: re.Pattern[str]) -> Iterator[Mention]:
        """As `Passage.find`, in every passage."""
        return (mention for passage in self.passages for mention in passage.find(pattern))


def names_in(text: str) -> set[str]:
    """Each path and symbol that the text names. A member comes with its owner, as `Owner.member`."""
    if not _MAY_NAME.search(text):
        return set()
    passage = Passage(Form.PARAGRAPH, 1, text[:LONGEST_LINE])
    names = {path.name.removeprefix("./") for path in paths_in(passage, ())}
    for symbol in symbols_in(passage, ()):
        # In prose, a word such as "JavaScript" only looks like a class.
        if symbol.is_distinctive and (symbol.in_code or symbol.is_called or "_" in symbol.name):
            names.add(".".join((*symbol.owners, symbol.name)))
        elif symbol.in_code and symbol.name[0].isupper():
            names.add(symbol.name)
    return names


def _in_order(found: Iterable[_Named]) -> list[_Named]:
    """Each once, as it was first found."""
    distinct = {(each.mention.start, each.name): each for each in reversed(list(found))}
    return [distinct[key] for key in sorted(distinct)]


def _is_log_or_plan(path: Path, root: Path | None) -> bool:
    """No later event makes either false."""
    inside = path.relative_to(root) if root and path.is_relative_to(root) else Path(*path.parts[-2:])
    return names_a_log(inside.as_posix()) or names_a_plan(inside.as_posix())
