"""An index line, which every session loads, sums its note up with a value that the note no longer gives."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from librarian.agent_files.edit import atomic
from librarian.agent_files.parse.document import Document
from librarian.checks.case import Case, Disproof
from librarian.domain.errors import BadInput
from librarian.formats.markdown.statements import parse_statements
from librarian.judge.compare.clashes import is_plain
from librarian.judge.compare.comparison import Comparison
from librarian.judge.text.statement import Statement
from librarian.judge.text.words import Word
from librarian.text.strings import one_line

_CLAUSE_END = re.compile(r"[.;!?](?: |$)|, | [—–] ")
_SHARED = 0.6  # of a summary's other words, the note's clause has this many


class _Clause(NamedTuple):
    line: int
    statement: Statement


def check(case: Case) -> Iterator[Disproof]:
    if case.page.file is None:
        return
    for entry in case.page.document.index:
        line = case.page.lines[entry.line - 1]
        start = line.find(")", line.find("](")) + 1
        summaries = [Statement(part) for part in _CLAUSE_END.split(line[start:])]
        if len(entry.targets) > 1 or not any(word.job for each in summaries for word in each.content):
            continue
        clauses = _clauses_of(case.page.file.path.parent, entry.targets[0])
        for summary in summaries:
            if not (change := _change(summary, clauses)):
                continue
            was, now, clause = change
            quote = one_line(clause.statement.text, 120)
            found = list(re.compile(rf"(?<![\w.]){re.escape(was.text)}(?!\w)").finditer(line, start))
            if len(found) == 1:
                why = f'its own note, {entry.targets[0]}:{clause.line}, says "{quote}"'
                yield Disproof(case.words(entry.line, *found[0].span()), why, now.text)


def _clauses_of(folder: Path, name: str) -> list[_Clause]:
    """A proof quotes them, so no link may lead out of the index's folder."""
    with suppress(OSError, ValueError, BadInput):
        note = (folder / name).resolve()
        if note.is_relative_to(folder) and note.is_file() and (data := atomic.read(note)):
            statements = parse_statements("".join(Document(note, data).text.lines))
            return [
                _Clause(each.line, Statement(part))
                for each in statements
                for part in _CLAUSE_END.split(each.text)
            ]
    return []


def _change(summary: Statement, clauses: Sequence[_Clause]) -> tuple[Word, Word, _Clause] | None:
    """A value that the note holds nowhere, and the only one that it gives in that place."""
    held = {
        word.key
        for _, statement in clauses
        for word in statement.content
        if word not in statement.given_up and word.key not in statement.untrue
    }
    changes = {}
    for clause in clauses:
        if len(summary.terms & clause.statement.terms) < 2:
            continue
        pair = Comparison(summary, clause.statement)
        swap = pair.numbers if pair.counts_one_thing else pair.rivals
        if swap and swap.was[0].key not in held and not pair.qualifiers and is_plain(pair, dated=False):
            others = summary.terms.difference(swap.was[0].terms)
            if len(others & clause.statement.terms) >= _SHARED * len(others):
                changes[swap.now[0].key] = swap.was[0], swap.now[0], clause
    return next(iter(changes.values())) if len(changes) == 1 else None
