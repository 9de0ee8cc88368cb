"""A change that waits for the operator."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import combinations

from librarian.domain.flaws import Flaw
from librarian.domain.memory import GLOBAL, Memory
from librarian.domain.pairs import Evidence, Label, Tier

KEEP_BOTH = "both"
SNOOZE_DAYS = 7
FINISHED = "finished"  # the kind of a proposal to archive work that was done
OPINION = "opinion"  # the kind of a proposal that rests on the reasoner's label alone
DRAFT = "new"  # the id of a proposed memory, which is in no store until it is accepted


class Action(StrEnum):
    MERGE = "merge"
    SUPERSEDE = "supersede"
    RESOLVE = "resolve"
    ARCHIVE = "archive"
    ADD = "add"
    NOTICE = "notice"  # a line against a global one or a later log; accepting it changes neither
    EDIT = "edit"  # a rule finds fault with one line


class ProposalState(StrEnum):
    PENDING = "pending"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    OUTDATED = "outdated"


@dataclass(frozen=True, slots=True)
class Operation:
    """Merge a memory into another, supersede it with another, archive it, or add it."""

    action: Action
    memory: str
    into: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    id: str | None = None  # None until it is filed
    action: Action
    label: Label | None
    score: float
    memories: tuple[Memory, ...]  # the earliest said first; none for an edit of a line that is no memory
    keep: str | None
    evidence: tuple[Evidence, ...]
    operations: tuple[Operation, ...]  # none for `resolve`, until the operator picks
    tier: Tier = Tier.LIKELY
    group: str | None = None  # the substitution behind it, such as "bun → pnpm"
    group_size: int = 1  # the pending proposals of its scope and tier that share it
    priority: float = 0.0
    state: ProposalState = ProposalState.PENDING
    dream: str | None = None
    filed_at: datetime | None = None
    snoozed_until: datetime | None = None
    replaced_by: str | None = None
    warnings: tuple[str, ...] = ()  # what accepting it would cost; only `pending` works these out
    fingerprint: str | None = None  # of what an `add` found: no two proposals share one
    filed_by: str | None = None  # who gave it to `propose`; None for the librarian's own

    # An `edit` has these two, and so has the `archive` of a stale, finished or expired note. An opinion
    # has a `kind` whatever its action.
    kind: str | None = None
    where: str | None = None  # `file:line`, or `m17:1` in a memory that is in no file

    # Only an `edit` has these.
    fix: str | None = None  # the line as it would become
    flaw: Flaw | None = None
    file_scope: str | None = None  # for a line that is no memory

    @property
    def scope(self) -> str:
        return self.memories[0].scope if self.memories else self.file_scope or GLOBAL

    @property
    def clears_a_section(self) -> bool:
        """Whether accepting it also removes the headings and labels that its lines leave empty."""
        return self.action is Action.ARCHIVE and self.kind is not None

    @property
    def members(self) -> frozenset[str]:
        return frozenset([memory.id for memory in self.memories])


def archiving(memory: Memory, *reasons: Evidence) -> Proposal:
    return Proposal(
        action=Action.ARCHIVE,
        label=None,
        score=1.0,
        memories=(memory,),
        keep=None,
        evidence=reasons,
        operations=(Operation(Action.ARCHIVE, memory.id),),
    )


def archiving_together(memories: Sequence[Memory], kind: str, reasons: Iterable[Evidence]) -> Proposal:
    """One decision on several notes, which are listed as they stand in their files."""
    members = tuple(sorted(memories, key=lambda m: (m.source or "", m.line or 0, m.text)))
    return Proposal(
        action=Action.ARCHIVE,
        label=None,
        score=1.0,
        memories=members,
        keep=None,
        evidence=tuple(reasons),
        operations=tuple(Operation(Action.ARCHIVE, memory.id) for memory in members),
        kind=kind,
        where=where_of(members[0]),
    )


def where_of(memory: Memory, line: int = 1) -> str:
    """`line` counts within a memory that is in no file."""
    return f"{memory.source}:{memory.line}" if memory.tracking else f"{memory.id}:{line}"


def with_flaw(proposal: Proposal, flaw: Flaw, now: datetime) -> Proposal:
    """The proof is worded here and never stored, since its age changes every day."""
    own = next((memory for memory in proposal.memories if memory.id == flaw.source), None)
    return replace(
        proposal,
        kind=flaw.kind,
        where=where_of(own, flaw.line) if own else f"{flaw.source}:{flaw.line}",
        fix=flaw.fix,
        flaw=flaw,
        evidence=(Evidence(flaw.kind, flaw.proof(now), 1.0),) if flaw.why else (),
    )


def for_agents(proposal: Proposal) -> Proposal:
    """An agent may read memories, but not the other lines of a person's files."""
    return proposal if proposal.memories else replace(proposal, fix=None, flaw=None)


def adding(draft: Memory, score: float, evidence: Iterable[Evidence], fingerprint: str) -> Proposal:
    """Of the draft, only the text, scope, type and tags are kept."""
    return Proposal(
        action=Action.ADD,
        label=None,
        score=score,
        memories=(Memory(id=DRAFT, text=draft.text, scope=draft.scope, type=draft.type, tags=draft.tags),),
        keep=None,
        evidence=tuple(evidence),
        operations=(Operation(Action.ADD, DRAFT),),
        fingerprint=fingerprint,
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class QueueFilter:
    """Which pending proposals to look at. The default is the morning's queue."""

    action: Action | None = None
    scope: str | None = None
    text: str | None = None
    group: str | None = None
    tier: Tier | None = Tier.LIKELY  # None: both
    snoozed: bool | None = False  # None: snoozed or not


Refusal = tuple[str, ...]
"""A "no": a scope, then the exact digests of a pair to leave apart or of one memory to leave alone."""


def refusal(scope: str, *digests: str) -> Refusal:
    return (scope, *sorted(digests))


def refusals_among(scope: str, digests: Iterable[str]) -> list[Refusal]:
    """What rejecting a proposal with these texts says no to."""
    digests = list(digests)
    distinct = set(digests)
    if len(distinct) == 1:
        return [refusal(scope, *digests[:2])]
    return [refusal(scope, *pair) for pair in combinations(distinct, 2)]
