"""Times, in the spellings of programs, people and spreadsheets."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import Literal

from librarian.domain.errors import BadInput
from librarian.domain.times import as_utc, end_of_day
from librarian.formats.spellings import plain, shown

Order = Literal["day first", "month first"]

_DAY_AND_MONTH = re.compile(r"(?<![\d:./+-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"^(\d{4}) ?[/.年년] ?(\d\d?) ?[/.月월] ?(\d\d?)[日일.]?")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d+)?", re.IGNORECASE)
# A remark such as "(Central European Time)", and the GMT of "GMT+2", which dateutil reads backwards.
_ZONE_NOISE = re.compile(r"\([^()]*\)$|\[[^\[\]]*\]$|(?:GMT|UTC)(?=[+-]\d)")
# Hours from UTC. Abbreviations that name several zones (CST, IST, BST) are left out, and so refused.
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)

_NEVER = ("never", "none", "no", "false", "0", "-1")
_NAMES_AN_HOUR = re.compile(r"[:t]\d\d|\d{9}|\d ?[ap]m\b", re.IGNORECASE)  # nine digits are a Unix time
_SPAN = re.compile(r"(?:in |\+)?(?P<count>[0-9]{1,4}) ?(?P<unit>h|hours?|d|days?|w|weeks?)")
_UNITS = {"h": timedelta(hours=1), "d": timedelta(days=1), "w": timedelta(weeks=1)}


class AmbiguousDate(BadInput):
    """Day and month could be either way round."""


def order_shown(value: object) -> Order | None:
    """The order of day and month, if this value can be read in only one."""
    if isinstance(value, str) and (match := _DAY_AND_MONTH.search(plain(value))):
        first, second = int(match[1]), int(match[3])
        if second <= 12 < first <= 31:
            return "day first"
        if first <= 12 < second <= 31:
            return "month first"
    return None


def parse_time(value: object, name: str, order: Order | None = None) -> datetime:
    """The instant in UTC. `order` settles a date like 01/02/2024."""
    word = plain(value)
    try:
        if _NUMBER.fullmatch(word):
            return _from_number(word)
        with suppress(ValueError):
            return as_utc(datetime.fromisoformat(word))
        day_first = False
        if match := _DAY_AND_MONTH.search(word):
            day_first = _is_day_first(match, name, order)
            rest = f"{word[: match.start()]} {word[match.end() :].lstrip(',')}"
            word = f"{match[1]}/{match[3]}/{match[4]} {rest}"
        return as_utc(_from_words(_YEAR_FIRST.sub(r"\1-\2-\3 ", word), day_first))
    except (ValueError, ArithmeticError):
        raise BadInput(
            f"{name} is {shown(value)}, which is not a time; write it like 2026-12-01T09:30:00Z"
        ) from None


def times_of_rewritten(created: object, rewritten: object) -> dict[str, object]:
    """The fields of a record whose tool changes its text in place. That text was said at the later time."""
    with suppress(BadInput):
        if parse_time(rewritten, "updated_at") > parse_time(created, "created_at"):
            return {"created_at": rewritten, "first_created_at": created}
    return {}


def parse_expiry(value: object, name: str, order: Order | None = None) -> datetime | None:
    """The last instant at which something holds, or None for never. A date alone holds through that day."""
    word = plain(value)
    if word.lower() in _NEVER:
        return None
    moment = parse_time(value, name, order)
    if moment <= _UNIX_EPOCH:  # how a program writes a time that was never set
        return None
    if moment.time() == time.min and not _NAMES_AN_HOUR.search(word):
        return end_of_day(moment)
    return moment


def expiry_from(words: str, now: datetime) -> datetime | None:
    """As `parse_expiry`, for what a person or an agent types: it may be a span from now, such as `30d`."""
    if span := _SPAN.fullmatch(words.strip().lower()):
        return now + int(span["count"]) * _UNITS[span["unit"][0]]
    try:
        return parse_expiry(words, "the expiry")
    except AmbiguousDate:
        why = "which may have the day or the month first"
    except BadInput:
        why = "which is not a time"
    raise BadInput(
        f"the expiry is {shown(words)}, {why}", hint="write it like 2026-12-24, 36h, 30d, 2w or never"
    )


def _from_number(word: str) -> datetime:
    if word.isdigit() and len(word) in (8, 14) and word.startswith(("19", "20")):
        return as_utc(datetime.fromisoformat(f"{word[:8]}T{word[8:] or '00'}"))
    number = float(word.replace(",", "."))
    if 25_569 <= number < 73_051:  # a spreadsheet's day number, from 1970 to 2099
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 10**10:  # from 1973 to 2286
            return _UNIX_EPOCH + timedelta(seconds=number / per_second)
    raise ValueError(word)


def _is_day_first(match: re.Match[str], name: str, order: Order | None) -> bool:
    first, second = int(match[1]), int(match[3])
    if not (0 < first <= 31 and 0 < second <= 31):  # dateutil would take it for the year
        raise ValueError(match[0])
    order = order_shown(match[0]) or order
    # Wherever dates are written with dots, the day comes first.
    if order is None and first != second and match[2] != "." and max(first, second) <= 12:
        raise AmbiguousDate(
            f"{name} is ambiguous: '{match[0]}' may have the day or the month first, "
            "and the file does not show which; write it as year-month-day"
        )
    return order != "month first"


def _from_words(word: str, day_first: bool) -> datetime:
    from dateutil.parser import parse

    word = _ZONE_NOISE.sub(" ", word)
    # dateutil fills in what is missing from its default, so two defaults expose a partial date.
    read = partial(parse, word, dayfirst=day_first, tzinfos=_zone_offset)
    one: datetime = read(default=datetime(2000, 1, 1, tzinfo=UTC))
    other = read(default=datetime(2004, 3, 2, tzinfo=UTC))
    if one != other:
        raise ValueError(word)
    return one


def _zone_offset(name: str | None, seconds: int | None) -> int:
    if seconds is not None:
        return seconds
    if name and name not in _ZONES:
        raise ValueError(name)
    return _ZONES[name or "UTC"] * 3600
