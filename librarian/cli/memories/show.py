"""`list` and `show`."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.lines import (
    next_command,
    say_changes,
    say_diffs,
    say_edit,
    say_heading,
    say_members,
    say_memories,
    say_memories_whole,
)
from librarian.cli.options import (
    AsOf,
    Json,
    Limit,
    ScopeFilter,
    TextFilter,
    open_library,
    optional_scope,
)
from librarian.cli.output import DIFF_COLOURS, print_json, room, say
from librarian.domain.fields import check_type
from librarian.domain.ids import parse_id
from librarian.domain.memory import Memory, MemoryFilter, State
from librarian.domain.proposal import ProposalState
from librarian.phrases import describe_dream, describe_revision, describe_state, describe_use, minute, place
from librarian.services.review.cards import use_of
from librarian.text.strings import one_line

if TYPE_CHECKING:
    from librarian.library import Library

_MOST_LISTED = 50  # of a memory's origins or chain, or of a change's memories


def list_(
    every: Annotated[bool, typer.Option("--all", help="Superseded and archived ones too.")] = False,
    state: Annotated[State | None, typer.Option(case_sensitive=False, help="Only this state.")] = None,
    scope: ScopeFilter = None,
    type: Annotated[str | None, typer.Option(help="Only this type.")] = None,
    tag: Annotated[str | None, typer.Option(help="Only with this tag.")] = None,
    text: TextFilter = None,
    source: Annotated[str | None, typer.Option(help="Only from a source whose name holds this.")] = None,
    pinned: Annotated[bool, typer.Option("--pinned", help="Only pinned ones.")] = False,
    about: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those that name this file or symbol.")
    ] = None,
    project: Annotated[
        bool, typer.Option("--project", help="Only the scope of this folder's project.")
    ] = False,
    long: Annotated[bool, typer.Option("--long", help="Whole texts, by file and heading.")] = False,
    limit: Limit = None,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """List the active memories."""
    if project and scope is not None:
        raise typer.BadParameter("pass --project or --scope, but not both")
    library = open_library()
    where = MemoryFilter(
        state=state or (None if every else State.ACTIVE),
        scope=library.note_project(".") if project else optional_scope(scope),
        type=None if type is None else check_type(type),
        tag=tag,
        text=text,
        source=source,
        pinned=pinned or None,
        about=about,
    )
    memories = library.memories.find(where, limit=limit, as_of=as_of)
    if as_json:
        print_json(memories)
    elif memories and long:
        say_memories_whole(memories)
    elif memories:
        say_memories(memories)
    elif where == MemoryFilter():
        say("No active memories. Try `librarian check`, `librarian init` or `librarian add TEXT`.")
    else:
        say("No memory matches.")


def show(
    id: Annotated[str, typer.Argument(help="A memory (m17), proposal (p12), change (c41) or dream (d3).")],
    as_json: Json = False,
) -> None:
    """Show a memory with its revisions and chain, or a proposal, change or dream."""
    kind, number = parse_id(f"m{id}" if id.isdecimal() else id, "mpcd")
    showing = {"m": _show_memory, "p": _show_proposal, "c": _show_change, "d": _show_dream}
    showing[kind](open_library(), f"{kind}{number}", as_json)


def _say_memory(memory: Memory) -> None:
    facts = [describe_state(memory), memory.type, memory.scope, *(["pinned"] if memory.pinned else [])]
    say((memory.id, "cyan"), ("  " + one_line(" · ".join(facts), 400), "dim"))
    for line in memory.text.splitlines():
        say("  " + line)


def _show_memory(library: "Library", id: str, as_json: bool) -> None:
    memory, chain = library.memories.get(id), library.memories.chain(id)
    origins, revisions = library.memories.origins(id), library.history.revisions_of(id)
    if as_json:
        print_json(memory, origins=origins, revisions=revisions, chain=chain)
        return
    _say_memory(memory)
    say()
    rows = [
        ("Said", memory.created_at and minute(memory.created_at)),
        ("Held until", memory.deprecated_at and minute(memory.deprecated_at)),
        ("Expires", memory.expires_at and minute(memory.expires_at)),
        ("Use", use_of(replace(memory, expires_at=None)))
        if memory.tracking
        else ("Strength", f"{memory.strength:.2f}, {describe_use(memory)}"),
        ("Key", memory.key),
        ("Tags", ", ".join(memory.tags)),
        ("Under", memory.heading),
        ("Its own id", memory.external_id),
        *(("From", place(origin.source, origin.line)) for origin in origins[:_MOST_LISTED]),
    ]
    for name, value in rows:
        if value:
            say((f"  {name:12}", "dim"), one_line(value, 4000))
    say(("\nRevisions", "bold"))
    for revision in revisions:
        change = revision.change
        say(
            (f"  {change.id}", "cyan"),
            (f"  {minute(change.at)}  {change.actor}  ", "dim"),
            f"{change.action}: {describe_revision(revision)}",
        )
        if revision.before and revision.before.text != revision.after.text:
            say(("      was: ", "dim"), one_line(revision.before.text, room(11)))
    if len(chain) > 1:
        say(("\nChain", "bold"))
        say_memories(chain[-_MOST_LISTED:])


def _show_proposal(library: "Library", id: str, as_json: bool) -> None:
    proposal = library.queue.get(id)
    if as_json:
        print_json(proposal)
        return
    sheet = library.review.sheet(proposal, whole=True)
    say_heading(proposal, proposal.state)
    if sheet.heading.place:
        say(sheet.heading.question)
    if sheet.edit:
        say_edit(sheet.edit, sys.maxsize // 8)
    else:
        say_members(proposal, sheet.members, whole=True)
        say(("\nWhy", "bold"))
        for reason in sheet.evidence:
            say((f"  {reason.weight:+5.1f}  ", "dim"), one_line(reason.detail, 4000))
    for note in sheet.notes:  # their advice is about the keys of a screen
        if note.text:
            say((f"\n{note.label}\n", "bold"), f"  {note.text}")
        for file in sheet.effect.files if note.with_diff else ():
            say(("\n" + one_line(file.path, 4000) + (" is deleted" if file.deleted else ""), "bold"))
            for line in file.lines:
                say((f"{line.number:5} {line.sign}{line.text}", DIFF_COLOURS.get(line.sign, "")))
    if proposal.state is ProposalState.PENDING:
        say(("\nNext: ", "dim"), next_command(proposal, sheet.effect))


def _show_change(library: "Library", id: str, as_json: bool) -> None:
    change = library.history.get(id)
    if as_json:
        pairs = [{"before": r.before, "after": r.after} for r in library.history.revisions(change)]
        print_json(change, revisions=pairs)
        return
    say_changes(library, [change], dated=True)
    for revision in library.history.revisions(change, limit=_MOST_LISTED):
        say((f"  {revision.after.id}", "cyan"), f"  {describe_revision(revision)}")
        if revision.before and revision.before.text != revision.after.text:
            say(("    was: ", "dim"), one_line(revision.before.text, room(9)))
        say("    " + one_line(revision.after.text, room(4)))
    if (hidden := len(change.memories) - _MOST_LISTED) > 0:
        say((f"  and {hidden:,} more", "dim"))
    say_diffs(library.history.file_changes(change))


def _show_dream(library: "Library", id: str, as_json: bool) -> None:
    dream = library.history.dream(id)
    changes = library.history.log(dream=id)[::-1]
    if as_json:
        print_json(dream, changes=changes)
        return
    say(describe_dream(dream))
    for warning in dream.warnings:
        say(("warning: ", "yellow"), warning)
    say_changes(library, changes)
