"""What a first dream over some files would propose: conflicts, duplicates and finished work."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from librarian.domain.files import Tracking
from librarian.domain.memory import DecayPolicy, Memory, Skipped
from librarian.domain.plan import Snapshot
from librarian.domain.ports import Progress
from librarian.domain.proposal import FINISHED, Proposal
from librarian.dream.finished.by_repository import proofs_in
from librarian.dream.finished.open_work import open_work, ticked_among
from librarian.dream.finished.plan import finished_work
from librarian.dream.pairs.examiner import Examiner
from librarian.dream.planner import plan_dream
from librarian.nlp.memory_cache import MemoryCache
from librarian.repository.state import default_commit
from librarian.services.check.files import CheckedFile

if TYPE_CHECKING:
    from librarian.settings import Settings


class _AlwaysAsk(NamedTuple):
    duplicates: str = "ask"
    decay: str = "ask"


def find_pairs(
    files: Sequence[CheckedFile], settings: "Settings | None", now: datetime, progress: Progress
) -> tuple[list[Proposal], list[Skipped]]:
    """Also gives the work that a missing model prevented."""
    examiner = Examiner(settings, MemoryCache(), progress=progress, embeds_all=False)
    roots = {file.scope: str(project.identity) for file in files if (project := file.loaded.file.project)}
    snapshot = Snapshot(memories=lines_of(files, now), roots=roots)
    plan, examination = plan_dream(snapshot, examiner, _AlwaysAsk(), DecayPolicy({}), now)
    proposals = [
        replace(filing.proposal, memories=tuple(_as_reported(m, now) for m in filing.proposal.memories))
        for filing in plan.filings
    ]
    return proposals, [Skipped(*work.split(": ", 1)) for work in examination.skipped]


def find_finished(files: Sequence[CheckedFile], now: datetime) -> tuple[list[Proposal], int]:
    """Also counts the findings that were silenced."""
    pages = {file.name: file.page for file in files}
    scopes: dict[str, list[Memory]] = defaultdict(list)
    lines: dict[str, list[Memory]] = defaultdict(list)
    for memory in lines_of(files, now):
        scopes[memory.scope].append(memory)
        lines[str(memory.source)].append(memory)
    ticked = {id for name, page in pages.items() for id in ticked_among(lines[name], page.lines)}

    found, silenced = [], 0
    for memories in scopes.values():
        works, proofs = open_work(memories, ticked), dict[str, str]()
        for root in {pages[str(work.lines[0].source)].root for work in works}:
            if root and (tip := default_commit(root)):
                own = [work for work in works if pages[str(work.lines[0].source)].root == root]
                proofs |= proofs_in(root, tip, own)
        heard = every = finished_work(memories, works, proofs, now, ticked=ticked)
        named = (memory for proposal in every for memory in proposal.memories)
        if excused := {m.id for m in named if pages[str(m.source)].silences(FINISHED, m.line or 0)}:
            heard = finished_work(memories, works, proofs, now, ticked=ticked, excused=excused)
        found += heard
        silenced += max(0, len(every) - len(heard))
    return found, silenced


def lines_of(files: Sequence[CheckedFile], now: datetime) -> list[Memory]:
    """As they would be if the files were first tracked `now`."""
    ids = (f"m{number}" for number in count(1))
    return [memory for file in files for memory in _memories(file, ids, now)]


def _as_reported(line: Memory, now: datetime) -> Memory:
    """A check records nothing, and can only guess that an uncommitted line was said just now."""
    return replace(line, recorded_at=None, created_at=None if line.created_at == now else line.created_at)


def _memories(file: CheckedFile, ids: Iterator[str], now: datetime) -> Iterator[Memory]:
    document = file.loaded.document
    readers = tuple(sorted(file.loaded.file.readers))
    for line in document.lines:
        said = file.loaded.said_at(line) or (now if file.loaded.commit_times else None)
        tracking = Tracking(
            readers=readers,
            loading=file.loaded.file.loading,
            applies_to=document.applies_to,
            stands_alone=document.stands_alone(line),
            role=line.role,
            entry=line.entry,
            is_undated=said is None,
        )
        yield Memory(
            id=next(ids),
            text=line.text,
            scope=file.scope,
            type=document.record(line).type,
            heading=line.heading,
            created_at=said,
            recorded_at=now,
            source=file.name,
            line=line.line,
            tracking=tracking,
        )
