"""What the rules need from the store, what they find, and its way into the queue."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from librarian.domain.edits import SHARED_RULE, FiledFlaw
from librarian.domain.ids import number
from librarian.domain.memory import State
from librarian.domain.plan import Filing, Plan, Snapshot
from librarian.dream.proposals.edits import EditPlan, Found, plan_edits
from librarian.services.night.subjects import Whereabouts
from librarian.store.files import looks, tracked
from librarian.store.files.looks import Look
from librarian.store.history import audit
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import enqueue, flaws


@dataclass(frozen=True)
class Holdings:
    """Read in the same transaction as the night's snapshot."""

    whereabouts: Whereabouts
    line_ends: Mapping[str, int]
    looks: Mapping[str, Look]
    filed: Sequence[FiledFlaw]
    last_change: int
    made_global: AbstractSet[str]  # the claims of the shared rules that have been accepted
    untracked: AbstractSet[str]  # the files that the operator has said to leave alone

    @classmethod
    def read(cls, connection: Connection) -> "Holdings":
        return cls(
            Whereabouts.read(connection),
            tracked.line_ends(connection),
            looks.read(connection),
            flaws.not_accepted(connection),
            audit.head(connection).id,
            {each.flaw.claim for each in flaws.accepted(connection) if each.flaw.kind == SHARED_RULE},
            {path for path, file in tracked.known_files(connection).items() if not file.root},
        )


@dataclass
class Findings:
    found: list[Found] = field(default_factory=list)
    unchecked: set[str] = field(default_factory=set)  # the files and memories of which nothing can be said
    excused: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by the kind of pair
    left_alone: set[str] = field(default_factory=set)  # the files of a repository in mid-merge or mid-rebase
    subjects: set[str] = field(default_factory=set)
    looks: dict[str, Look] = field(default_factory=dict)  # of the subjects that were read again
    warnings: list[str] = field(default_factory=list)

    def plan(self, held: Holdings) -> EditPlan:
        return plan_edits(self.found, held.filed, self.unchecked)

    def added_to(self, snapshot: Snapshot, edits: EditPlan) -> Snapshot:
        under_edit = {memory for _, memory in edits.waiting if memory}
        under_edit.update(*(waiting.members for waiting in snapshot.suggested))
        return replace(snapshot, under_edit=under_edit, excused=dict(self.excused))

    def sparing_files(self, plan: Plan) -> Plan:
        """A change to a file that is left alone waits for another night."""
        lines = (memory for change in plan.automatic for memory in change.memories if memory.tracking)
        spared = {line.id for line in lines if line.source in self.left_alone}
        allowed = (c for c in plan.automatic if spared.isdisjoint(op.memory for op in c.operations))
        return replace(plan, automatic=tuple(allowed))


def file_findings(
    reader: MemoryReader, held: Holdings, findings: Findings, retiring: AbstractSet[str], dream: int
) -> list[int]:
    """Gives the numbers of the new proposals. `retiring` are the memories that this night merges away.

    A file or memory that has changed since it was checked waits a night.
    """
    connection, before = reader.connection, flaws.not_accepted(reader.connection)
    changed = _changed_since(reader, held, findings)
    current = (each for each in findings.found if each.flaw.source not in changed)
    plan = plan_edits(current, before, findings.unchecked | changed)

    flaws.save(connection, plan.changed)
    memories = {each.proposal: each.memory for each in before}
    for each in plan.changed:
        if each.memory != memories[each.proposal]:
            flaws.set_member(connection, each)
    new = [each for each in plan.new if not (each.memory and each.memory.id in retiring)]
    filed = enqueue.file_proposals(connection, [Filing(each.proposal) for each in new], dream, reader.now)
    numbers = [number(str(proposal.id), "p") for proposal in filed]
    flaws.add(connection, {n: (each.flaw, each.stamp) for n, each in zip(numbers, new, strict=True)})
    looks.save(connection, findings.looks, findings.subjects)
    return numbers


def _changed_since(reader: MemoryReader, held: Holdings, findings: Findings) -> set[str]:
    files = tracked.known_files(reader.connection)
    changed = {file.path for file in held.whereabouts.files if files.get(file.path) != file}
    seen = [each.memory for each in findings.found if each.memory and not each.memory.tracking]
    current = reader.by_number(number(memory.id, "m") for memory in seen)
    for was in seen:
        now = current[number(was.id, "m")]
        if (now.text, now.scope, now.state, now.tracking) != (was.text, was.scope, State.ACTIVE, None):
            changed.add(was.id)
    return changed
