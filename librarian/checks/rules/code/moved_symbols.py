"""A symbol is in the code, but the line gives it the wrong file, owner or sort."""

import re
from collections.abc import Iterator
from dataclasses import replace

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.paths import NamedPath
from librarian.checks.claims.stance import is_affirmed
from librarian.checks.claims.symbols import NamedSymbol
from librarian.checks.proofs.missing_paths import Fate, disproof_of, the_one
from librarian.checks.proofs.places import locate
from librarian.repository.file_kinds import LANGUAGES, suffix_of

# What stands between a symbol and the file that is said to hold it, and between a file and its symbol.
_THEN_FILE = re.compile(
    r"(?:\(\))?[`*]*+\s++(?:[a-z]+\s+)?(?:\(?(?:defined |declared |lives )?(?:in|from) |\()[`*]*+"
)
_THEN_SYMBOL = re.compile(r"::?|#")
_SORT = re.compile(r"`[*]* (enum|struct|trait|protocol)\b(?! (?:variant|field|member|value|case|method))")
_MOST_HOLDERS = 40  # a name in more files than this is too common to be placed


def check(case: Case) -> Iterator[Disproof]:
    for symbol in case.claims.all_symbols():
        found = _judged(case, symbol) if symbol.in_code and not symbol.is_sampled else None
        if found and is_affirmed(symbol.mention):
            yield found


def _judged(case: Case, symbol: NamedSymbol) -> Disproof | None:
    passage = symbol.mention.passage
    if sort := _SORT.match(passage.text, symbol.mention.end):
        return _of_another_sort(case, symbol, sort[1])
    if not symbol.is_distinctive:
        return None
    if symbol.owners:
        return _not_in_its_owner(case, symbol)
    paths = (path for path in case.claims.paths.get(passage, ()) if _are_joined(symbol, path))
    return next(filter(None, (_not_in_its_file(case, symbol, path) for path in paths)), None)


def _are_joined(symbol: NamedSymbol, path: NamedPath) -> bool:
    text, name, file = symbol.mention.passage.text, symbol.mention, path.mention
    if name.end < file.start:
        return bool(_THEN_FILE.fullmatch(text, name.end, file.start))
    return bool(_THEN_SYMBOL.fullmatch(text, file.end, name.start))


def _not_in_its_file(case: Case, symbol: NamedSymbol, path: NamedPath) -> Disproof | None:
    repository, name = case.repository, symbol.name
    file = locate(case, path) if suffix_of(path.name) in LANGUAGES else None
    holders = repository.holders(name)
    if file is None or file in holders or not 0 < len(holders) <= _MOST_HOLDERS:
        return None
    namesakes = repository.paths.ending(path.name.removeprefix("./"))
    written = case.when_written(symbol.mention)
    was_there = written and re.search(rf"\b{name}\b", written.source(file).text)
    # A file that passes on all of another's names need not spell them.
    passes_on = re.search(r"import \*|export \*|::\*", repository.source(file).text)
    if set(namesakes) & set(holders) or (passes_on and not was_there):
        return None
    homes = {home for home, _ in repository.definitions(name)}
    if not homes:
        return None
    why = f"`{file}` has no `{name}`, which is defined in `{min(homes)}`"
    found = disproof_of(path.mention, Fate(file, why, the_one(homes)))
    return replace(found, sure=bool(was_there) or len(homes) == 1, group=None)


def _of_another_sort(case: Case, symbol: NamedSymbol, said: str) -> Disproof | None:
    """For the sorts of type that people do not mix up, as they do class, interface and type."""
    repository, sorts = case.repository, {}
    holders = repository.holders(symbol.name, own_only=True)
    as_said = re.compile(rf"(?m)^[\w() \t]*\b{said} {symbol.name}\b")
    if len(holders) >= 200 or any(as_said.search(repository.source(path).text) for path in holders):
        return None
    for path, found in repository.definitions(symbol.name):
        lines = "\n".join(repository.source(path).text.split("\n")[found.line - 1 : found.line + 4])
        keyword = re.search(rf"\b(enum|struct|trait|protocol) {symbol.name}\b", lines)
        sorts[keyword[1] if keyword else said] = f"{path}:{found.line}"
    if len(sorts) != 1 or said in sorts:
        return None
    ((sort, where),) = sorts.items()
    return Disproof(symbol.mention, f"`{symbol.name}` is no {said}: `{where}` defines it with `{sort}`")


def _not_in_its_owner(case: Case, symbol: NamedSymbol) -> Disproof | None:
    repository, owner = case.repository, symbol.owners[-1]
    with_owner, with_name = repository.holders(owner), repository.holders(symbol.name)
    if not owner[0].isupper() or not with_name or not with_owner or len(with_owner) > _MOST_HOLDERS:
        return None
    if set(with_owner) & set(with_name) or repository.paths.with_stem(f"{symbol.name}."):
        return None
    types = [(path, found) for path, found in repository.definitions(owner) if found.is_type]
    if not types or any(found.inherits for _, found in types):
        return None
    path, found = types[0]
    return Disproof(symbol.mention, f"`{owner}`, at {path}:{found.line}, has no `{symbol.name}`")
