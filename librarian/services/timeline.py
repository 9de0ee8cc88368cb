"""Moments in a store's life, what changed between two, and how a belief came to be."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from librarian.domain.change import Revision
from librarian.domain.errors import NotFound
from librarian.domain.ids import number
from librarian.domain.memory import Memory, Origin, State
from librarian.domain.times import as_utc
from librarian.services.context import Context
from librarian.store.history import dreams, past
from librarian.store.history.reader import HistoryReader
from librarian.store.memories.reader import MemoryReader
from librarian.store.states import columns_of

When = datetime | str
"""A time or its spelling, "yesterday", "3 days ago", or the end of a dream (d3) or a change (c41)."""

_AGO = re.compile(r"(\d{1,4}) *(minute|hour|day|week)s? +ago")


@dataclass(frozen=True, kw_only=True)
class Difference:
    memory: str
    kind: str  # added, reworded, superseded, archived, restored or changed
    before: Memory | None
    after: Memory | None


@dataclass(frozen=True, kw_only=True)
class Story:
    memory: Memory
    chain: tuple[Memory, ...]  # each before what replaced it
    origins: dict[str, tuple[Origin, ...]]  # by memory
    events: tuple[Revision, ...]  # the earliest first


def moment(reader: MemoryReader, when: When) -> past.Moment:
    if isinstance(when, datetime):
        return past.moment_at(reader.connection, as_utc(when))
    words = when.strip().lower().replace("yesterday", "1 day ago").replace("now", "0 days ago")
    if re.fullmatch(r"c\d+", words):
        entry = HistoryReader(reader).entry(number(words, "c"))
        return past.Moment(entry.id, entry.at)
    if re.fullmatch(r"d\d+", words):
        if ended := dreams.end_of(reader.connection, number(words, "d")):
            return past.Moment(*ended)
        raise NotFound(f"there is no finished dream {words}", hint="librarian status")
    if ago := _AGO.fullmatch(words):
        return past.moment_at(reader.connection, reader.now - timedelta(**{f"{ago[2]}s": int(ago[1])}))
    from librarian.formats.dates import parse_time

    return past.moment_at(reader.connection, parse_time(when, "the time"))


@contextmanager
def reading(context: Context, when: When | None, *, searchable: bool = False) -> Iterator[MemoryReader]:
    """A reader of the store as it was, or with no `when`, as it is."""
    with context.read() as reader:
        if when is None:
            yield reader
            return
        then = moment(reader, when)
        past.go_back(reader.connection, then, searchable=searchable)
        reader.connection.commit()  # the copy is made, so writers need not wait any longer
        yield MemoryReader(reader.connection, context.policy, then.at)


def differences(reader: MemoryReader, start: When | None, end: When | None) -> Iterator[Difference]:
    history = HistoryReader(reader)
    first = dreams.end_of_last_but_one(reader.connection) if start is None else moment(reader, start).change
    last = moment(reader, end).change if end is not None else max(history.numbers(limit=1), default=0)
    touched = history.touched_between(*sorted((first, last)))
    for id, memory in reader.by_number(touched).items():
        before, after = (history.after(cut, memory) if cut >= touched[id] else None for cut in (first, last))
        if not memory.purged and not (before and after and columns_of(before) == columns_of(after)):
            yield Difference(memory=memory.id, kind=_kind(before, after), before=before, after=after)


def _kind(before: Memory | None, after: Memory | None) -> str:
    if before is None or after is None:
        return "added" if after else "removed"
    if before.state is not after.state:
        return "restored" if after.state is State.ACTIVE else after.state
    return "reworded" if before.text != after.text else "changed"


def story(reader: MemoryReader, id: str) -> Story:
    history, memory = HistoryReader(reader), reader.get(id)
    chain = reader.chain(memory)
    events = [
        history.revisions(change, [link])[0]
        for link in chain
        for change in history.changes(history.numbers(memory=number(link.id, "m")))
    ]
    return Story(
        memory=memory,
        chain=tuple(chain),
        origins={link.id: tuple(reader.origins(link)) for link in chain},
        events=tuple(sorted(events, key=lambda event: number(str(event.change.id), "c"))),
    )
