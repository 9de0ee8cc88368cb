"""Flags, numbers and lists, as people and spreadsheets spell them."""

import json
import math
import re
import unicodedata

from pydantic import TypeAdapter, ValidationError

from librarian.domain.errors import BadInput
from librarian.limits import MAX_USE_COUNT
from librarian.text.strings import one_line

_BLANK = frozenset({"", "-", "–", "—", "null", "none", "nil", "n/a", "na", "#n/a", "nan", "nat", "\\n"})
# Beside pydantic's: marks, and spreadsheets' words in six European languages.
_TRUE = "1.0 x ✓ ✔ pinned wahr vrai verdadero vero verdadeiro waar ja oui sí si sim"
_FALSE = "0.0 unpinned falsch faux falso onwaar nein non nee não"
_OTHER_FLAGS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_FLAG = TypeAdapter(bool)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[,.'’ _])\d{3}(?:(?P=mark)\d{3})*(?:(?!(?P=mark))[.,]0+)?")


def shown(value: object) -> str:
    """A value, short and safe enough for a message."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return f"'{one_line(str(value), 40)}'"


def plain(value: object) -> str:
    """A scalar as text, with no-break spaces and full-width digits made ordinary."""
    return "" if isinstance(value, dict | list) else unicodedata.normalize("NFKC", str(value)[:200]).strip()


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _BLANK
    return value is None or (isinstance(value, float) and math.isnan(value))


def parse_flag(value: object, name: str) -> bool:
    word = plain(value).lower()
    try:
        return _FLAG.validate_python(_OTHER_FLAGS.get(word, word))
    except ValidationError:
        raise BadInput(f"{name} is {shown(value)}, which is neither true nor false") from None


def parse_fraction(value: object, name: str) -> float:
    word = plain(value)
    number = _number(word.removesuffix("%")) / (100 if word.endswith("%") else 1)
    if not 0 <= number <= 1:
        raise BadInput(f"{name} is {shown(value)}, which is not a number from 0 to 1")
    return number


def parse_count(value: object, name: str) -> int:
    word = plain(value)
    if isinstance(value, str) and (grouped := _GROUPED.fullmatch(word)):
        if re.fullmatch(r"\d+[.,]000", word):
            raise BadInput(f"{name} is {shown(value)}, which may be units or thousands; write digits alone")
        word = word.replace(grouped["mark"], "")
    number = _number(word)
    if not (0 <= number <= MAX_USE_COUNT and number.is_integer()):
        raise BadInput(f"{name} is {shown(value)}, which is not a whole number from 0 to {MAX_USE_COUNT:,}")
    return int(number)


def parse_name(value: object, name: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise BadInput(f"{name} is {shown(value)}, which is not text")
    return str(value)


def parse_list(value: object, name: str) -> list[str]:
    """A list, or one written in a single cell: `a, b`, `a; b`, `a|b`, `["a", "b"]` or `[a, b]`."""
    if isinstance(value, str):
        value = _split(value.strip())
    items = value if isinstance(value, list) else [value]
    return [parse_name(item, f"one of the {name}") for item in items if item is not None]


def _split(cell: str) -> object:
    if not (cell.startswith("[") and cell.endswith("]")):
        return re.split(r"[,;|\n]", cell)
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return [item.strip().strip("'\"") for item in cell[1:-1].split(",")]


def _number(word: str) -> float:
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return math.nan
