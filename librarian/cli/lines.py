"""Memories, proposals and changes as lines of text."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from librarian.cli.output import DIFF_COLOURS, complain, print_json, room, say
from librarian.domain.change import Change
from librarian.domain.files import FileDiff
from librarian.domain.memory import Memory, State
from librarian.domain.proposal import KEEP_BOTH, Action, Proposal
from librarian.phrases import day, describe_change, describe_expiry, minute, place
from librarian.services.review.agenda import by_project
from librarian.services.review.edit_sheet import EditSheet, edit_sheet, how_to_settle, plainly
from librarian.services.review.preview import Choice, Preview
from librarian.services.review.sheet import Member, heading_of, members_of
from librarian.text.strings import counted, one_line

if TYPE_CHECKING:
    from librarian.library import Library, Outcome

_REASONS_SHOWN = 3
_MEMBERS_SHOWN = 12
_FATES = {"keep": "green", "add": "green", "retire": "red", "archive": "red"}


def say_memories(memories: Sequence[Memory], *, err: bool = False) -> None:
    id_width = max((len(memory.id) for memory in memories), default=0)
    scope_width = min(28, max((len(memory.scope) for memory in memories), default=0))
    type_width = max((len(memory.type) for memory in memories), default=0)
    for memory in memories:
        facts = f"  {one_line(memory.scope, 28):{scope_width}}  {memory.type:{type_width}}  "
        retired = "" if memory.state is State.ACTIVE else memory.state
        notes = ("pinned" if memory.pinned else "", retired, describe_expiry(memory))
        marks = "".join(f"[{note}] " for note in notes if note)
        text = one_line(memory.text, room(id_width + len(facts) + len(marks)))
        say((f"{memory.id:{id_width}}", "cyan"), (facts, "dim"), (marks, "yellow"), text, err=err)


def say_memories_whole(memories: Sequence[Memory]) -> None:
    """Under each file and heading, the id, the line and all of the text. Those in no file come first."""
    in_order = sorted(memories, key=lambda m: (m.source or "", m.line or 0) if m.tracking else ("", 0))
    for (source, heading), group in groupby(in_order, lambda m: (m.tracking and m.source, m.heading)):
        title = " > ".join(filter(None, (from_here(source) if source else "in no file", heading)))
        say((one_line(title, 4000), "bold"))
        for memory in group:
            facts = [f"line {memory.line}" if source else "", day(memory.created_at), describe_expiry(memory)]
            text = memory.text.replace("\n", "\n    ")
            say((f"  {memory.id}", "cyan"), (f"  {', '.join(filter(None, facts))}  ", "dim"), text)


def say_heading(proposal: Proposal, *more: str) -> None:
    heading = heading_of(proposal)
    title = from_here(heading.place) if heading.place else heading.title
    name = f"{proposal.id} {proposal.action}" if proposal.id else proposal.action
    facts = " · ".join(filter(None, (*heading.marks, heading.basis, *heading.about, *more)))
    say((title, "bold"), (f"  {name}", "cyan"), (f" · {one_line(facts, 400)}", "dim"))


def say_proposal(proposal: Proposal) -> None:
    shared = proposal.group and proposal.group_size > 1
    say_heading(proposal, f"one of {proposal.group_size} for {proposal.group}" if shared else "")
    if proposal.flaw:
        say_edit(edit_sheet(proposal), room(9))
        return
    say_members(proposal, members_of(proposal, Choice(), _MEMBERS_SHOWN), whole=False)
    reasons = [reason.detail for reason in proposal.evidence if reason.weight > 0]
    if proposal.kind or proposal.filed_by:  # a proof is read whole
        for reason in reasons:
            say(("  why    " + one_line(reason, 4000), "dim"))
    elif reasons:
        say(("  why    " + one_line("; ".join(reasons[:_REASONS_SHOWN]), room(9)), "dim"))
    for warning in proposal.warnings:
        say(("  " + warning, "yellow"))


def say_members(proposal: Proposal, members: Sequence[Member], *, whole: bool) -> None:
    width = max(6, *(len(member.fate) for member in members))
    indent = " " * (width + 3)
    for member in members:
        card, memory = member.card, member.card.memory
        fate = f"  {member.fate:{width}} ", _FATES.get(member.fate, "yellow")
        text = memory.text.replace("\n", f"\n{indent}") if whole else one_line(memory.text, room(len(indent)))
        say(fate, text)
        source = from_here(place(memory.source, memory.line))
        facts = [source if memory.tracking else "", memory.id, card.said]
        if member.copies > 1:
            facts.append(f"and {counted(member.copies - 1, 'copy', 'copies')}")
        if whole:
            facts += [card.use, "pinned" if memory.pinned else "", "" if memory.tracking else source]
        say((indent + " · ".join(filter(None, facts)), "dim"))
    if hidden := len(proposal.memories) - sum(member.copies for member in members):
        say((f"{indent}and {hidden:,} more", "dim"))


def from_here(place: str) -> str:
    """From the current folder if it lies under it, so that a terminal can open it."""
    with suppress(OSError):
        place = place.removeprefix(f"{Path.cwd()}/")
    return one_line(place, 4000)


def say_edit(sheet: EditSheet, width: int) -> None:
    """The line, its fix and the proof."""
    say(("  line   ", "red"), plainly(sheet.wrong, width))
    if sheet.right:
        say((f"  {sheet.right_label.lower():7}", "green"), plainly(sheet.right, width, added=True))
    say(("  why    ", "dim"), one_line(sheet.proof, 4000))


def next_command(proposal: Proposal, preview: Preview) -> str:
    if proposal.flaw:
        return how_to_settle(proposal, can_go=not preview.obstacle)
    if preview.needs_edit:
        return f"`librarian edit {preview.needs_edit}`"
    if proposal.action is Action.RESOLVE:
        choices = "|".join([*(memory.id for memory in proposal.memories), KEEP_BOTH])
        return f"`librarian accept {proposal.id} --keep {choices}`"
    return f"`librarian accept {proposal.id}`"


def say_proposals(proposals: Sequence[Proposal]) -> None:
    """One project at a time."""
    for proposal in by_project(proposals, lambda each: each.scope):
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


def say_diffs(diffs: Sequence[FileDiff], *, err: bool = False) -> None:
    for diff in diffs:
        say("\n", (one_line(diff.path, 4000) + (" is deleted" if diff.deleted else ""), "bold"), err=err)
        for line in diff.lines:
            say((line, "dim" if line.startswith("@") else DIFF_COLOURS.get(line[:1], "")), err=err)


def report_outcome(library: "Library", outcome: "Outcome", as_json: bool) -> None:
    """Print the changes made and the refusals, and exit 1 if there were any of those."""
    if outcome.changes or as_json:
        report_changes(library, outcome.changes, as_json)
    elif not outcome.refused:
        say("There was nothing to change.")
    for error in outcome.refused:
        complain(error)
    if outcome.refused:
        raise typer.Exit(1)


def report_changes(library: "Library", changes: Sequence[Change], as_json: bool) -> None:
    if as_json:
        print_json(changes)
        return
    say_changes(library, changes)
    edited = (diff.path for change in changes for diff in library.history.file_changes(change))
    for path in dict.fromkeys(edited):
        say(f"Edited {one_line(path, 4000)}")
    ids = [str(change.id) for change in reversed(changes)]
    targets = " ".join(ids) if len(ids) <= _MEMBERS_SHOWN else f"{ids[0]}..{ids[-1]}"
    say((f"To undo: librarian rollback {targets}", "dim"))
