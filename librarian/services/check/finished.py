"""The finished work in files, as a first dream over them would propose."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from librarian.domain.memory import Memory
from librarian.domain.proposal import FINISHED, Proposal
from librarian.dream.finished.open_work import open_work, ticked_among
from librarian.dream.finished.plan import finished_work
from librarian.repository.state import default_commit
from librarian.services.check.files import CheckedFile
from librarian.services.check.pairs import lines_of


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
                from librarian.dream.finished.by_repository import proofs_in  # most files have no open work

                own = [work for work in works if pages[str(work.lines[0].source)].root == root]
                proofs |= proofs_in(root, tip, own)
        heard = every = finished_work(memories, works, proofs, now, ticked=ticked)
        named = (memory for proposal in every for memory in proposal.memories)
        if excused := {m.id for m in named if pages[str(m.source)].silences(FINISHED, m.line or 0)}:
            heard = finished_work(memories, works, proofs, now, ticked=ticked, excused=excused)
        found += heard
        silenced += max(0, len(every) - len(heard))
    return found, silenced
