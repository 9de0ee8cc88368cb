"""A line gives a constant or a setting a value, and the code gives it another."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention
from librarian.checks.claims.stance import is_affirmed
from librarian.checks.claims.symbols import NamedSymbol
from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import suffix_of
from librarian.repository.paths import place_at
from librarian.repository.words import parts_of

_NUMBER = r"\d[\d_]*+(?:,\d{3})*(?:\.\d++)?"
_VALUE = (
    rf"(?P<value>{_NUMBER}(?![\d./]\d| ?[*×-] ?\d)"
    r"|(?<=[`\"'])[A-Za-z][\w./:-]*+(?=[`\"'])|(?i:true|false)\b)"
)
_DEFAULT = re.compile(rf"(?:[^`|\n.]|\.(?! )){{0,80}}?\b(?i:defaults?(?: to| is| of)?)[\s:=*`\"']++{_VALUE}")
_EQUALS = re.compile(rf"[`*]*+\s*+(?:=|\(|is |: )\s*+[`\"']?{_VALUE}")
_CELL = re.compile(rf"(?<=\|)\s*+[`\"']*+{_VALUE}")
# After a name in code: its type, if any, then its value, or the fallback of an environment variable.
_ASSIGNED = (
    r"""["'\]) ]*+(?::\s*+[\w&'\[\]<>|.? ]{{1,30}}?\s*+=|:-|:?=|:|,|\?\?|\|\||or)"""
    r"""\s*+(?:(?:Field\()?default=)?"""
    r"""(?:["'](?P<text>[\w./:-]+)["']|(?P<bare>{number}|(?i:true|false))[Lf]?)[ \t]*+(?:[,;)}}]|$)"""
).format(number=_NUMBER.replace(r"(?:,\d{3})*", ""))
_UNITS = (1, 100, 60, 1000, 1024, 3600, 60_000, 86_400, 1000**2, 1024**2, 3_600_000, 86_400_000, 1024**3)
_MOST_FILES = 25  # a name in more is too common to have one value


def check(case: Case) -> Iterator[Disproof]:
    for symbol in case.claims.all_symbols():
        value = _value_of(symbol) if len(parts_of(symbol.name)) > 1 and not symbol.is_called else None
        if value and is_affirmed(value) and (found := _judged(case, symbol, value)):
            yield found


def _value_of(symbol: NamedSymbol) -> Mention | None:
    match = _default_of(symbol)
    # `DEBUG=1` tells what to set, not what is set.
    if match is None and (symbol.is_constant or symbol.in_code) and symbol.mention.after(1) != "=":
        match = _EQUALS.match(symbol.mention.passage.text, symbol.mention.end)
    return Mention(symbol.mention.passage, *match.span("value")) if match else None


def _default_of(symbol: NamedSymbol) -> re.Match[str] | None:
    passage, end = symbol.mention.passage, symbol.mention.end
    match = _DEFAULT.match(passage.text, end + (symbol.mention.after(1) == "`"))
    if match is None and passage.form is Form.ROW and symbol.mention.start == passage.opening:
        cells = _CELL.finditer(passage.text, end)
        return next((cell for cell in cells if "default" in passage.column_at(cell.end()).lower()), None)
    return match


def _judged(case: Case, symbol: NamedSymbol, value: Mention) -> Disproof | None:
    given, around = _assignments(case.repository, symbol.name)
    same_sort = {each: where for each, where in given.items() if _sort(each) == _sort(value.text)}
    if not same_sort or any(_same(value.text, each) for each in (*same_sort, *around)):
        return None
    only = the_one(same_sort)
    written = case.when_written(value)
    was_so = written and _plain(value.text) in _assignments(written, symbol.name)[0]
    # "`page_size` is 20" may tell what to pass. Only its past shows that it quoted the code.
    if not (was_so or symbol.is_constant or _default_of(symbol)):
        return None
    first, where = next(iter(same_sort.items()))
    # A number with a unit after it may be in another unit than the code's.
    has_unit = re.match(r"`? ?(?:[a-zA-Z]{1,3}|%|\w*(?:second|minute|hour|day)s?)\b", value.after(20))
    fix = only if was_so or not has_unit else None
    sure = bool(was_so or (only and not symbol.owners))
    return Disproof(value, f"`{where}` sets `{symbol.name}` to {first}", fix, sure=sure)


def _assignments(repository: Repository, name: str) -> tuple[dict[str, str], set[str]]:
    """The literal values that the name is given, with where; and every literal on a line near the name."""
    holders = repository.holders(name, own_only=True)
    assigned = re.compile(rf"\b{re.escape(name)}{_ASSIGNED}", re.MULTILINE)
    loose = re.compile("_?".join(parts_of(name)), re.IGNORECASE)
    given: dict[str, str] = {}
    around: set[str] = set()
    if len(holders) > _MOST_FILES or not any(name in repository.source(path).text for path in holders):
        return given, around
    for path in holders:
        code = repository.source(path).code
        if suffix_of(path) == "ex":  # a module's attribute has its value with no sign between
            code = re.sub(rf"(?m)^( *@{re.escape(name)}) ", r"\1 = ", code)
        for match in assigned.finditer(code):
            given.setdefault(_plain(match["text"] or match["bare"]), place_at(path, code, match.start()))
        for match in loose.finditer(code):
            rest = code[match.end() : match.end() + 200].split("\n")
            is_open = rest[0].rstrip().endswith(("(", "{", ":", "=", ")"))
            around.update(re.findall(r"[\w./:-]*\w", "\n".join(rest[: 4 if is_open else 1])))
    return given, around


def _plain(value: str) -> str:
    return re.sub("[_,]", "", value) if re.fullmatch(_NUMBER, value) else value


def _sort(value: str) -> str:
    if re.fullmatch(_NUMBER, value):
        return "number"
    return "switch" if value.lower() in ("true", "false") else "text"


def _same(said: str, coded: str) -> bool:
    if _sort(said) != "number" or _sort(coded) != "number":
        return said.lower() in coded.lower() or coded.lower() in said.lower().split("/")
    low, high = sorted(float(_plain(value)) for value in (said, coded))
    return any(abs(low * unit - high) < 1e-9 for unit in _UNITS)
