"""A proposal as every screen shows it: a row in a list, and a sheet for the one in hand."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePath

from librarian.domain.change import Change
from librarian.domain.edits import wrong_spans
from librarian.domain.memory import GLOBAL, Memory
from librarian.domain.pairs import Evidence, Tier
from librarian.domain.proposal import OPINION, Action, Proposal, ProposalState
from librarian.phrases import day, place, short_path
from librarian.services.review.cards import Card, as_shown, card, fewest_members
from librarian.services.review.edit_sheet import EditSheet, edit_sheet
from librarian.services.review.offers import Offer, Offers
from librarian.services.review.preview import Choice, Note, Preview, edit_notes, notes, settled_note
from librarian.text.strings import counted, one_line

_MOST_MEMBERS = 60
_STAYING = ("keep", "either", "this project", "left out")  # their own words are marked as added
_QUESTIONS = {
    Action.SUPERSEDE: "A later memory replaces an earlier one",
    Action.MERGE: "These say the same thing",
    Action.RESOLVE: "These cannot both hold",
    Action.ADD: "Something worth remembering",
    Action.NOTICE: "A project's line contradicts a wider one",
}
# Why to archive, by the proposal's kind or else a signal of its evidence: a word for it, and a title.
_CAUSES = {
    "harmful": ("harmful", "Marked harmful"),
    "stale_source": ("source changed", "Its source has changed"),
    "stale": ("stale", "Said to be no longer true"),
    "finished": ("finished", "This work is finished"),
    "expired": ("expired", "Past its expiry"),
    "faded": ("faded", "Faded for want of use"),
    OPINION: ("", "A later note may overtake this"),
}


@dataclass(frozen=True, kw_only=True)
class ProposalRow:
    id: str
    action: Action
    state: ProposalState
    project: str
    tag: str  # whose word it rests on, if not the librarian's; or else why to archive; or nothing
    text: str
    group_size: int
    snoozed_until: datetime | None  # only while it sleeps


@dataclass(frozen=True, kw_only=True)
class Heading:
    place: str | None  # `file:line` in full, if it is about a tracked file
    title: str  # that place in short, or else the question
    question: str
    marks: list[str]  # reasons for care: an agent's or a model's word, and "maybe"
    basis: str  # the rule, the cause or how sure the judge is; or nothing
    about: list[str]


@dataclass(frozen=True, kw_only=True)
class Member:
    card: Card
    fate: str
    goes: bool
    copies: int  # of this very text, with this fate


@dataclass(frozen=True, kw_only=True)
class ProposalSheet:
    row: ProposalRow
    heading: Heading
    score: float
    tier: Tier
    scope: str
    keep: str | None
    size: int
    paired: bool  # whether its two members stand side by side
    members: list[Member]
    edit: EditSheet | None  # drawn in place of the members
    evidence: list[Evidence]
    group: str | None
    peers: list[ProposalRow]  # the first few
    effect: Preview  # for an edit with no fix, that of removing its line
    notes: list[Note]
    offers: dict[str, Offer]  # by command; none unless it is pending
    buttons: list[str]  # the commands that apply
    decision: Change | None


def row_of(proposal: Proposal, now: datetime) -> ProposalRow:
    until = proposal.snoozed_until
    tag = "agent" if proposal.filed_by else "opinion" if proposal.kind == OPINION else _cause(proposal)[0]
    return ProposalRow(
        id=str(proposal.id),
        action=proposal.action,
        state=proposal.state,
        project=one_line(proposal.scope.removeprefix("project:"), 60),
        tag=tag,
        text=one_line(headline(proposal), 200),
        group_size=proposal.group_size,
        snoozed_until=until if until and until > now else None,
    )


def headline(proposal: Proposal) -> str:
    """What to know a proposal by in a list: its place, and the wrong words or the text that would go."""
    if flaw := proposal.flaw:
        words = flaw.claim if wrong_spans(flaw) else flaw.why
        right = next((span.replacement for span in flaw.spans), None) if flaw.fix else None
        return f"{_file_name(edit_sheet(proposal).place)} {words}" + (f" → {right}" if right else "")
    memory = _at_stake(proposal, proposal.keep)
    where = _file_name(place(memory.source, memory.line))
    return f"{where} {memory.text}" if memory.tracking else memory.text


def _file_name(where: str) -> str:
    """Every skill's file has the same name, so its folder tells it apart."""
    name = PurePath(where).name
    return short_path(where) if name.startswith("SKILL.md") else name


def _at_stake(proposal: Proposal, keep: str | None) -> Memory:
    return next((memory for memory in proposal.memories if memory.id != keep), proposal.memories[0])


def _cause(proposal: Proposal) -> tuple[str, str]:
    if proposal.action is not Action.ARCHIVE:
        return "", ""
    names = (proposal.kind, *(reason.signal for reason in proposal.evidence))
    return next((_CAUSES[name] for name in names if name in _CAUSES), ("", "May no longer be needed"))


def heading_of(proposal: Proposal, keep: str | None = None, asleep_until: datetime | None = None) -> Heading:
    marks = []
    if proposal.filed_by:
        marks.append(f"filed by {one_line(proposal.filed_by, 64)}")
    elif proposal.kind == OPINION:
        marks.append("a model's opinion")
    basis, question = _cause(proposal)
    where: str | None
    if proposal.flaw:
        edit = edit_sheet(proposal)
        where, basis, question = edit.place, edit.kind, edit.title
    else:
        memory = _at_stake(proposal, keep or proposal.keep)
        where = place(memory.source, memory.line) if memory.tracking else None
        if not question:
            question, basis = _QUESTIONS[proposal.action], "" if marks else f"{proposal.score:.0%} sure"
        if proposal.action is Action.NOTICE and len({member.scope for member in proposal.memories}) == 1:
            question = "One of these may need rewording"
    if proposal.tier is Tier.MAYBE:
        marks.append("maybe")
    about = [one_line(proposal.scope, 60)]
    if asleep_until:
        about.insert(0, f"snoozed until {day(asleep_until)}")
    if len(proposal.memories) > 2:
        about.append(counted(len(proposal.memories), "memory", "memories"))
    title = one_line(short_path(where), 200) if where else question
    return Heading(place=where, title=title, question=question, marks=marks, basis=basis, about=about)


def fate_of(memory: Memory, proposal: Proposal, choice: Choice) -> str:
    """What accepting would make of a member, after the operator's adjustments."""
    keep = choice.keep or proposal.keep
    if memory.id in choice.drop:
        return "left out"
    if proposal.action in (Action.ARCHIVE, Action.ADD):
        return proposal.action.value
    if proposal.action is Action.NOTICE:
        if len({member.scope for member in proposal.memories}) == 1:
            return "stays"
        wider = "everywhere" if memory.scope == GLOBAL else "inherited"
        return "this project" if memory.id == proposal.memories[0].id else wider
    return "either" if keep is None else "keep" if memory.id == keep else "retire"


def members_of(proposal: Proposal, choice: Choice, most: int | None) -> list[Member]:
    """Each is set against the wording before it. In a chain, copies that are in no file share a card."""
    copies = defaultdict(list)
    for memory in as_shown(proposal):
        alike = memory.text if len(proposal.memories) > 2 and not memory.tracking else memory.id
        copies[alike, fate_of(memory, proposal, choice)].append(memory)
    shown = list(copies.items())[:most]
    wordings = [same[0] for _, same in shown]
    # The lines of a section are no versions of each other.
    are_versions = proposal.action is not Action.ARCHIVE and len(shown) > 1
    members = []
    for at, ((_, fate), same) in enumerate(shown):
        beside = at - 1 if at else 1  # the first is set against the second
        own = card(same[0], wordings[beside] if are_versions else None)
        if len(same) > 1:
            days = " to ".join(dict.fromkeys([day(same[-1].created_at), day(same[0].created_at)]))
            own = replace(own, said=days, use=f"{counted(sum(m.use_count for m in same), 'use')} in all")
        members.append(Member(card=own, fate=fate, goes=fate not in _STAYING, copies=len(same)))
    return members


def sheet_of(
    proposal: Proposal,
    choice: Choice,
    preview: Preview,
    *,
    group: Sequence[str],
    peers: Sequence[Proposal],
    decision: Change | None,
    now: datetime,
    whole: bool,
) -> ProposalSheet:
    row = row_of(proposal, now)
    edit = edit_sheet(proposal, can_go=not preview.obstacle) if proposal.flaw else None
    if proposal.state is ProposalState.PENDING:
        offers = Offers(proposal, choice, preview, edit, group, now).by_command()
        said = list(edit_notes(edit, preview) if edit else notes(proposal, choice, preview))
    else:
        offers, said = {}, [settled_note(proposal, decision)]
    if proposal.state is ProposalState.ACCEPTED:
        choice = _as_accepted(proposal)
    idle = {command for command, offer in offers.items() if offer.kind == "say"}
    shared = one_line(proposal.group or "", 24)
    if not peers:
        idle |= {"accept_group", "reject_group"}
    elif edit and not edit.has_fix:
        idle.add("accept_group")
        said.append(
            Note("Group", "quiet", f"{len(group):,} share “{shared}”.", "<reject_group> rejects all.")
        )
    else:
        advice = "<accept_group> accepts all, <reject_group> rejects."
        said.append(Note("Group", "quiet", f"{len(group):,} share {shared}.", advice))
    return ProposalSheet(
        row=row,
        heading=heading_of(proposal, choice.keep, row.snoozed_until),
        score=proposal.score,
        tier=proposal.tier,
        scope=proposal.scope,
        keep=choice.keep or proposal.keep,
        size=len(proposal.memories),
        paired=len(proposal.memories) == fewest_members(proposal) == 2,
        members=members_of(proposal, choice, None if whole else _MOST_MEMBERS),
        edit=edit,
        evidence=sorted(proposal.evidence, key=lambda reason: -abs(reason.weight)),
        group=proposal.group,
        peers=[row_of(peer, now) for peer in peers],
        effect=preview,
        notes=said,
        offers=offers,
        buttons=[command for command in offers if command not in idle],
        decision=decision,
    )


def _as_accepted(proposal: Proposal) -> Choice:
    """Another reviewer's adjustments are not known here, so they are read off the memories."""
    standing = [memory.id for memory in proposal.memories if memory.superseded_by not in proposal.members]
    heirs = {memory.superseded_by for memory in proposal.memories}
    keep = next((id for id in standing if id in heirs), None)
    return Choice(keep, tuple(id for id in standing if id != keep and (keep or proposal.keep)))
