"""What the places of two lines in their files say about the pair."""

import re
from collections.abc import Hashable
from functools import lru_cache

from librarian.domain.files import Role, Tracking
from librarian.domain.memory import Memory
from librarian.judge.compare.comparison import Comparison, compare
from librarian.judge.text.statement import Statement

# What an item of a list is about: "`--force`: …", "**Plans** …", "Tests: …".
_KEY = re.compile(r"\W{0,3}?(`[^`]++`|\*\*[^*]++\*\*|[\w /-]{1,30}+(?=: ))")
_CELL = re.compile(r"(?:^|; )([^:;`]{1,40}+): ")  # a row reads "Column: cell; Column: cell"
_NO_FILE = Tracking()
_read_heading = lru_cache(1_024)(Statement)


def standing(memory: Memory) -> Tracking:
    """A memory that is in no file counts as an instruction."""
    return memory.tracking or _NO_FILE


def section_of(memory: Memory) -> Hashable:
    entry = standing(memory).entry
    return memory.source, memory.heading, entry and entry.line


def is_of_a_day(memory: Memory) -> bool:
    """Whether it stands in a log, or in a dated entry's "Next steps"."""
    place = standing(memory)
    return place.role is Role.LOG or bool(place.entry and place.entry.is_dated)


def leads_in(memory: Memory) -> bool:
    """Whether it only introduces the list or the code below it."""
    return memory.text.rstrip("*_").endswith((":", "："))


def layout_signals(old: Memory, new: Memory, pair: Comparison) -> dict[str, float]:
    roles = [standing(old).role, standing(new).role]
    keys, rows = (_key(old.text), _key(new.text)), (_cells(old.text), _cells(new.text))
    headings = own_headings(old.heading, new.heading)
    lines = pair.old.terms - pair.new.terms, pair.new.terms - pair.old.terms
    named = [headings.old.terms - headings.new.terms, headings.new.terms - headings.old.terms]
    one_file = old.source == new.source
    return {
        "one_file": one_file,
        "one_section": section_of(old) == section_of(new),
        "logs": roles.count(Role.LOG),
        "statuses": roles.count(Role.STATUS),
        "dated_entries": is_of_a_day(old) + is_of_a_day(new),
        "old_depended_on": not standing(old).stands_alone,
        "new_depended_on": not standing(new).stands_alone,
        "same_key": bool(keys[0]) and keys[0] == keys[1],
        "other_key": all(keys) and keys[0].isdisjoint(keys[1]),
        "table_rows": bool(rows[0]) + bool(rows[1]),
        "other_row": all(rows) and rows[0][0] != rows[1][0],
        "same_last_heading": _last(old.heading) == _last(new.heading) and old.heading != new.heading,
        "parallel_headings": headings.one_swap and bool(headings.shared) and not is_of_a_day(old),
        "headings_name_code": bool(headings.old.spans - headings.new.spans and headings.new.spans),
        # `tests/storage/` under "Storage": what sets the line apart also sets its section apart.
        "follows_heading": bool(lines[0] & named[0]) + bool(lines[1] & named[1]),
        "heading_said": max(_said(named[0], pair.new), _said(named[1], pair.old)),
    }


def headings_qualify(old: Memory, new: Memory) -> bool:
    """Whether each stands under a case of its own: "Backend" and "Frontend", or "Do" and "Don't"."""
    headings = own_headings(old.heading, new.heading)
    named = [member for member, _ in headings.qualifiers if not member.split()[-1].isdigit()]
    one_forbids = bool(headings.old.negations) != bool(headings.new.negations)
    return bool(named or headings.rivals or headings.opposites or one_forbids)


@lru_cache(4_096)
def own_headings(old: str | None, new: str | None) -> Comparison:
    """The headings that each has and the other lacks, side by side."""
    before, after = (old or "").split(" > "), (new or "").split(" > ")
    was, now = [part for part in before if part not in after], [part for part in after if part not in before]
    return compare(", ".join(was), ", ".join(now), _read_heading)


def _last(heading: str | None) -> str:
    return (heading or "").rpartition(" > ")[2]


def _said(terms: frozenset[str], statement: Statement) -> float:
    return len(terms & statement.terms) / len(terms) if terms else 0.0


@lru_cache(4_096)
def _key(text: str) -> frozenset[str]:
    found = _KEY.match(text)
    return Statement(found[1]).terms if found and not _cells(text) else frozenset()


@lru_cache(4_096)
def _cells(text: str) -> tuple[str, ...]:
    """If it is a table's row."""
    before, *parts = _CELL.split(text)
    return tuple(parts[1::2]) if not before and len(parts) >= 4 else ()
