"""Ids as people see them (`m17`) and as the database holds them (17)."""

import re

from librarian.domain.errors import BadInput
from librarian.text.strings import one_line

KINDS = {"m": "memory", "p": "proposal", "c": "change", "d": "dream", "q": "probe"}
_ID = re.compile(r"([a-z]?)0*([0-9]{1,9})")


def parse_id(id: str, kinds: str) -> tuple[str, int]:
    """The kind and number of an id of one of these `kinds`. With only one, a bare number will do."""
    if match := _ID.fullmatch(id.strip().lower()):
        kind = match[1] or kinds
        if kind in KINDS and kind in kinds:
            return kind, int(match[2])
    wanted = " or ".join(f"a {KINDS[kind]} ({kind}12)" for kind in kinds)
    raise BadInput(f"'{one_line(id, 40)}' is not the id of {wanted}")


def number(id: str, kind: str) -> int:
    return parse_id(id, kind)[1]


def optional_number(id: str | None, kind: str) -> int | None:
    return None if id is None else number(id, kind)


def optional_id(kind: str, number: int | None) -> str | None:
    return None if number is None else f"{kind}{number}"
