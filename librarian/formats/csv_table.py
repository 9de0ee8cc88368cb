"""CSV and TSV, as spreadsheets save them."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple, TextIO

from librarian.domain.errors import BadInput
from librarian.formats.charset import MAX_RECORD_CHARS, TOO_LONG, split_lines
from librarian.formats.rows import EXPORT_KEY, KNOWN_KEYS, TEXT_KEYS, Problem, Row, field_key
from librarian.text.strings import visible

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # lines; room for a title, notes and empty rows
_HEADER_CHARS = 16 * 1024
_SURE_NAMES = frozenset({"text", "content", "memory"})  # "fact" and "note" are as often values
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
# A spreadsheet runs a cell that starts with one of these signs, and may trim white space first. The
# apostrophe, which stops that, is guarded as well, so that taking one off always gives the cell back.
_GUARDED = re.compile(r"[=+\-@＝＋－＠\s']")
# Nor may it turn a text like 007, 1/2 or 1e5 into a number or a date.
_NUMERIC = re.compile(r"(?=\D*+\d)[\d\s.,:/()%$€£e+-]++|true|false", re.IGNORECASE)


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def find_header(lines: Sequence[str]) -> Header | None:
    """The line and separator that give a text column and the most known names beside it."""
    best, best_score = None, (0, 0)
    above: dict[tuple[str, int], int] = {}  # by shape, the names known in what may be a header without a text
    separators = _SEPARATORS
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        if len(line) > _HEADER_CHARS:
            continue
        if declared := _SEP_LINE.fullmatch(line):
            separators = declared[1].strip('"') or separators
            continue
        for separator in separators:
            names = next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])
            keys = {field_key(name) for name in names}
            score = (len(keys & KNOWN_KEYS), len(names))
            # A row of data may hold a word like "note" too: a later line must know more names to win.
            may_win = best is None or best.line == number or best_score[0] == 1 < score[0]
            if keys & TEXT_KEYS and score > best_score and may_win:
                # Under a line that knows as many names, or is as full, a lone "fact" is a value.
                shape = (separator, len(names))
                if keys & _SURE_NAMES or shape not in above or score[0] > max(1, above[shape]):
                    best, best_score = Header(number, separator, names), score
            if len(names) > 1 and (score[0] > 1 or all(names)):
                above.setdefault((separator, len(names)), score[0])
    return best


def read(chunks: Iterable[str]) -> Iterator[Row | Problem]:
    lines = split_lines(chunks)
    top = list(islice(lines, _HEADER_WITHIN))
    header = find_header(top)
    if header is None:
        if any(line.strip() for line in top):
            yield Problem(1, "no header row names a text column: call it text, content or memory")
        return
    keys = [field_key(name) for name in header.names]
    if twice := [key for key in KNOWN_KEYS if keys.count(key) > 1]:
        yield Problem(header.line, f"the header has more than one column named {min(twice)}")
        return
    restore = _unguarded if field_key(EXPORT_KEY) in keys else _with_plain_newlines
    for item in _cells(chain(top[header.line :], lines), header):
        if isinstance(item, Problem):
            yield item
            continue
        line, cells = item
        if any(cell.strip() for cell in cells[len(keys) :]):
            why = f"it has {len(cells)} cells and the header has {len(keys)}"
            yield Problem(line, f"{why}; put quotes around a cell that holds {header.separator!r}")
        elif any(cell.strip().strip("\x1a") for cell in cells) and not _is_frame(cells, header):
            cells += [""] * (len(keys) - len(cells))
            yield Row(line, dict(zip(keys, map(restore, cells), strict=False)))


def _is_frame(cells: list[str], header: Header) -> bool:
    """Files joined with `cat` have a header each, and one pasted from a chat ends in a code fence."""
    return cells == ["```"] or [cell.lstrip("\ufeff") for cell in cells] == header.names


class _Feed:
    """Lines for the csv module, which can be given again after a stray quote has swallowed them."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.again: deque[str] = deque()
        self.taken: list[str] = []
        self.size = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self.again.popleft() if self.again else next(self._lines)
        self.taken.append(line)
        self.size += len(line)
        if self.size > MAX_RECORD_CHARS:
            raise BadInput(TOO_LONG)
        return line


def _cells(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str]] | Problem]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=header.separator, skipinitialspace=True, strict=True)
    line = header.line + 1
    while True:
        feed.taken, feed.size = [], 0
        second_reading = bool(feed.again)
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except (BadInput, csv.Error) as error:
            first, *swallowed = feed.taken
            too_long = isinstance(error, BadInput)
            if too_long and not swallowed:
                yield Problem(line, TOO_LONG)
            elif too_long and not _look_like_rows(swallowed, header):  # one huge cell, with no end in sight
                yield Problem(line, f"{TOO_LONG}; nothing after this line was read")
                return
            elif not swallowed and (cells := _loosely_quoted(first, header)):
                yield line, cells
            elif swallowed and second_reading:  # no third, or the time would grow with the square
                yield Problem(
                    line, f"a quote is not closed; lines {line} to {line + len(swallowed)} were skipped"
                )
            else:
                yield Problem(line, "a quote is not closed, or one inside a quoted cell is not doubled")
                feed.again.extendleft(reversed(swallowed))
                del feed.taken[1:]
        line += len(feed.taken)


def _look_like_rows(lines: list[str], header: Header) -> bool:
    gaps = max(1, len(header.names) - 1)
    return sum(line.count(header.separator) == gaps for line in lines) > 0.9 * len(lines)


def _loosely_quoted(line: str, header: Header) -> list[str] | None:
    """A row typed by hand: spaces follow a closing quote, or a text starts with a quoted word."""
    trimmed = re.sub(f'" ++(?={re.escape(header.separator)}|[\\r\\n]|$)', '"', line)
    try:
        return next(csv.reader([trimmed], delimiter=header.separator, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.rstrip("\r\n").split(header.separator)
        paired = all(cell.count('"') % 2 == 0 for cell in cells)
        return cells if paired and len(cells) == len(header.names) else None


def _with_plain_newlines(cell: str) -> str:
    return cell.replace("\r\n", "\n").replace("\r", "\n")


def _needs_guard(text: str) -> bool:
    return bool(_GUARDED.match(text) or _NUMERIC.fullmatch(text))


def _unguarded(cell: str) -> str:
    if cell.startswith("'\""):
        with suppress(ValueError):
            return str(json.loads(cell[1:]))
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell


def write(
    rows: Iterable[Mapping[str, object]], stream: TextIO, columns: Sequence[str], *, escaped: bool = False
) -> None:
    """With `escaped`, a cell that a terminal would obey is an apostrophe and then a JSON string."""
    # Quoting every cell keeps it whole where a spreadsheet also splits at semicolons.
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL, lineterminator="\n")
    stream.write(",".join(columns) + "\n")
    for row in rows:
        writer.writerow(_cell(row.get(column), escaped) for column in columns)


def _cell(value: object, escaped: bool) -> str:
    if isinstance(value, tuple):
        simple = not any(re.search(r"[,;|\n\[]", tag) for tag in value)
        value = ", ".join(value) if simple else json.dumps(value, ensure_ascii=False)
    if isinstance(value, str):
        if escaped and visible(value) != value.replace("\r\n", "\n"):
            return f"'{json.dumps(value)}"  # no other cell starts so, since a quote is never guarded
        return f"'{value}" if _needs_guard(value) else value
    return "" if value is None else json.dumps(value)
