"""Reasons from outside to doubt a memory: it did harm, or its source has changed. Both end in the queue."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from librarian.domain.change import Change, ChangeAction
from librarian.domain.fields import check_storable
from librarian.domain.ids import number
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence
from librarian.domain.plan import Filing
from librarian.domain.proposal import Proposal, archiving
from librarian.dream.priority import ranked
from librarian.store.history.reader import HistoryReader
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import enqueue
from librarian.store.queue.reader import QueueReader
from librarian.store.writer import Writer
from librarian.text.strings import one_line

_HARM = 0.7  # so that it takes five harmful marks to bring a memory down to where it would fade
_MARKS_TO_ASK = 2
_LONGEST_NAME = 255  # a longer reference is a URL, and the file system would refuse to look for it


def mark(
    reader: MemoryReader, writer: Writer, memory: Memory, *, useful: bool
) -> tuple[Change, list[Proposal]]:
    confidence = (1 + memory.confidence) / 2 if useful else memory.confidence * _HARM
    marked = replace(memory, confidence=round(confidence, 4))
    change = writer.change(ChangeAction.USEFUL if useful else ChangeAction.HARMFUL, [marked])
    if useful:
        writer.note_use([memory])
        return change, []
    history = HistoryReader(reader)
    copies = [each for each in reader.chain(memory) if each.merged and each.superseded_by == memory.id]
    numbers = {n for m in (memory, *copies) for n in history.numbers(memory=number(m.id, "m"))}
    changes = history.changes(numbers)
    marks = sum(each.action is ChangeAction.HARMFUL and not each.undone_by for each in changes)
    if marks % _MARKS_TO_ASK:  # after a "no", it takes two more
        return change, []
    return change, _ask(reader, writer, [marked], Evidence("harmful", f"marked harmful {marks} times", 3.0))


def stale(reader: MemoryReader, writer: Writer, reference: str) -> list[Proposal]:
    names = {check_storable(reference.strip(), "the source").removeprefix("./")}
    if len(reference) < _LONGEST_NAME and Path(reference).is_file():  # an import recorded the whole path
        names.add(str(Path(reference).resolve()))
    evidence = Evidence("stale_source", f"its source has changed: {one_line(reference, 200)}", 2.0)
    return _ask(reader, writer, reader.anchored_at(names), evidence)


def _ask(reader: MemoryReader, writer: Writer, memories: Iterable[Memory], why: Evidence) -> list[Proposal]:
    queue = QueueReader(reader)
    asked = queue.waiting_to_archive()
    filings = [Filing(ranked(archiving(memory, why))) for memory in memories if memory.id not in asked]
    filed = enqueue.file_proposals(writer.connection, filings, None, writer.now)
    return queue.by_number(number(str(proposal.id), "p") for proposal in filed)
