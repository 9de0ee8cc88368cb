"""Makes one word of a number and its unit, so that "60 minutes", "an hour" and "1h" are equal."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from librarian.judge.text.words import NUMBER, Word

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS: dict[str, float] = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
    | {"half": 0.5, "once": 1, "twice": 2}
)
_MULTIPLIERS = {"dozen": 12, "hundred": 100, "k": 1e3, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_DAY = 86_400
_SCALES: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond milliseconds": 0.001,
        "s sec secs second seconds 秒 сек секунд секунды": 1,
        "sekunde sekunden seconde secondes segundo segundos": 1,
        "m min mins minute minutes 分 мин минут минуты минута minuten minuto minutos": 60,
        "h hr hrs hour hours час часа часов stunde stunden heure heures hora horas": 3_600,
        "d day days night 天 день дня дней tage tagen jour jours día días": _DAY,
        "w wk week weeks 周": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "month months": 30 * _DAY,
        "quarter quarters": 90 * _DAY,
        "y yr year years": 360 * _DAY,  # twelve months of thirty days
    },
    "size": {
        "byte bytes": 1,
        "kb kib ki kilobyte kilobytes": 1e3,
        "mb mib mi megabyte megabytes": 1e6,
        "gb gib gi gig gigs gigabyte gigabytes": 1e9,
        "tb tib terabyte terabytes": 1e12,
    },
    "share": {"% percent pct": 1},
    "$": {"cent cents": 0.01, "dollar dollars usd": 1},
    "€": {"euro euros eur": 1},
    "£": {"pound pounds gbp": 1},
    "weight": {"g gram grams": 1, "kg kilo kilos kilogram kilograms": 1e3},
    "length": {"mm": 0.001, "cm": 0.01, "metre metres meter meters": 1, "km kilometres kilometers": 1e3},
}
_UNITS = {
    name: (measure, scale)
    for measure, units in _SCALES.items()
    for names, scale in units.items()
    for name in names.split()
}
_FIXED = {
    "hourly": ("time", 3_600), "daily": ("time", _DAY), "weekly": ("time", 7 * _DAY),
    "fortnightly": ("time", 14 * _DAY), "biweekly": ("time", 14 * _DAY), "monthly": ("time", 30 * _DAY),
    "quarterly": ("time", 90 * _DAY), "yearly": ("time", 360 * _DAY), "annually": ("time", 360 * _DAY),
    "noon": ("clock", 720), "midday": ("clock", 720), "midnight": ("clock", 0),
}  # fmt: skip
_ONE = frozenset({"a", "an", "every", "each", "per"})
_HAN_DIGITS = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"两": 2}
_HAN_POWERS = {"十": 10, "百": 100, "千": 1_000, "万": 10_000}
_HAN = _HAN_DIGITS.keys() | _HAN_POWERS.keys()
_OPENERS = _NUMBER_WORDS.keys() | _FIXED.keys() | _ONE | _HAN
_DOTTED_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:\.\d{3})*\.000)")  # 1.500 may be one and a half
_AMOUNT = re.compile(r"~?([$€£]?)(-?\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,9})?)([^\W\d]*|%)\+?")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?(am|pm)?")
_LONGEST = 6  # words: "two hundred and fifty thousand bytes"


def join_quantities(words: Sequence[Word]) -> list[Word]:
    """The words, with each quantity as one number whose `job` is what it measures."""
    joined: list[Word] = []
    resume = 0
    for place, word in enumerate(words):
        if place < resume:
            continue
        if word.sort is NUMBER or word.text.lower() in _OPENERS:
            ahead = [following.text.lower() for following in words[place : place + _LONGEST]]
            if found := _clock(ahead) or _amount(ahead):
                length, measure, value = found
                resume = place + length
                key = f"{value:.15g} {measure}"
                text = " ".join(part.text for part in words[place:resume])
                word = Word(text, key, NUMBER, (key,), "money" if measure in "$€£" else measure)
            elif word.sort is NUMBER:
                word = replace(word, key=word.key.removeprefix("v"), job="version")
        joined.append(word)
    return joined


def _clock(ahead: list[str]) -> tuple[int, str, float] | None:
    if not (match := _CLOCK.fullmatch(str(_NUMBER_WORDS.get(ahead[0], ahead[0])))):
        return None
    apart = len(ahead) > 1 and ahead[1] in ("am", "pm", "a.m", "p.m")
    half = ahead[1] if apart else match[3]
    if not half and not match[2]:
        return None
    hour = int(match[1]) % 12 + 12 * half.startswith("p") if half else int(match[1])
    return 1 + apart, "clock", 60 * hour + int(match[2] or 0)


def _amount(ahead: list[str]) -> tuple[int, str, float] | None:
    """How many words the amount takes, what it measures, and its value."""
    first, ahead = ahead[0], [*ahead, "", ""]
    if first in _FIXED:
        return 1, *_FIXED[first]
    length, unit = 1, ""
    if _DOTTED_THOUSANDS.fullmatch(first):
        first = first.replace(".", "")
    if first in _HAN:
        digits = list(takewhile(_HAN.__contains__, ahead))
        if digits == ["一"] and ahead[1] not in _UNITS and ahead[1] not in ("次", "回"):
            return None  # "a", or half of another word
        length, value = len(digits), _han_number(digits)
    elif match := _AMOUNT.fullmatch(first):
        value, unit = float(match[2].replace(",", "")), match[3]
        if "." in first and not (match[1] or unit or ahead[1] in _UNITS or ahead[1] in _MULTIPLIERS):
            return None  # a version: 3.10 is not 3.1
        if unit in _MULTIPLIERS:
            value, unit = value * _MULTIPLIERS[unit], ""
        if match[1]:
            return 1, match[1], value
    elif first in _NUMBER_WORDS:
        value = _NUMBER_WORDS[first]
        if ahead[1] in _ONE and ahead[2] in _UNITS and value <= 1:  # half an hour, once a day
            length = 2
    elif first in _ONE and len(ahead[1]) > 2 and (ahead[1] in _UNITS or ahead[1] in _MULTIPLIERS):
        value = 1
    else:
        return None
    if not unit:
        length, value = _spelt_out(ahead, length, value)
        if ahead[length] in _UNITS:
            unit, length = ahead[length], length + 1
    if unit not in _UNITS:
        return None if first == "once" else (length, unit or "count", value)
    measure, scale = _UNITS[unit]
    # People mean the same by 2048 MB and 2 GB, and by 365 days and a year.
    if measure == "size" and value % 1024 == 0:
        value = value / 1024 * 1000
    if scale == _DAY and value % 365 == 0:
        value = value / 365 * 360
    return length, measure, round(value * scale, 6)


def _han_number(digits: list[str]) -> float:
    total = digit = 0
    for sign in digits:
        if sign == "万":
            total, digit = ((total + digit) or 1) * _HAN_POWERS[sign], 0
        elif sign in _HAN_POWERS:
            total, digit = total + (digit or 1) * _HAN_POWERS[sign], 0
        else:
            digit = 10 * digit + _HAN_DIGITS[sign]
    return total + digit


def _spelt_out(ahead: list[str], length: int, value: float) -> tuple[int, float]:
    """Take in the rest of "twenty five" or "two hundred and fifty"."""
    while True:
        joiner = ahead[length] == "and" and value >= 100 and ahead[0].isalpha()
        word = ahead[length + joiner]
        if word in _MULTIPLIERS:
            value *= _MULTIPLIERS[word]
        elif (
            ahead[0].isalpha() and value >= 20 and value % 10 == 0 and _NUMBER_WORDS.get(word, value) < value
        ):
            value += _NUMBER_WORDS[word]
        else:
            return length, value
        length += 1 + joiner
