"""A line gives a line length or a kind of quotes that the formatter's settings do not."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention
from librarian.checks.claims.stance import Stance, is_negated, sentence_around, stance_of
from librarian.checks.missing import the_one
from librarian.repository.file_kinds import is_sample

_SETTINGS_FILES = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.cfg|tox\.ini|\.flake8|\.?ruff\.toml|\.?rustfmt\.toml|\.editorconfig|biome\.jsonc?"
    r"|package\.json|deno\.jsonc?|\.?(?:prettier|oxfmt|eslint)[^/]*|\.rubocop\.yml|\.formatter\.exs|\.clang-format"
    r"|\.swift(?:lint\.yml|-format|format)|\.golangci\.ya?ml|\.pylintrc)$"
)
_LENGTH_SAID = re.compile(
    r"(?i)\bline[ -](?:length|width)(?: limit)?(?:[\s*`:=(]|is|of|max\w*)++(\d{2,3})\b"
    r"|\b(\d{2,3})[ -](?:char\w*|columns?) (?:max\w* )?(?:line\b|lines\b|per line|width)"
)
_LENGTH_SET = re.compile(
    r"""(?i)(?:line[-_]?(?:length|width)|printWidth|max_?width|ColumnLimit|max-len)["']?[\s:=]++(?:(?:Max|warning): )?(\d+)"""
)
_QUOTES_SAID = re.compile(r"(?i)\b(single|double)[ -]quotes\b")
_QUOTES_SET = re.compile(
    r"""(?i)(?:\bsingleQuote|\bquote[-_]?style)["']?\s*[:=]\s*["']?(true|false|single|double)"""
)
_QUOTES = {"true": "single", "false": "double"}
_ABOUT_STYLE = re.compile(r"(?i)style|format|lint|prettier|biome|ruff|indent|semicolon")
_ABOUT_ANOTHER_TEXT = re.compile(
    r"(?i)commit|subject|docstring|comment|markdown|jsx|html|yaml|shell|sql|json"
)


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        for said, setting in ((_LENGTH_SAID, _LENGTH_SET), (_QUOTES_SAID, _QUOTES_SET)):
            for match in said.finditer(passage.text) if passage.form is not Form.FENCE else ():
                value = Mention(passage, *match.span(match.lastindex or 0))
                if _is_a_rule_of_style(value) and (found := _judged(case, value, setting)):
                    yield found


def _is_a_rule_of_style(value: Mention) -> bool:
    context = "".join(sentence_around(value)) + "".join(
        heading.text for heading in value.passage.headings[-1:]
    )
    is_style = value.text.isdigit() or _ABOUT_STYLE.search(context)
    is_plain = stance_of(value) is Stance.ASSERTED and not is_negated(value)
    return bool(is_style) and is_plain and not _ABOUT_ANOTHER_TEXT.search(context)


def _judged(case: Case, value: Mention, setting: re.Pattern[str]) -> Disproof | None:
    values: dict[str, str] = {}
    for path in sorted(filter(_SETTINGS_FILES.search, case.repository.paths.files), key=len):
        code = "" if is_sample(path) else case.repository.source(path).code
        for match in setting.finditer(code):
            line = code.count("\n", 0, match.start()) + 1
            values.setdefault(_QUOTES.get(match[1].lower(), match[1].lower()), f"{path}:{line}")
    if not values or value.text.lower() in values:
        return None
    first, where = next(iter(values.items()))
    only = the_one(values)
    return Disproof(
        value, f"`{where}` says {first}", only and (only.capitalize() if value.text.istitle() else only)
    )
