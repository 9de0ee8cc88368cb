"""Memories, proposals and changes as lines of text."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from librarian.cli.output import Part, complain, print_json, room, say
from librarian.domain.change import Change
from librarian.domain.files import FileDiff
from librarian.domain.memory import GLOBAL, Memory, State
from librarian.domain.pairs import Tier
from librarian.domain.phrases import day, describe_change, describe_expiry, minute, place
from librarian.domain.proposal import OPINION, Action, Proposal
from librarian.domain.reviewing import basis_of
from librarian.domain.text import one_line
from librarian.services.review.sheet import edit_sheet, plainly

if TYPE_CHECKING:
    from librarian.library import Library, Outcome

_REASONS_SHOWN = 3
_MEMBERS_SHOWN = 12


def say_memories(memories: Sequence[Memory], *, err: bool = False) -> None:
    id_width = max((len(memory.id) for memory in memories), default=0)
    scope_width = min(28, max((len(memory.scope) for memory in memories), default=0))
    type_width = max((len(memory.type) for memory in memories), default=0)
    for memory in memories:
        facts = f"  {one_line(memory.scope, 28):{scope_width}}  {memory.type:{type_width}}  "
        marks = "[pinned] " * memory.pinned + f"[{memory.state}] " * (memory.state is not State.ACTIVE)
        marks += f"[{describe_expiry(memory)}] " if memory.expires_at else ""
        text = one_line(memory.text, room(id_width + len(facts) + len(marks)))
        say((f"{memory.id:{id_width}}", "cyan"), (facts, "dim"), (marks, "yellow"), text, err=err)


def say_memories_whole(memories: Sequence[Memory]) -> None:
    """Under each file and heading, the id, the line and all of the text."""
    for (source, heading), group in groupby(memories, lambda m: (m.tracking and m.source, m.heading)):
        title = " > ".join(filter(None, (from_here(source) if source else "in no file", heading)))
        say((one_line(title, 4000), "bold"))
        for memory in group:
            facts = [f"line {memory.line}" * bool(source), day(memory.created_at), describe_expiry(memory)]
            text = memory.text.replace("\n", "\n    ")
            say((f"  {memory.id}", "cyan"), (f"  {', '.join(filter(None, facts))}  ", "dim"), text)


def say_proposal(proposal: Proposal) -> None:
    sheet = edit_sheet(proposal) if proposal.flaw else None
    notes = [*describe_basis(proposal), one_line(proposal.scope)]
    if proposal.tier is Tier.MAYBE:
        notes.append("maybe")
    if proposal.group and proposal.group_size > 1:
        notes.append(f"one of {proposal.group_size} for {one_line(proposal.group)}")
    if sheet:
        say((f"{proposal.id} " if proposal.id else "", "cyan"), ("edit ", "bold"), from_here(sheet.place))
        say_edit(proposal, room(9))
        say(("         " + one_line(" · ".join(notes), room(9)), "dim"))
        return
    say(
        (f"{proposal.id} " if proposal.id else "", "cyan"),
        (proposal.action, "bold"),
        ("  " + " · ".join(notes), "dim"),
    )
    width = max(len(memory.id) for memory in proposal.memories)
    for memory in proposal.memories[-_MEMBERS_SHOWN:]:
        lead = f" {memory.id:{width}}  {day(memory.created_at):10}  "
        say("  ", _fate(proposal, memory), (lead, "dim"), one_line(memory.text, room(len(lead) + 8)))
        if memory.tracking:
            say((" " * (len(lead) + 8) + one_line(place(memory.source, memory.line), 4000), "dim"))
    if (hidden := len(proposal.memories) - _MEMBERS_SHOWN) > 0:
        say((f"  and {hidden:,} above" if proposal.clears_a_section else f"  and {hidden:,} earlier", "dim"))
    reasons = [reason.detail for reason in proposal.evidence if reason.weight > 0]
    if proposal.kind or proposal.filed_by:  # a proof is read whole
        for reason in reasons:
            say(("  why    " + one_line(reason, 4000), "dim"))
    elif reasons:
        say(("  why    " + one_line("; ".join(reasons[:_REASONS_SHOWN]), room(9)), "dim"))
    for warning in proposal.warnings:
        say(("  " + warning, "yellow"))


def describe_basis(proposal: Proposal) -> list[str]:
    """Its kind, who filed it, or failing both its score."""
    if proposal.kind == OPINION:
        return [basis_of(proposal)]
    kind = [one_line(proposal.kind.replace("_", " "))] if proposal.kind else []
    return [*kind, basis_of(proposal)] if proposal.filed_by else kind or [f"{proposal.score:.0%}"]


def from_here(place: str) -> str:
    """From the current folder if it lies under it, so that a terminal can open it."""
    with suppress(OSError):
        place = place.removeprefix(f"{Path.cwd()}/")
    return one_line(place, 4000)


def say_edit(proposal: Proposal, width: int) -> None:
    """The line, its fix and the proof."""
    sheet = edit_sheet(proposal)
    say(("  line   ", "red"), plainly(sheet.wrong, width))
    if sheet.right:
        say((f"  {sheet.right_label.lower():7}", "green"), plainly(sheet.right, width, added=True))
    say(("  why    ", "dim"), one_line(sheet.proof, 4000))


def _fate(proposal: Proposal, memory: Memory) -> Part:
    if proposal.action is Action.RESOLVE:
        return "either", "yellow"
    if proposal.action is Action.ADD:
        return "add   ", "green"
    if proposal.action is Action.NOTICE:
        if len({member.scope for member in proposal.memories}) == 1:
            return "stays ", "yellow"
        wider = "global" if memory.scope == GLOBAL else "parent"
        return "here  " if memory.id == proposal.memories[0].id else wider, "yellow"
    return ("keep  ", "green") if memory.id == proposal.keep else ("retire", "red")


def say_proposals(proposals: Sequence[Proposal]) -> None:
    for proposal in proposals:
        say_proposal(proposal)
        say()


def say_changes(library: "Library", changes: Sequence[Change], *, dated: bool = False) -> None:
    known = library.memories.get_many(change.memories[0] for change in changes if change.memories)
    width = max((len(change.id or "") for change in changes), default=0)
    for change in changes:
        stamp = f"{minute(change.at)}  {one_line(change.actor, 20)}  " if dated else ""
        what = describe_change(change) + (f" (undone by {change.undone_by})" if change.undone_by else "")
        sample = _sample(change, known, room(width + len(stamp) + len(what) + 4))
        say((f"{change.id or '':{width}}  ", "cyan"), (stamp, "dim"), what, (sample, "dim"))


def _sample(change: Change, known: Mapping[str, Memory], width: int) -> str:
    return f"  {one_line(known[change.memories[0]].text, min(width, 100))}" if change.memories else ""


def say_diffs(diffs: Sequence[FileDiff]) -> None:
    for diff in diffs:
        say("\n", (one_line(diff.path, 4000) + " is deleted" * diff.deleted, "bold"))
        for line in diff.lines:
            say((line, {"-": "red", "+": "green", "@": "dim"}.get(line[:1], "")))


def report_outcome(library: "Library", outcome: "Outcome", as_json: bool) -> None:
    """Print the changes made and the refusals, and exit 1 if there were any of those."""
    if as_json:
        print_json(outcome.changes)
    elif outcome.changes:
        say_changes(library, outcome.changes)
        edited = (diff.path for change in outcome.changes for diff in library.history.file_changes(change))
        for path in dict.fromkeys(edited):
            say(f"Edited {one_line(path, 4000)}")
        if len(outcome.changes) <= _MEMBERS_SHOWN:
            latest_first = " ".join(str(change.id) for change in reversed(outcome.changes))
            say((f"To undo: librarian rollback {latest_first}", "dim"))
        else:
            say((f"To undo: librarian rollback {outcome.changes[-1].id}..{outcome.changes[0].id}", "dim"))
    elif not outcome.refused:
        say("There was nothing to change.")
    for error in outcome.refused:
        complain(error)
    if outcome.refused:
        raise typer.Exit(1)
