"""Proof from later notes: one says that the work is done, or a later plan has taken a plan's place."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from librarian.domain.memory import Memory
from librarian.dream.finished import wording
from librarian.dream.finished.open_work import OpenWork
from librarian.dream.order import said_at, said_order
from librarian.phrases import day, short_path
from librarian.text.strings import one_line

_MOST_WORDS = 80  # a longer note has any to-do's words somewhere
_DAY = re.compile(r"20\d\d-\d\d-\d\d")
_ROUND = re.compile(r"\b(session|cycle|iteration)\W{1,3}(\d{1,6})\b(?!-)", re.IGNORECASE)


def is_later(note: Memory, other: Memory) -> bool:
    """A file's own dated titles come first, since one commit may bring several entries."""
    mine, theirs = _position(note), _position(other)
    if mine and theirs and mine[0] == theirs[0] and mine != theirs:
        return mine > theirs
    said, before = said_at(note), other.created_at or other.recorded_at
    return bool(said and before and said > before)


def _may_finish(note: Memory, work: OpenWork) -> bool:
    """Where nothing shows which came first, as outside git, it must repeat the to-do and say little else."""
    if is_later(note, work.lines[0]):
        return True
    terms = wording.terms_of(note.text)
    repeats = len(work.gist) > 2 and work.gist <= terms and len(terms) <= 2 * len(work.gist)
    return repeats and not work.is_title and not is_later(work.lines[0], note)


def _position(memory: Memory) -> tuple[str, int] | None:
    """What its entry's title counts in, and how far: days, or one file's sessions."""
    title = _entry_title(memory)
    if found := _ROUND.search(title):
        return f"{memory.source} {found[1].lower()}", int(found[2])
    dated = _DAY.search(title)
    return ("day", int(dated[0].replace("-", ""))) if dated else None


def _entry_title(memory: Memory) -> str:
    """Empty unless it is dated."""
    entry = memory.tracking.entry if memory.tracking else None
    return entry.title if entry and entry.is_dated else ""


class Reports:
    """A scope's notes that say that something is done."""

    def __init__(self, memories: Iterable[Memory], ticked: Collection[str]) -> None:
        self._by_term: dict[str, list[Memory]] = defaultdict(list)
        for memory in memories:
            if _reports(memory, ticked):
                for term in wording.terms_of(memory.text):
                    self._by_term[term].append(memory)

    def finishing(self, work: OpenWork) -> list[Memory]:
        """The earliest first."""
        # A report holds three quarters of the gist, so it must hold one of the rarest quarter, plus one.
        rarest_first = sorted((self._by_term.get(term, []) for term in work.gist), key=len)
        notes = {note.id: note for holders in rarest_first[: len(work.gist) // 4 + 1] for note in holders}
        own = {line.id for line in work.lines}
        later = (note for id, note in notes.items() if id not in own and _may_finish(note, work))
        fitting = (note for note in later if wording.is_about(work.gist, note.text))
        return sorted(fitting, key=said_order)


def _reports(memory: Memory, ticked: Collection[str]) -> bool:
    if memory.id in ticked or "done" in memory.tags:
        return True
    text = memory.text
    return says_done(memory) and len(text.split()) <= _MOST_WORDS and not wording.UNFINISHED.search(text)


def says_done(memory: Memory) -> bool:
    """By its own words, or by the title over it."""
    title = (memory.heading or "").rpartition(" > ")[2]
    return bool(wording.SAYS_DONE.search(memory.text) or (title and wording.DONE_TITLE.search(title)))


def describe_report(note: Memory, work: OpenWork) -> str:
    place = f"in {short_path(str(note.source))}, " if note.tracking else ""
    when = f"{day(note.created_at)}: " if said_at(note) else ""
    which = "a later" if is_later(note, work.lines[0]) else "another"
    return f'{which} note says that it is done ({place}{when}"{one_line(note.text, 160)}")'


def replaced_plans(works: Sequence[OpenWork], lines: Iterable[Memory]) -> Iterator[tuple[OpenWork, str]]:
    """The to-dos of one dated entry, where a later entry of the file has a list of the same title.

    One goes if it was for a session that has come. A whole list goes if the later ones repeat all the rest.
    """
    lists: dict[tuple[str | None, str], dict[int, list[Memory]]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        if (position := _position(line)) and line.heading:
            lists[_list_of(line)][position[1]].append(line)
    for work in works:
        first, position = work.lines[-1], _position(work.lines[-1])
        if not (work.is_title and position and all(_list_of(m) == _list_of(first) for m in work.lines[1:])):
            continue
        entries = lists[_list_of(first)]
        latest = max(entries, default=0)
        if latest <= position[1]:
            continue
        later = [wording.terms_of(m.text) for at, own in entries.items() if at > position[1] for m in own]
        title = one_line(_entry_title(entries[latest][0]), 80)
        items = [line for line in work.lines if _list_of(line) == _list_of(first)]
        gone_by = [line for line in items if _is_for_a_past_round(line, position, latest)]
        if all(line in gone_by or _is_repeated(line, later) for line in items):
            why = f'later entries, up to "{title}", have this list too, with all of it that is still to do'
            yield work, why


def _list_of(line: Memory) -> tuple[str | None, str]:
    return line.source, (line.heading or "").rpartition(" > ")[2].casefold()


def _is_for_a_past_round(line: Memory, position: tuple[str, int], latest: int) -> bool:
    rounds = [(f"{line.source} {unit.lower()}", int(number)) for unit, number in _ROUND.findall(line.text)]
    return bool(rounds) and all(unit == position[0] and position[1] < n <= latest for unit, n in rounds)


def _is_repeated(line: Memory, later: Sequence[frozenset[str]]) -> bool:
    terms = wording.terms_of(line.text)
    return bool(terms) and any(terms <= other for other in later)
