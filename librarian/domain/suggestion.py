"""What an agent asks `propose` to put before the operator."""

from collections.abc import Mapping
from dataclasses import dataclass

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_name, check_text
from librarian.domain.ids import number
from librarian.limits import MAX_REASON_CHARS, MAX_SUGGESTION_MEMBERS
from librarian.text.strings import one_line

UPDATE, DUPLICATE, STALE = LABELS = ("update", "duplicate", "stale")
SCORE = 0.5  # an agent gives no probability: this only ranks its word below what the judge is sure of

_FIELDS = ("label", "memories", "why", "fix")


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    label: str
    memories: tuple[str, ...]  # their order means nothing
    why: str
    fix: str | None = None  # the outdated memory's text, as it should read


def check_suggestion(given: object) -> Suggestion:
    """From a JSON object. Raises `BadInput`."""
    if not isinstance(given, Mapping):
        raise BadInput("it is not an object with `label`, `memories` and `why`")
    if unknown := [name for name in given if name not in _FIELDS]:
        raise BadInput(f"'{one_line(str(unknown[0]), 40)}' is no field; they are {', '.join(_FIELDS)}")
    label, why, fix = (_string(given, name) for name in ("label", "why", "fix"))
    if (label := label.lower()) not in LABELS:
        raise BadInput(f"the label '{one_line(label, 40)}' is not one of {', '.join(LABELS)}")
    ids = _ids(given.get("memories"))
    if label != STALE and len(ids) < 2:
        raise BadInput(f"the label {label} takes two different memories or more")
    if not (why := check_name(" ".join(why.split()), "`why`", MAX_REASON_CHARS)):
        raise BadInput("`why` is missing: say what shows this")
    if fix and (label == DUPLICATE or len(ids) > (1 if label == STALE else 2)):
        raise BadInput("a fix rewrites one memory, so it goes with one stale memory, or an update of two")
    return Suggestion(label=label, memories=ids, why=why, fix=check_text(fix) if fix else None)


def _string(given: Mapping[object, object], name: str) -> str:
    if not isinstance(value := given.get(name), str | None):
        raise BadInput(f"`{name}` is not a string")
    return (value or "").strip()


def _ids(given: object) -> tuple[str, ...]:
    listed = [given] if isinstance(given, str) else given
    if not (listed and isinstance(listed, list | tuple) and all(isinstance(id, str) for id in listed)):
        raise BadInput('`memories` is not a list of ids, such as ["m17", "m42"]')
    if len(listed) > MAX_SUGGESTION_MEMBERS:
        raise BadInput(f"it names {len(listed):,} memories; the limit is {MAX_SUGGESTION_MEMBERS}")
    return tuple(dict.fromkeys(f"m{number(id, 'm')}" for id in listed))
