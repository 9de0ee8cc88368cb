"""A line gives a line length, a kind of quotes or a threshold that the tool's own settings do not."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention
from librarian.checks.claims.stance import is_affirmed, sentence_around
from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.file_kinds import is_sample
from librarian.repository.paths import place_at

_SETTINGS_FILES = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|tox\.ini|\.flake8|\.?ruff\.toml|\.?rustfmt\.toml|\.editorconfig|biome\.jsonc?"
    r"|package\.json|deno\.jsonc?|\.?(?:prettier|oxfmt|eslint)[^/]*|\.rubocop\.yml|\.formatter\.exs|\.clang-format"
    r"|\.swift(?:lint\.yml|-format|format)|\.golangci\.ya?ml|\.pylintrc|\.coveragerc|pytest\.ini|(?:vitest|jest)\.config\.\w+|phpstan[^/]*)$"
)
_LENGTH_SAID = re.compile(
    r"(?i)\bline[ -](?:length|width)(?: limit)?(?:[\s*`:=(]|is|of|max\w*)++(\d{2,3})\b"
    r"|\b(\d{2,3})[ -](?:char\w*|columns?) (?:max\w* )?(?:line\b|lines\b|per line|width)"
)
_LENGTH_SET = re.compile(
    r"""(?i)(?:line[-_]?(?:length|width)|printWidth|max_?width|ColumnLimit|max-len)"""
    r"""["']?[\s:=]++(?:(?:Max|warning): )?(\d+)"""
)
_QUOTES_SAID = re.compile(r"(?i)\b(single|double)[ -]quotes\b")
_QUOTES_SET = re.compile(
    r"""(?i)(?:\bsingleQuote|\bquote[-_]?style)["']?\s*[:=]\s*["']?(true|false|single|double)"""
)
_COVERAGE_SAID = re.compile(
    r"(?i)\bcoverage (?:threshold|minimum|floor|gate)\W{1,6}(?:of |is )?(\d\d)%"
    r"|\b(?:minimum(?: of)?|enforces|requires) (\d\d)% (?:\w+ )?coverage"
)
_COVERAGE_SET = re.compile(r"(?:fail[-_]under|\b(?:lines|statements|branches|functions))\W{1,4}(\d\d)\b")
_LEVEL_SAID = re.compile(r"(?i)(?:PHPStan|Larastan)\W{1,4}(?:[a-z]+\W{1,3}){0,3}level\W{1,3}(\d+)")
_LEVEL_SET = re.compile(r"\blevel: (\d+|max)")
_SETTINGS = (
    (_LENGTH_SAID, _LENGTH_SET),
    (_QUOTES_SAID, _QUOTES_SET),
    (_COVERAGE_SAID, _COVERAGE_SET),
    (_LEVEL_SAID, _LEVEL_SET),
)
_QUOTES = {"true": "single", "false": "double"}
_ABOUT_STYLE = re.compile(r"(?i)style|format|lint|prettier|biome|ruff|indent|semicolon")
_ABOUT_ANOTHER_TEXT = re.compile(
    r"(?i)commit|subject|docstring|comment|markdown|jsx|html|yaml|shell|sql|json"
)


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        for said, setting in _SETTINGS:
            for value in passage.find(said):
                if _is_a_rule_of_style(value) and (found := _judged(case, value, setting)):
                    yield found


def _is_a_rule_of_style(value: Mention) -> bool:
    if value.passage.form is Form.FENCE or not is_affirmed(value):
        return False
    context = "".join([*sentence_around(value), *(heading.text for heading in value.passage.headings[-1:])])
    is_style = value.text.isdigit() or _ABOUT_STYLE.search(context)
    return bool(is_style) and not _ABOUT_ANOTHER_TEXT.search(context)


def _judged(case: Case, value: Mention, setting: re.Pattern[str]) -> Disproof | None:
    values: dict[str, str] = {}
    for path in case.repository.paths.named(_SETTINGS_FILES):
        code = "" if is_sample(path) else case.repository.source(path).code
        for match in setting.finditer(code):
            given = match[1].lower()
            values.setdefault(_QUOTES.get(given, given), place_at(path, code, match.start()))
    if not values or value.text.lower() in values:
        return None
    first, where = next(iter(values.items()))
    only = the_one(values)
    fix = only.capitalize() if only and value.text.istitle() else only
    return Disproof(value, f"`{where}` says {first}", fix)
