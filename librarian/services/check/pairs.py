"""The conflicts and duplicates among files' lines, as a first dream over them would propose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import NamedTuple

from librarian.domain.decay import DecayPolicy
from librarian.domain.files import Tracking
from librarian.domain.memory import Memory, Skipped
from librarian.domain.plan import Snapshot
from librarian.domain.proposal import Proposal
from librarian.dream.examiner import Examiner
from librarian.dream.planner import plan_dream
from librarian.services.check.files import CheckedFile


class _AlwaysAsk(NamedTuple):
    duplicates: str = "ask"
    decay: str = "ask"


def find_pairs(
    files: Sequence[CheckedFile], examiner: Examiner, now: datetime
) -> tuple[list[Proposal], list[Skipped]]:
    """Also gives the work that a missing model prevented."""
    lines = {memory.id: memory for memory in memories_of(files)}
    # An undated line is judged as just said, as the night does. It is reported without a date.
    judged = [memory if memory.created_at else replace(memory, created_at=now) for memory in lines.values()]
    roots = {file.scope: str(project.identity) for file in files if (project := file.loaded.file.project)}
    plan, examination = plan_dream(
        Snapshot(memories=judged, roots=roots), examiner, _AlwaysAsk(), DecayPolicy({}), now
    )
    proposals = [
        replace(filing.proposal, memories=tuple(lines[memory.id] for memory in filing.proposal.memories))
        for filing in plan.filings
    ]
    return proposals, [Skipped(*work.split(": ", 1)) for work in examination.skipped]


def memories_of(files: Sequence[CheckedFile]) -> list[Memory]:
    """As a store would hold them. Their ids hold for one report."""
    ids = (f"m{number}" for number in count(1))
    return [memory for file in files for memory in _memories(file, ids)]


def _memories(file: CheckedFile, ids: Iterator[str]) -> Iterator[Memory]:
    document = file.loaded.document
    readers = tuple(sorted(file.loaded.file.readers))
    for line in document.lines:
        said = file.loaded.said_at(line)
        tracking = Tracking(
            readers=readers,
            loading=file.loaded.file.loading,
            applies_to=document.applies_to,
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
            source=file.name,
            line=line.line,
            tracking=tracking,
        )
