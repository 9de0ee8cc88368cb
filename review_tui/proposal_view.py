"""A proposal's detail. To show more, add a function to `SECTIONS` or to `OUTCOME`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from librarian.domain.phrases import day, describe_state
from librarian.domain.reviewing import basis_of, fewest_members, unread_successor, why_edit, why_outdated
from librarian.domain.text import counted, one_line
from librarian.library import Action, Library, NeedsEdit, Proposal, ProposalState, Refused, Tier
from librarian.services.review.sheet import edit_sheet
from review_tui import edit_view
from review_tui.agenda import Choice
from review_tui.cards import Space
from review_tui.file_view import file_diffs
from review_tui.members import Members
from review_tui.pane import Detail
from review_tui.prose import clipped, facts, guide, labelled
from review_tui.theme import ACCENT, BAD, CAUTION, GOOD, QUIET

_MOST_SENTENCES = 12
_SHORT_REASON = 300
_FEW = 3  # sentences or group members, where there is no room for all


@dataclass(frozen=True)
class View:
    library: Library
    proposal: Proposal
    choice: Choice
    space: Space

    @property
    def keep(self) -> str | None:
        return self.choice.keep or self.proposal.keep


Section = Callable[[View], Iterator[RenderableType]]


def _memories(view: View) -> Iterator[RenderableType]:
    if view.proposal.flaw:
        yield from edit_view.line_and_proof(edit_sheet(view.proposal), view.space)
        return
    members = Members(view.proposal, view.choice, view.space)
    is_a_list = len(view.proposal.memories) > fewest_members(view.proposal)
    yield members.stacked() if is_a_list else members.side_by_side()


def _evidence(view: View) -> Iterator[RenderableType]:
    reasons = sorted(view.proposal.evidence, key=lambda reason: -abs(reason.weight))
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, min_width=3)
    grid.add_column(overflow="fold")
    for reason in reasons:
        sign = Text(
            ("▲" if reason.weight > 0 else "▼") * min(3, 1 + int(abs(reason.weight)))
            if reason.weight
            else "·",
            GOOD if reason.weight > 0 else BAD if reason.weight else QUIET,
        )
        grid.add_row(sign, Text(one_line(reason.detail, 2000 if view.space.full else _SHORT_REASON)))
    if reasons and not view.proposal.flaw:
        yield labelled("Why", grid)


def _group_members(view: View) -> Iterator[RenderableType]:
    if view.proposal.group_size < 2:
        return
    others = view.library.queue.group_of(str(view.proposal.id))[1:]
    shown = view.library.queue.get_many(others[: 200 if view.space.full else _FEW * (1 + view.space.airy)])
    rows = [
        clipped(Text.assemble((f"{other.id} ", QUIET), one_line(_known_by(other), view.space.width)))
        for other in shown
    ]
    if more := len(others) - len(shown):
        rows.append(guide(f"and {more:,} more" + "; <zoom> lists them" * (not view.space.full), QUIET))
    if rows:
        yield labelled("Same change", Group(*rows))


def _known_by(peer: Proposal) -> str:
    """Edits of one group share their wrong words, so each goes by its place and its line."""
    return f"{edit_sheet(peer).short_place} {peer.flaw.text.strip()}" if peer.flaw else peer.memories[0].text


def _effect(view: View) -> Iterator[RenderableType]:
    proposal = view.proposal
    if proposal.state is ProposalState.OUTDATED:
        yield labelled(Text("Outdated", f"bold {CAUTION}"), outdated_note(proposal))
    elif proposal.flaw and proposal.state is ProposalState.PENDING:
        yield from edit_view.outcome(view.library, proposal, view.space)
    elif proposal.flaw:
        accepted = proposal.state is ProposalState.ACCEPTED
        note = (
            "Tab <history> shows the edit." if accepted else "The line stays, and is not asked about again."
        )
        yield labelled(proposal.state.capitalize(), guide(note))
    elif proposal.state is not ProposalState.PENDING:
        now = "; ".join(f"{m.id} is {describe_state(m)}" for m in proposal.memories[:_FEW])
        yield labelled(proposal.state.capitalize(), Text(now + ("; …" if proposal.memories[_FEW:] else ".")))
    elif proposal.action is Action.RESOLVE and view.keep is None:
        yield labelled(
            "Your call", guide("Nothing shows which is later. Press <accept> to keep one, or both.")
        )
    elif proposal.action is Action.NOTICE:
        advice = "Both stay. <accept> only acknowledges it; <edit> edits one of the lines."
        yield labelled("Notice", guide(advice))
    else:
        yield from _if_accepted(view)


def _if_accepted(view: View) -> Iterator[RenderableType]:
    keep, drop = view.choice.keep, view.choice.drop
    try:
        sentences = _sentences(view)
        diffs = view.library.queue.file_changes(view.proposal, keep=keep, drop=drop)
    except NeedsEdit as need:
        why = Text(why_edit(view.proposal, need), CAUTION)
        yield labelled("Needs edit", Group(why, guide(f"<accept> opens the editor on {need.memory}.")))
        return
    except Refused as refusal:
        yield labelled("If accepted", Text(one_line(refusal.message, 600), CAUTION))
        return
    yield labelled("If accepted", Text(" ".join(sentences)))
    yield from file_diffs(diffs, view.space)
    members = {memory.id: memory for memory in view.proposal.memories if memory.id not in drop}
    if (survivor := members.pop(str(view.keep), None)) and (
        warning := unread_successor(list(members.values()), survivor)
    ):
        yield labelled(Text("Careful", f"bold {CAUTION}"), Text(warning, CAUTION))


def _sentences(view: View) -> list[str]:
    sentences = view.library.queue.preview(view.proposal, keep=view.choice.keep, drop=view.choice.drop)
    retiring = len(sentences) - bool(view.keep) - len(view.choice.drop)  # these come first
    most = _MOST_SENTENCES if view.space.airy else _FEW
    if retiring > most and not view.space.full:
        sentences[1:retiring] = [f"{retiring - 1:,} more are retired too."]
    return sentences


def outdated_note(proposal: Proposal) -> Text:
    has_successor = proposal.replaced_by and not proposal.flaw
    return guide(why_outdated(proposal) + (" <relist> lists what waits." if has_successor else ""))


def _group_keys(view: View) -> Iterator[RenderableType]:
    proposal = view.proposal
    if proposal.state is ProposalState.PENDING and proposal.group and proposal.group_size > 1:
        keys = guide(
            f"Press <accept_group> to accept or <reject_group> to reject all {proposal.group_size:,}: "
        )
        yield labelled("Group", clipped(keys.append(one_line(proposal.group), "bold")))


def _chain_keys(view: View) -> Iterator[RenderableType]:
    if view.proposal.state is ProposalState.PENDING and view.keep and len(view.proposal.memories) > 2:
        yield labelled("Adjust", guide("<other> picks another survivor; <leave_out> leaves a member out."))
    elif (
        view.proposal.state is ProposalState.PENDING
        and view.proposal.clears_a_section
        and view.proposal.memories[1:]
    ):
        yield labelled("Adjust", guide("<leave_out> keeps a line that is still wanted."))


SECTIONS: tuple[Section, ...] = (_memories, _evidence, _group_members)
OUTCOME: tuple[Section, ...] = (_effect, _chain_keys, _group_keys)


def proposal_detail(view: View) -> Detail:
    proposal = view.proposal
    asleep = proposal.snoozed_until and proposal.snoozed_until > view.library.now()
    sheet = edit_sheet(proposal) if proposal.flaw else None
    name = one_line(sheet.short_place, 200) if sheet else proposal.action
    about = facts(
        sheet.kind if sheet and not proposal.filed_by else basis_of(proposal),
        "maybe" * (proposal.tier is Tier.MAYBE),
        counted(len(proposal.memories), "memory", "memories") * (len(proposal.memories) > 2),
        proposal.scope,
        f"snoozed until {day(proposal.snoozed_until)}" if asleep else None,
    )
    return Detail(
        Text.assemble((f"{proposal.id} {name}", f"bold {ACCENT}"), "  ", about),
        [part for section in SECTIONS for part in section(view)],
        [part for section in OUTCOME for part in section(view)],
    )
