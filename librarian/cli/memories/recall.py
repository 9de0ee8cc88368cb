"""`recall`, `feedback`, `profile` and `stale`."""

from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.lines import say_proposals
from librarian.cli.options import AsOf, Json, note_working_project, open_library
from librarian.cli.output import print_json, progress_bar, room, say, warn
from librarian.domain.recalled import Mode
from librarian.text.strings import counted, one_line

Scope = Annotated[str | None, typer.Option(help="Beside `global`. By default, the current folder's project.")]


def recall(
    query: Annotated[str, typer.Argument(help="A question, or some words.")],
    scope: Scope = None,
    every_scope: Annotated[bool, typer.Option("--all-scopes", help="Search every scope.")] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="At most this many.")] = 10,
    budget: Annotated[int | None, typer.Option(min=0, help="At most this many tokens of text.")] = None,
    keyword: Annotated[
        bool, typer.Option("--keyword", help="By keyword alone, which needs no model.")
    ] = False,
    semantic: Annotated[bool, typer.Option("--semantic", help="By meaning alone.")] = False,
    rerank: Annotated[
        bool, typer.Option("--rerank", help="Have a cross-encoder order the best. Slower.")
    ] = False,
    as_of: AsOf = None,
    as_json: Json = False,
) -> None:
    """Find the memories that answer a query, the best first. It counts as using them."""
    if keyword and semantic:
        raise typer.BadParameter("pass --keyword or --semantic; with neither, both are searched")
    library = open_library()
    note_working_project(library)
    scope = "*" if every_scope else scope or library.scope_of(Path.cwd())
    mode = Mode.KEYWORD if keyword else Mode.SEMANTIC if semantic else Mode.HYBRID
    with progress_bar() as progress:
        found = library.recall(
            query,
            scope=scope,
            limit=limit,
            budget=budget,
            mode=mode,
            rerank=rerank,
            as_of=as_of,
            progress=progress,
        )
    for warning in found.warnings:
        warn(warning)
    if as_json:
        print_json(found.hits)
        return
    width = max((len(hit.memory.id) for hit in found.hits), default=0)
    for hit in found.hits:
        mark = f"[disputed by {', '.join(hit.disputed_by)}] " if hit.disputed_by else ""
        text = one_line(hit.memory.text, room(width + len(mark) + 8))
        say((f"{hit.memory.id:{width}}", "cyan"), (f"  {hit.score:.2f}  ", "dim"), (mark, "yellow"), text)
        for proof in hit.disproved_by:
            say(" " * (width + 8), (f"[disputed by the repository: {one_line(proof, 400)}]", "yellow"))
    if found.tokens_cut:
        say((f"The budget left out {counted(found.tokens_cut, 'token')}.", "dim"))
    elif not found.hits and every_scope:
        say("Nothing answers that.")
    elif not found.hits:
        searched = " or ".join(dict.fromkeys([scope, "global"]))
        say(f"Nothing in {searched} answers that. Try --all-scopes.")


def feedback(
    id: Annotated[str, typer.Argument(help="A memory, such as m17.")],
    useful: Annotated[bool, typer.Option("--useful", help="It helped.")] = False,
    harmful: Annotated[bool, typer.Option("--harmful", help="It misled. Two marks file a proposal.")] = False,
    as_json: Json = False,
) -> None:
    """Move a memory's confidence."""
    if useful == harmful:
        raise typer.BadParameter("pass --useful or --harmful")
    result = open_library().memories.feedback(id, useful=useful)
    if as_json:
        print_json(result.memory, change=result.change, proposed=result.proposed)
        return
    say((result.memory.id, "cyan"), f" now has confidence {result.memory.confidence:.2f}.")
    for proposal in result.proposed:
        say(f"{proposal.id} asks whether to archive it: ", ("librarian review", "cyan"))


def profile(
    scope: Annotated[str | None, typer.Option(help="Only this scope and `global`.")] = None,
    as_json: Json = False,
) -> None:
    """List the facts that have one value, each with its latest."""
    memories = open_library().memories.profile(scope)
    if as_json:
        print_json(memories)
        return
    keys = [one_line(str(memory.key), 40) for memory in memories]
    width = max(map(len, keys), default=0)
    for key, memory in zip(keys, memories, strict=True):
        place = f"  {memory.id} · {one_line(memory.scope)}"
        say((f"{key:{width}}  ", "bold"), one_line(memory.text, room(width + len(place) + 2)), (place, "dim"))
    if not memories:
        say("No memory has a key. Try ", ('librarian add --key editor "I use Helix."', "cyan"))


def stale(
    reference: Annotated[str, typer.Argument(metavar="REF", help="A source, as given to `add --source`.")],
    as_json: Json = False,
) -> None:
    """Say that a source has changed. Each memory anchored there is queued for archiving."""
    proposals = open_library().memories.stale(reference)
    if as_json:
        print_json(proposals)
    else:
        say_proposals(proposals)
        say(f"Queued {counted(len(proposals), 'proposal')}.")
