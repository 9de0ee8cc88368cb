"""The conflicts and merges that files' roles rule out."""

from pathlib import PurePath

from librarian.domain.memory import Memory, MemoryType
from librarian.domain.pairs import Label, Link
from librarian.dream.file_rules import is_history, is_open_work
from librarian.dream.finished.by_notes import says_done
from librarian.dream.finished.wording import OPEN_LEAD, OPEN_TITLE
from librarian.dream.procedures import as_it_holds
from librarian.judge.compare.clashes import clash_of
from librarian.judge.compare.comparison import compare
from librarian.judge.layout import is_of_a_day
from librarian.judge.text.statement import Statement


def by_roles(link: Link, loser: Memory, winner: Memory) -> Link | None:
    """No later event makes a log false, and twin files may each name their own agent."""
    if not (loser.tracking or winner.tracking):
        return link
    if link.verdict.label is not Label.DUPLICATE:
        if is_history(loser) or (is_history(winner) and link.verdict.label is not Label.UPDATE):
            return None
        if _name_their_own_agents(loser, winner):
            return None
    elif _finishes(loser, winner) or _finishes(winner, loser):
        return None  # a merge might keep the to-do, and lose the news that it is done
    return as_it_holds(link, loser, winner)


def only_tells(link: Link, loser: Memory, winner: Memory) -> bool:
    """A log may show that a durable line is stale, but it cannot take that line's place."""
    return link.verdict.label is Label.UPDATE and is_of_a_day(winner) and not is_of_a_day(loser)


def _finishes(report: Memory, work: Memory) -> bool:
    is_open = work.type is MemoryType.TASK or OPEN_LEAD.match(work.text) or _is_under_open_work(work)
    return bool(is_open) and says_done(report) and not says_done(work)


def _is_under_open_work(memory: Memory) -> bool:
    return is_open_work(memory) and any(map(OPEN_TITLE.search, (memory.heading or "").split(" > ")))


def _name_their_own_agents(a: Memory, b: Memory) -> bool:
    if not (a.tracking and b.tracking) or a.tracking.readers == b.tracking.readers:
        return False
    pair = compare(a.text, b.text)
    clash = clash_of(pair)
    for memory, said, own in ((a, clash.was, pair.lost), (b, clash.now, pair.gained)):
        terms = Statement(said).terms if clash.is_value else {term for word in own for term in word.terms}
        if terms.isdisjoint(_names_of(memory)):
            return False
    return True


def _names_of(memory: Memory) -> frozenset[str]:
    readers = memory.tracking.readers if memory.tracking else ()
    return Statement(" ".join([*readers, PurePath(str(memory.source)).name.partition(".")[0]])).terms
