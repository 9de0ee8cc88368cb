"""What a dream sees, and what it decides."""

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from typing import NamedTuple

from librarian.domain.change import ChangeAction, Reason
from librarian.domain.memory import Memory
from librarian.domain.pairs import Link, Tier
from librarian.domain.proposal import Action, Operation, Proposal, Refusal


class Waiting(NamedTuple):
    """What a dream needs of a pending proposal. Reading a long queue whole would be much of a night."""

    id: str
    action: Action
    members: Sequence[str]  # the earliest said first
    keep: str | None
    labelled: bool
    priority: float
    tier: Tier
    group: str | None
    kind: str | None = None

    @classmethod
    def of(cls, p: Proposal) -> "Waiting":
        members = [memory.id for memory in p.memories]
        return cls(str(p.id), p.action, members, p.keep, bool(p.label), p.priority, p.tier, p.group, p.kind)


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    memories: Sequence[Memory]  # the active ones
    pending: Sequence[Waiting] = ()  # but for additions and edits
    suggested: Sequence[Waiting] = ()  # filed by agents, edits too; none of these is in `pending`
    refusals: AbstractSet[Refusal] = frozenset()
    # Memories whose automatic merge or decay was rolled back.
    held_from_merge: AbstractSet[str] = frozenset()
    held_from_decay: AbstractSet[str] = frozenset()
    # What earlier nights found, and a mark of each memory as it was when they examined it.
    links: Sequence[Link] = ()
    marks: Mapping[str, str] = field(default_factory=dict)
    roots: Mapping[str, str] = field(default_factory=dict)  # each project's folder, by its scope
    # From tonight's look at the files and repositories.
    under_edit: AbstractSet[str] = frozenset()  # the memories that an edit or an agent's proposal waits on
    excused: Mapping[str, AbstractSet[str]] = field(default_factory=dict)  # by kind, the lines to leave out


@dataclass(frozen=True)
class Automatic:
    """A change that applies itself. `memories` are as the snapshot had them."""

    action: ChangeAction
    reason: Reason
    memories: tuple[Memory, ...]
    operations: tuple[Operation, ...]


@dataclass(frozen=True)
class Filing:
    """A new proposal, and the pending ones that it takes in, as a longer chain takes in a pair."""

    proposal: Proposal
    replaces: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Plan:
    automatic: Sequence[Automatic]
    filings: Sequence[Filing]
    rescored: Sequence[Proposal]  # still pending, with another score or rank
    withdrawn: AbstractSet[str] = frozenset()  # pending proposals that a fresh look no longer finds
    forget: AbstractSet[str]  # memories whose marks and links no longer hold
    links: Sequence[Link]
    marks: Mapping[str, str]
