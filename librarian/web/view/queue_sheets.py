"""The queue as the page shows it: a row for each proposal, and a sheet for the one in hand."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from librarian.domain.ids import number
from librarian.domain.reviewing import (
    STAYING,
    as_shown,
    fate_of,
    fewest_members,
    set_against,
    unread_successor,
    why_edit,
    why_outdated,
)
from librarian.domain.text import one_line
from librarian.library import (
    Action,
    Change,
    Evidence,
    Library,
    NeedsEdit,
    Proposal,
    ProposalState,
    QueueFilter,
    Refused,
    Tier,
)
from librarian.services.review.sheet import EditSheet, edit_sheet, headline
from librarian.web.view.cards import Card, FileEdit, card, file_edits

_MOST_MEMBERS = 60
_MOST_PEERS = 8
_MOST_SCOPES = 60  # a count is a query, and the menu should open at once


@dataclass(frozen=True, kw_only=True)
class ProposalRow:
    id: str
    action: Action
    state: ProposalState
    text: str
    group_size: int
    snoozed_until: datetime | None  # only while it sleeps


@dataclass(frozen=True, kw_only=True)
class Member:
    card: Card
    fate: str
    goes: bool
    copies: int  # of this very text, with this fate


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What accepting would do, or why it cannot be done."""

    sentences: list[str] = field(default_factory=list)
    files: list[FileEdit] = field(default_factory=list)
    careful: str | None = None
    obstacle: str | None = None
    needs_edit: str | None = None  # the memory


@dataclass(frozen=True, kw_only=True)
class ProposalSheet:
    row: ProposalRow
    score: float
    filed_by: str | None
    kind: str | None
    tier: Tier
    scope: str
    keep: str | None
    size: int
    fewest: int  # of its members that must stay in it
    members: list[Member]
    evidence: list[Evidence]
    group: str | None
    peers: list[ProposalRow]
    effect: Effect  # for an edit with no fix, that of removing its line
    edit: EditSheet | None
    decision: Change | None


@dataclass(frozen=True, kw_only=True)
class Facets:
    """How many proposals each narrowing of a filter would leave."""

    morning: int
    maybe: int
    snoozed: int
    actions: dict[str, int]
    scopes: dict[str, int]


def rows(library: Library, ids: Sequence[str]) -> list[ProposalRow]:
    return [_row(proposal, library.now()) for proposal in library.queue.get_many(ids)]


def _row(proposal: Proposal, now: datetime) -> ProposalRow:
    until = proposal.snoozed_until
    return ProposalRow(
        id=str(proposal.id),
        action=proposal.action,
        state=proposal.state,
        text=one_line(headline(proposal), 200),
        group_size=proposal.group_size,
        snoozed_until=until if until and until > now else None,
    )


def facets(library: Library, where: QueueFilter) -> Facets:
    count = library.queue.count
    scopes = library.memories.scopes()[:_MOST_SCOPES]
    return Facets(
        morning=count(QueueFilter()),
        maybe=count(replace(where, tier=Tier.MAYBE, snoozed=False)),
        snoozed=count(replace(where, tier=None, snoozed=True)),
        actions={action.value: count(replace(where, action=action)) for action in Action},
        scopes={scope: count(replace(where, scope=scope)) for scope in scopes},
    )


def sheet(library: Library, id: str, keep: str | None, drop: Collection[str]) -> ProposalSheet:
    proposal = library.queue.get(id)
    keep, drop = keep and f"m{number(keep, 'm')}", [f"m{number(each, 'm')}" for each in drop]
    decided = proposal.state in (ProposalState.ACCEPTED, ProposalState.REJECTED)
    peers = library.queue.group_of(id)[1 : 1 + _MOST_PEERS] if proposal.group_size > 1 else []
    if proposal.state is ProposalState.ACCEPTED:
        keep, drop = _as_accepted(proposal)
    effect = _effect(library, proposal, keep, drop)
    return ProposalSheet(
        row=_row(proposal, library.now()),
        score=proposal.score,
        filed_by=proposal.filed_by,
        kind=proposal.kind,
        tier=proposal.tier,
        scope=proposal.scope,
        keep=keep or proposal.keep,
        size=len(proposal.memories),
        fewest=fewest_members(proposal),
        members=_members(proposal, keep, drop),
        evidence=sorted(proposal.evidence, key=lambda reason: -abs(reason.weight)),
        group=proposal.group,
        peers=rows(library, peers),
        effect=effect,
        edit=edit_sheet(proposal, can_go=not effect.obstacle) if proposal.flaw else None,
        decision=next(iter(library.history.log(proposal=id, limit=1)), None) if decided else None,
    )


def _as_accepted(proposal: Proposal) -> tuple[str | None, list[str]]:
    """Another reviewer's adjustments are not known here, so they are read off the memories."""
    standing = [memory.id for memory in proposal.memories if memory.superseded_by not in proposal.members]
    heirs = {memory.superseded_by for memory in proposal.memories}
    keep = next((id for id in standing if id in heirs), None)
    return keep, [id for id in standing if id != keep and (keep or proposal.keep)]


def _members(proposal: Proposal, keep: str | None, drop: Collection[str]) -> list[Member]:
    """Each is set against the wording before it. In a chain, copies with the same fate share a card."""
    copies = defaultdict(list)
    for memory in as_shown(proposal):
        alike = memory.text if len(proposal.memories) > 2 else memory.id
        copies[alike, fate_of(memory, proposal, keep, drop)].append(memory)
    shown = list(copies.items())[:_MOST_MEMBERS]
    return [
        Member(
            card=card(same[0], set_against(same[0], shown[abs(at - 1) % len(shown)][1][0], proposal)),
            fate=fate,
            goes=fate not in STAYING,
            copies=len(same),
        )
        for at, ((_, fate), same) in enumerate(shown)
    ]


def _effect(library: Library, proposal: Proposal, keep: str | None, drop: Collection[str]) -> Effect:
    if proposal.state is ProposalState.OUTDATED:
        return Effect(obstacle=why_outdated(proposal))
    undecided = proposal.action is Action.RESOLVE and keep is None
    if proposal.state is not ProposalState.PENDING or undecided or proposal.action is Action.NOTICE:
        return Effect()
    if proposal.flaw:
        edit = edit_sheet(proposal)
        if not (edit.has_fix or edit.removable):
            return Effect()
        found = library.queue.effect(proposal, remove=not edit.has_fix)
        return Effect(sentences=list(found.steps), files=file_edits(found.files), obstacle=found.obstacle)
    try:
        sentences = library.queue.preview(proposal, keep=keep, drop=drop)
        diffs = library.queue.file_changes(proposal, keep=keep, drop=drop)
    except NeedsEdit as need:
        return Effect(obstacle=why_edit(proposal, need), needs_edit=need.memory)
    except Refused as refusal:
        return Effect(obstacle=refusal.message)
    members = {memory.id: memory for memory in proposal.memories if memory.id not in drop}
    survivor = members.pop(str(keep or proposal.keep), None)
    careful = unread_successor(list(members.values()), survivor) if survivor else None
    return Effect(sentences=sentences, files=file_edits(diffs), careful=careful)
