"""From a format's named fields to valid records."""

import dataclasses
import pickle
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from functools import lru_cache, partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from librarian.domain.errors import BadInput
from librarian.domain.fields import (
    check_key,
    check_name,
    check_scope,
    check_storable,
    check_tags,
    check_text,
    check_type,
)
from librarian.domain.memory import MemoryType, Record, Skipped, State
from librarian.formats.charset import is_damaged
from librarian.formats.dates import AmbiguousDate, Order, order_shown, parse_expiry, parse_time
from librarian.formats.spellings import (
    is_blank,
    parse_count,
    parse_flag,
    parse_fraction,
    parse_list,
    parse_name,
    shown,
)
from librarian.limits import MAX_MEMORY_BYTES

T = TypeVar("T")

EXPORT_KEY = "librarian_uid"  # marks an export, the only kind of record whose bookkeeping is believed
NOT_DECODED = "it holds bytes that are not text in the file's encoding; save the file as UTF-8"

# Each field's names, the preferred first, as `field_key` folds them.
_NAMES = {
    "text": "text content memory fact statement memorytext pagecontent observation note body",
    "id": "externalid id memoryid uuid",
    "scope": "scope",
    "type": "type memorytype",
    "kind": "kind category",
    "tags": "tags tag labels categories keywords",
    "pinned": "pinned ispinned pin",
    "confidence": "confidence",
    "created_at": "createdat created timestamp createdon createddate creationdate datecreated createdtime "
    "createtime date datetime time ts updatedat updated modified",
    "last_used_at": "lastusedat lastused lastaccessedat lastaccessed lastaccess",
    "expires_at": "expiresat expirationdate expires expireat expireson expiration expiry expirydate "
    "validuntil",
    "use_count": "usecount uses usagecount accesscount timesused",
    "state": "state status",
}
_KEYS = {field: names.split() for field, names in _NAMES.items()}
EXPIRY_KEYS = tuple(_KEYS["expires_at"])
KNOWN_KEYS = frozenset(chain.from_iterable(_KEYS.values()))
TEXT_KEYS = frozenset(_KEYS["text"])
_SPOOLED_BYTES = 8 * 1024**2  # of held rows, before they move to a temporary file


class Row(NamedTuple):
    """A record as its format found it. `heading` and `end_line` are for formats that have them."""

    line: int
    fields: Mapping[str, object]
    heading: str | None = None
    end_line: int | None = None


class Problem(NamedTuple):
    """Something that a format could not read. Without a line, it is the whole file."""

    line: int | None
    why: str


def field_key(name: str) -> str:
    """The form in which `Created At`, `created_at` and `createdAt` are one name."""
    return _fold(name[:100])


@lru_cache(maxsize=1024)
def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def has_text(fields: Mapping[str, object]) -> bool:
    return any(field_key(name) in TEXT_KEYS for name in fields)


def type_if_known(name: object) -> MemoryType | None:
    """For a field that another tool fills with words of its own."""
    try:
        return check_type(name) if isinstance(name, str) else None
    except BadInput:
        return None


def to_records(rows: Iterable[Row | Problem], place: str) -> Iterator[Record | Skipped]:
    """In the file's order. From an ambiguous date on, rows are held until the whole file has been seen."""
    rows = iter(rows)
    orders: set[Order] = set()
    for row in rows:
        orders |= _orders_shown(row)
        try:
            yield _record(row, None) if isinstance(row, Row) else _skipped(place, *row)
        except AmbiguousDate:
            yield from _after_seeing_all(chain([row], rows), orders, place)
        except BadInput as error:
            yield _skipped(place, row.line, error.message)


def _after_seeing_all(
    rows: Iterable[Row | Problem], orders: set[Order], place: str
) -> Iterator[Record | Skipped]:
    with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES) as held:
        count = 0
        for row in rows:
            orders |= _orders_shown(row)
            pickle.dump(row, held)
            count += 1
        order = next(iter(orders)) if len(orders) == 1 else None
        held.seek(0)
        for _ in range(count):
            row = pickle.load(held)
            try:
                yield _record(row, order) if isinstance(row, Row) else _skipped(place, *row)
            except BadInput as error:
                yield _skipped(place, row.line, error.message)


def _skipped(place: str, line: int | None, why: str) -> Skipped:
    return Skipped(f"{place}:{line}" if line else place, why)


def _orders_shown(row: Row | Problem) -> set[Order]:
    if isinstance(row, Problem):
        return set()
    keys = _KEYS["created_at"] + _KEYS["last_used_at"] + _KEYS["expires_at"]
    dates = (value for name, value in row.fields.items() if field_key(name) in keys)
    return {order for order in map(order_shown, dates) if order}


class _Fields:
    """A row's values, by any of their usual names."""

    def __init__(self, fields: Mapping[str, object]) -> None:
        self.values = {field_key(name): value for name, value in fields.items()}
        self.is_export = field_key(EXPORT_KEY) in self.values
        self.is_listing = {"externalid", "state", "strength"} <= self.values.keys()
        if self.is_listing:  # the output of `librarian list --json`, whose `id` belongs to that store
            self.values.pop("id", None)

    def get(self, field: str, parse: Callable[[object, str], T], default: T) -> T:
        # "None" or "-" may be a text, and in an export it may be a tag or an id.
        literal = field == "text" or self.is_export
        for key in _KEYS.get(field) or [field_key(field)]:
            value = self.values.get(key)
            if not (value in (None, "") if literal else is_blank(value)):
                if isinstance(value, str) and is_damaged(value):
                    raise BadInput(NOT_DECODED)
                return parse(value, field)
        return default


def _record(row: Row, order: Order | None) -> Record:
    fields = _Fields(row.fields)
    if not TEXT_KEYS & fields.values.keys():
        raise BadInput("it has no text: no field is named text, content or memory")
    time: Callable[[object, str], datetime | None] = partial(parse_time, order=order)
    kind = fields.get("kind", lambda value, _: type_if_known(value), None) or MemoryType.FACT
    values: dict[str, Any] = {
        "text": check_text(fields.get("text", _text, "")),
        "scope": fields.get("scope", lambda value, name: check_scope(parse_name(value, name)), None),
        "type": fields.get("type", lambda value, name: check_type(parse_name(value, name)), kind),
        "tags": check_tags(fields.get("tags", parse_list, [])),
        "pinned": fields.get("pinned", parse_flag, False),
        "confidence": fields.get("confidence", parse_fraction, 1.0),
        "created_at": fields.get("created_at", time, None),
        "first_created_at": fields.get("first_created_at", time, None),
        "last_used_at": fields.get("last_used_at", time, None),
        "expires_at": fields.get("expires_at", partial(parse_expiry, order=order), None),
        "use_count": fields.get("use_count", parse_count, 0),
        "external_id": fields.get("id", _name, None),
    }
    if fields.is_export:
        values["uid"] = fields.get(EXPORT_KEY, _name, None)
        values["state"] = fields.get("state", _state, State.ACTIVE)
        values["successor_uid"] = fields.get("successor_uid", _name, None)
        values["key"] = fields.get("key", _key, None)
        # Each of the other fields is read as its type says.
        parsers: dict[Any, Callable[[object, str], Any]] = {**_PARSERS, datetime | None: time}
        rest = [field for field in dataclasses.fields(Record) if field.name not in values]
        values |= {field.name: fields.get(field.name, parsers[field.type], field.default) for field in rest}
        return Record(**values)
    values["heading"] = _passage(row.heading, "the heading") if row.heading else None
    values["state"] = fields.get("state", _state_without_chain, State.ACTIVE)
    if fields.is_listing:
        values |= {"heading": fields.get("heading", _passage, None), "key": fields.get("key", _key, None)}
    return Record(**values, line=row.line, end_line=row.end_line)


def _text(value: object, _: str) -> str:
    if not isinstance(value, str):
        raise BadInput(f"the text is {shown(value)}, which is not a string")
    return value


def _name(value: object, name: str) -> str | None:
    return check_name(parse_name(value, name), f"the {name}") or None


def _key(value: object, name: str) -> str | None:
    return check_key(parse_name(value, name))


def _passage(value: object, name: str) -> str:
    text = check_storable(parse_name(value, name), name)
    if len(text.encode()) > MAX_MEMORY_BYTES:
        raise BadInput(f"{name} is longer than {MAX_MEMORY_BYTES // 1024} KB")
    return text


def _state(value: object, name: str) -> State:
    try:
        return State(parse_name(value, name).strip().lower())
    except ValueError:
        raise BadInput(f"{name} is {shown(value)}, which is not one of {', '.join(State)}") from None


def _state_without_chain(value: object, _: str) -> State:
    """What was retired stays retired, though nothing says what replaced it."""
    retired = ("archived", "superseded", "deleted", "deprecated")
    return State.ARCHIVED if isinstance(value, str) and value.strip().lower() in retired else State.ACTIVE


_PARSERS = {bool: parse_flag, int: parse_count, int | None: parse_count, str | None: _passage}
