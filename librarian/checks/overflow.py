"""Chooses what to move out of a file that nears or passes its agent's limit.

Old logs go first. Then an index's long entries are shortened. Last, the run of sections or items with the
fewest rules in it goes.
"""

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import accumulate, count, groupby
from pathlib import Path
from typing import NamedTuple

from dateutil.parser import parse

from librarian.agent_files.edit import moves
from librarian.agent_files.imports import imports_in
from librarian.agent_files.limits import Allowance, as_given_to
from librarian.agent_files.parse import roles
from librarian.agent_files.parse.document import Document
from librarian.agent_files.parse.orders import is_a_rule, is_binding
from librarian.agent_files.parse.outline import Piece, outline
from librarian.agent_files.parse.text import bare
from librarian.agent_files.table import MOVED
from librarian.domain.errors import BadInput
from librarian.domain.files import Role
from librarian.domain.flaws import Move
from librarian.text.strings import counted, one_line

NEAR = 0.9  # of a limit: from here on, a few more notes would pass it
_AIM = 0.75  # so that the question does not come back next week
_MOST_MOVES = 5
_LEAST_SHARE = 0.02  # of the limit: a smaller saving is not worth a file
_MOST_AT_ONCE = 0.4  # of the limit: a run may be this much more than is needed, to keep its sections whole
_DAY = re.compile(r"20\d\d-\d\d-\d\d")
_DATED_ITEM = re.compile(rf"[-*+] \W*{_DAY.pattern}")
_NEW_YEAR = datetime(2000, 1, 1, tzinfo=UTC)  # or a missing month would be taken from the clock
_YEAR = re.compile(r"\b20\d\d\b")
# Half of an HTML element, or the target of a link that is written elsewhere, cannot go by itself.
_TIED = re.compile(r"\s*(?:</?[A-Za-z]|\[[^\]]+\]: )")

Run = Sequence[Piece]  # neighbours under one heading


class Choice(NamedTuple):
    line: int
    move: Move
    claim: str  # stays the same as the file grows, so that a "no" holds
    what: str  # the lines, in words


def choose_moves(document: Document, allowance: Allowance) -> list[Choice]:
    if max(allowance.shares(document.text.lines)) < NEAR:
        return []
    return _Chooser(document, allowance).choose()


class _Chooser:
    def __init__(self, document: Document, allowance: Allowance) -> None:
        self._document, self._allowance, self._lines = document, allowance, document.text.lines
        self._root = outline(document.text)
        self._shares = allowance.shares(self._lines)  # as the moves so far would leave them
        self._chosen: list[Choice] = []

        given, numbers = dict(as_given_to(allowance.agent, self._lines)), range(1, len(self._lines) + 1)
        self._counts = [0, *accumulate(number in given for number in numbers)]
        self._sizes = [0, *accumulate(allowance.size_of(given.get(number, "")) for number in numbers)]
        said = {line.line: line.text for line in document.lines}
        said |= {entry.line: self._lines[entry.line - 1] for entry in document.index}
        logs = {line.line for line in document.lines if line.role is Role.LOG}
        dated = logs | {line.line for line in document.lines if line.entry and line.entry.is_dated}
        dated |= {number for number in said if _DATED_ITEM.match(self._lines[number - 1])}
        dated |= self._links_to_logs()
        # A log says "Add retries" of what was done, so only a binding word makes a rule there.
        rules = (n for n, text in said.items() if (is_binding(text) if n in logs else is_a_rule(text)))
        self._dated_titles = {
            line.entry.line for line in document.lines if line.entry and line.entry.is_dated
        }
        # Each of these is a sorted list of line numbers.
        self._rules, self._dated = sorted(rules), sorted(dated)
        self._not_logs, self._undated = sorted(said.keys() - logs), sorted(said.keys() - dated)
        self._fixed = sorted(self._fixed_lines())

    def _links_to_logs(self) -> set[int]:
        """The entries of an index, in the sections that list nothing but logs."""
        is_log = {entry.line: all(map(roles.names_a_log, entry.targets)) for entry in self._document.index}
        sections = (
            {child.start + 1 for child in each.children} & is_log.keys() for each in self._root.walk()
        )
        return {number for entries in sections if all(map(is_log.get, entries)) for number in entries}

    def _fixed_lines(self) -> set[int]:
        """An import would stop loading, a tool would write its block again, and a pointer has to stay."""
        lines = self._document.text.bare_lines
        prose = (piece for piece in self._root.walk() if not piece.is_code)
        own = (at for piece in prose for at in range(piece.start, piece.own_end))
        tied = {at + 1 for at in own if _TIED.match(lines[at]) or f"{MOVED})" in lines[at]}
        imports = imports_in(lines) if self._allowance.kind.imports else ()
        return tied | roles.generated_lines(lines) | {found.line for found in imports}

    def choose(self) -> list[Choice]:
        logs = sorted(self._logs(self._root), key=lambda run: -max(self._saving(run)))
        for run in logs:
            self._take(self._oldest(run), is_log=True)
        if not self._allowance.limit.only_advised:
            if self._shares[1] >= NEAR > self._shares[0] + self._line_share:
                for run in sorted(self._runs_of_entries(), key=len, reverse=True):
                    self._take(run, shortens=True)
            while (rest := self._least_missed()) and self._take(rest):
                pass
        return self._chosen

    @property
    def _line_share(self) -> float:
        return 1 / lines if (lines := self._allowance.limit.lines) else 0

    def _saving(self, run: Run, left: Sequence[str] = ()) -> tuple[float, float]:
        """As shares of the two limits, if `left` stays in its place."""
        start, end = run[0].start, moves.last_line(self._document.text, run[-1])
        size = self._allowance.limit.size
        saved = self._sizes[end] - self._sizes[start] - self._allowance.size_of("".join(left))
        lines = self._counts[end] - self._counts[start] - len(left)
        return lines * self._line_share, 0 if size is None else saved / max(1, size)

    def _excess(self, run: Run) -> float:
        """By how much the file would still be over its aim without these."""
        return max(share - saved for share, saved in zip(self._shares, self._saving(run), strict=True)) - _AIM

    def _holds(self, numbers: list[int], run: Run) -> int:
        return bisect_left(numbers, run[-1].end + 1) - bisect_left(numbers, run[0].start + 1)

    def _is_fixed(self, run: Run) -> bool:
        return self._holds(self._fixed, run) > 0

    def _logs(self, section: Piece) -> Iterator[Run]:
        """Each run of two entries or more. A dated section is one entry, and is never opened."""

        def is_dated(piece: Piece) -> bool:
            return piece.start + 1 in self._dated_titles or bool(_DAY.search(piece.title))

        def is_entry(piece: Piece) -> bool:
            is_whole = not (self._holds(self._undated, [piece]) or self._is_fixed([piece]))
            return is_whole and (not piece.level or is_dated(piece))

        for (are_entries, _), group in groupby(section.children, lambda p: (is_entry(p), bool(p.level))):
            run = list(group)
            if not are_entries:
                yield from (inner for piece in run if not is_dated(piece) for inner in self._logs(piece))
            elif len(dated := [at for at, piece in enumerate(run) if self._holds(self._dated, [piece])]) > 1:
                yield run[dated[0] : dated[-1] + 1]

    def _oldest(self, run: Run) -> Run:
        """As many entries as are needed, but never the latest."""
        first, last = (_time_of(self._lines[piece.start]) for piece in (run[0], run[-1]))
        is_latest_first = first and last and first > last
        parts = (run[-n:] if is_latest_first else run[:n] for n in range(1, len(run)))
        return next(part for part in parts if self._excess(part) <= 0 or len(part) == len(run) - 1)

    def _runs_of_entries(self) -> Iterator[Run]:
        entries = {entry.line - 1 for entry in self._document.index if entry.line == entry.end_line}

        def is_entry(piece: Piece) -> bool:
            is_alone = moves.last_line(self._document.text, piece) == piece.start + 1
            return piece.start in entries and is_alone and not self._is_fixed([piece])

        for section in self._root.walk():
            yield from (list(run) for are_entries, run in groupby(section.children, is_entry) if are_entries)

    def _least_missed(self) -> Run | None:
        """Of the shortest runs that are enough, or else of the longest that there are."""

        def cost(run: Run) -> tuple[float, bool, int, bool, int]:
            excess = round(self._excess(run), 2)
            rules, splits_a_section = self._holds(self._rules, run), not run[0].level
            return max(0, excess), excess < -_MOST_AT_ONCE, rules, splits_a_section, -run[0].start

        if max(self._shares) < NEAR:
            return None
        runs: list[Run] = []
        for section in self._root.walk():
            # A run is of blocks or of sections, since the pointer's place differs.
            for (is_fixed, _), group in groupby(
                section.children, lambda p: (self._is_fixed([p]), bool(p.level))
            ):
                if not is_fixed:
                    runs += self._windows(list(group))
        return min(filter(_says_something, runs), key=cost, default=None)

    def _windows(self, pieces: list[Piece]) -> Iterator[Run]:
        """The shortest run that is enough, for each piece that it may end on."""
        first = 0
        for last in range(len(pieces)):
            while first < last and self._excess([pieces[first + 1], pieces[last]]) <= 0:
                first += 1
            if last == len(pieces) - 1 or self._excess([pieces[first], pieces[last]]) <= 0:
                yield pieces[first : last + 1]

    def _take(self, run: Run, *, is_log: bool = False, shortens: bool = False) -> bool:
        if max(self._shares) < NEAR or len(self._chosen) == _MOST_MOVES or self._is_fixed(run):
            return False
        choice = self._choice(run, is_log, shortens)
        block = self._lines[run[0].start : run[0].start + choice.move.lines]
        saving = self._saving(run, moves.left_behind(choice.move, block, self._document.text.ending))
        fullest = self._shares.index(max(self._shares))
        if saving[fullest] < _LEAST_SHARE or not _loses_nothing(self._document, choice):
            return False
        self._shares = (self._shares[0] - saving[0], self._shares[1] - saving[1])
        self._fixed = sorted([*self._fixed, *range(run[0].start + 1, run[-1].end + 1)])
        self._chosen.append(choice)
        return True

    def _choice(self, run: Run, is_log: bool, shortens: bool) -> Choice:
        first, parent = run[0], run[0].parent
        start, end = first.start, moves.last_line(self._document.text, run[-1])
        above = _plain(parent.title) if parent and parent.parent else ""
        titles = [_plain(piece.title, 40) for piece in run if piece.level]
        if is_log:
            title, claim = f"{above or 'Log'}, older entries", f"the log {above}"
            span = " to ".join(dict.fromkeys([*titles[:1], *titles[-1:]]))
            hint = span or "read them if you need the history"
        elif shortens:
            title, claim, hint = f"{above or 'These entries'} in full", "long entries", "shortened above"
        elif len(titles) > 1:
            title, claim = f"{titles[0]} and more", "the rest"
            hint = f"read it for {_plain(', '.join(titles), 200)}"
        else:
            title = titles[0] if titles else f"More on {above}" if above else "More notes"
            claim, hint = "the rest", "read it when you need it"
        path, rules = self._free_path(title), self._holds(self._rules, run)
        keeps_heading = len(run) == 1 and not is_log and self._lines[start].startswith("#")
        heading = bare(self._lines[start]) if keeps_heading else f"{'#' * first.level} {title}"
        move = Move(
            path=str(path),
            title=title,
            lines=end - start,
            ends_with=moves.mark_of(self._lines[end - 1]),
            pointer=f"- [{title}]({path.relative_to(self._document.path.parent).as_posix()}): {hint}",
            heading=heading if first.level else None,
            shortens=shortens,
            only_history=is_log and not rules and not self._holds(self._not_logs, run),
        )
        notes = ["the oldest of a log"] if is_log else []
        if rules:
            notes.append(f"with {counted(rules, 'rule')} among them")
        what = f"{counted(end - start, 'line')} from here" + (f", {', '.join(notes)}," if notes else "")
        return Choice(start + 1, move, claim.strip(), what)

    def _free_path(self, title: str) -> Path:
        source = self._document.path
        folder = source.parent / (self._allowance.kind.topics or "")
        # A date in its name would be taken for the day on which its lines were said.
        words = "-".join(re.findall(r"[a-z]+", title.lower())[:5]) or "part"
        names = (f"{source.stem}.{words}{f'-{n}' if n > 1 else ''}{MOVED}" for n in count(1))
        paths = ((folder if folder.is_dir() else source.parent) / name for name in names)
        taken = {choice.move.path for choice in self._chosen}
        return next(path for path in paths if str(path) not in taken and not os.path.lexists(path))


def _says_something(run: Run) -> bool:
    return any(not each.level for piece in run for each in piece.walk())


def _plain(title: str, width: int = 60) -> str:
    """Fit for the text of a link."""
    title = one_line(re.sub(r"\]\([^()]*\)|[\[\]*`<>]", "", title), 1000)
    return title if len(title) <= width else title[:width].rpartition(" ")[0] or title[:width]


def _time_of(line: str) -> tuple[int, ...]:
    """What orders the entries of one log: a date, or a session's number. Empty if it has neither."""
    if day := _DAY.search(line):
        return tuple(map(int, day[0].split("-")))
    if _YEAR.search(line):
        with suppress(ValueError, OverflowError):
            return tuple(parse(line[:80], default=_NEW_YEAR, fuzzy=True, ignoretz=True).timetuple()[:3])
    return tuple(map(int, re.findall(r"\d{1,6}", line[:80])[:1]))


def _loses_nothing(document: Document, choice: Choice) -> bool:
    """Whether every memory would still read as it does, in one of the two files."""
    with suppress(BadInput):
        rest, topic = moves.moved(document, choice.line, choice.move)
        after = Document(document.path, rest.encoded()), Document(Path(choice.move.path), topic.encoded())
        kept = Counter(line.text for each in after for line in each.lines)
        return Counter(line.text for line in document.lines) <= kept
    return False
