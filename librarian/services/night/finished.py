"""The night's look for finished work. A repository is read only if it, or the open work, has changed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from librarian.agent_files.parse.text import Text
from librarian.domain.flaws import Flaw
from librarian.domain.memory import Memory, State
from librarian.domain.plan import Plan, Snapshot
from librarian.domain.proposal import FINISHED, Proposal
from librarian.dream.finished.open_work import OpenWork, open_work, ticked_among
from librarian.dream.finished.plan import finished_work, with_finished
from librarian.operations import apply_operations
from librarian.repository.state import default_commit, references
from librarian.services.night.findings import Findings, Holdings
from librarian.services.night.rules import read_files
from librarian.services.night.subjects import Subject, subjects
from librarian.store.files.looks import Look
from librarian.text.strings import digest

_EDITION = "1"  # raised when a proof changes, so that the next night looks again


def add_finished_work(
    plan: Plan,
    snapshot: Snapshot,
    held: Holdings,
    findings: Findings,
    is_purged: Callable[[str], bool],
    now: datetime,
) -> Plan:
    """What it reads of the repositories goes into `findings`, to be kept with the rules' own."""
    changed: dict[str, Memory] = {}  # as tonight's merges and decay leave them
    for change in plan.automatic:
        changed |= apply_operations(change.memories, change.operations, now)
    scopes, homes = defaultdict(list), defaultdict(list)
    for memory in (changed.get(memory.id, memory) for memory in snapshot.memories):
        if memory.state is State.ACTIVE and not memory.has_expired(now):
            scopes[memory.scope].append(memory)
    for subject in subjects(held.whereabouts, snapshot.memories):
        homes[subject.scope].append(subject)

    found: list[Proposal] = []
    unchecked = set(findings.unchecked)
    for scope, memories in scopes.items():
        ticked = {id for subject in homes[scope] for id in _ticked(subject, memories)}
        works, proofs = open_work(memories, ticked), dict[str, str]()
        for subject in homes[scope] if works else ():
            proofs |= _proofs(subject, works, held, findings, is_purged)
        excused = snapshot.excused.get(FINISHED, frozenset())
        found += finished_work(
            memories, works, proofs, now, ticked=ticked, excused=excused, refusals=snapshot.refusals
        )
        if homes[scope]:
            unchecked.update(m.id for m in memories if m.tracking and m.source in findings.unchecked)
    # A teammate's machine may have the repository that this one lacks.
    elsewhere = {*held.whereabouts.roots, *held.whereabouts.checkouts} - {s for s in homes if homes[s]}
    kept = {memory.id for scope in elsewhere for memory in scopes.get(scope, ())}
    return with_finished(plan, snapshot, found, unchecked, kept)


def _ticked(subject: Subject, memories: Sequence[Memory]) -> set[str]:
    lines = defaultdict(list)
    for memory in memories if subject.files else ():
        if memory.tracking:
            lines[memory.source].append(memory)
    contents, _ = read_files(subject)
    return {id for path, data in contents.items() for id in ticked_among(lines[path], Text.of(data).lines)}


def _proofs(
    subject: Subject,
    works: Sequence[OpenWork],
    held: Holdings,
    findings: Findings,
    is_purged: Callable[[str], bool],
) -> dict[str, str]:
    sources = {*(file.path for file in subject.files), *(memory.id for memory in subject.memories)}
    own = [w for w in works if (w.lines[0].source if w.lines[0].tracking else w.lines[0].id) in sources]
    root = subject.repository
    if not (own and root and (tip := default_commit(root))):
        return {}
    key, stamp = f"{FINISHED} {subject.key}", _stamp(root, tip, own)
    findings.subjects.add(key)
    if (look := held.looks.get(key)) is None or look.stamp != stamp:
        from librarian.dream.finished.by_repository import proofs_in  # slow, and a quiet night needs none

        # A proof quotes the repository, which may still hold what was purged here.
        kept = tuple(
            Flaw(kind=FINISHED, source=name, line=1, text="", claim="", why=why)
            for name, why in proofs_in(root, tip, own).items()
            if not is_purged(why)
        )
        look = findings.looks[key] = Look(stamp, held.last_change, kept)
    return {proof.source: proof.why for proof in look.flaws}


def _stamp(root: Path, tip: str, works: Sequence[OpenWork]) -> str:
    said = (f"{work.name} {work.above} {work.text} {[m.created_at for m in work.lines]}" for work in works)
    return digest(_EDITION, tip, references(root), *said)
