"""The conflicts and duplicates among files' lines, as a first dream over them would propose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import NamedTuple

from librarian.domain.files import Tracking
from librarian.domain.memory import DecayPolicy, Memory, Skipped
from librarian.domain.plan import Snapshot
from librarian.domain.proposal import Proposal
from librarian.dream.pairs.examiner import Examiner
from librarian.dream.planner import plan_dream
from librarian.services.check.files import CheckedFile


class _AlwaysAsk(NamedTuple):
    duplicates: str = "ask"
    decay: str = "ask"


def find_pairs(
    files: Sequence[CheckedFile], examiner: Examiner, now: datetime
) -> tuple[list[Proposal], list[Skipped]]:
    """Also gives the work that a missing model prevented."""
    roots = {file.scope: str(project.identity) for file in files if (project := file.loaded.file.project)}
    snapshot = Snapshot(memories=lines_of(files, now), roots=roots)
    plan, examination = plan_dream(snapshot, examiner, _AlwaysAsk(), DecayPolicy({}), now)
    proposals = [
        replace(filing.proposal, memories=tuple(_as_reported(m, now) for m in filing.proposal.memories))
        for filing in plan.filings
    ]
    return proposals, [Skipped(*work.split(": ", 1)) for work in examination.skipped]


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
