"""`supersede`, `forget` and `purge`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.lines import report_changes, say_memories
from librarian.cli.options import Json, ScopeFilter, Yes, open_library
from librarian.cli.output import confirm, print_json, say, warn
from librarian.domain.errors import NotFound
from librarian.domain.memory import Memory
from librarian.text.strings import counted, one_line

if TYPE_CHECKING:
    from librarian.library import Library
    from librarian.services.purge.erase import PurgePreview
    from librarian.services.purge.finish import PurgeReport

MEMORY_ID = re.compile(r"m\d+", re.IGNORECASE)


def supersede(
    which: Annotated[str, typer.Argument(metavar="ID|QUERY", help="A memory, or a query that finds it.")],
    text: Annotated[str, typer.Argument(metavar="NEW_TEXT", help="What is true now.")],
    scope: ScopeFilter = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Replace a belief. The old one stays in its chain."""
    library = open_library()
    if not MEMORY_ID.fullmatch(which):
        best = _matching(library, which, scope)[0]
        say_memories([best], err=as_json)
        confirm(f"Replace {best.id}?", yes)
        which = best.id
    report_changes(library, [library.forgetting.supersede(which, text)], as_json)


def forget(
    query: Annotated[str, typer.Argument(help="What the memories are about.")],
    scope: ScopeFilter = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Show what matches, and archive it as one change that can be undone."""
    library = open_library()
    found = [library.memories.get(query)] if MEMORY_ID.fullmatch(query) else _matching(library, query, scope)
    say_memories(found, err=as_json)
    confirm(f"Archive {counted(len(found), 'memory', 'memories')}?", yes)
    report_changes(library, [library.forgetting.forget([memory.id for memory in found])], as_json)


def _matching(library: "Library", query: str, scope: str | None) -> list[Memory]:
    if found := library.forgetting.matching(query, scope=scope):
        return found
    raise NotFound(
        f"no active memory matches '{one_line(query)}'. Nothing was changed.", hint="librarian recall"
    )


def purge(
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="Memories, such as m17.")] = None,
    match: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Everything that holds exactly this.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be erased.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Erase text for good, from backups too, and give a signed receipt. It cannot be undone."""
    if bool(ids) == (match is not None):
        raise typer.BadParameter("name the memories, or pass --match, but not both")
    library = open_library()
    finished = [] if dry_run else library.forgetting.finish_purges()
    try:
        preview = library.forgetting.preview_purge(ids or (), match=match)
        _say_preview(preview, err=as_json)
        if not (dry_run or _finds_any(preview)):
            raise NotFound("nothing holds exactly that text. Nothing was changed.")
    except NotFound:
        if not finished or not set(map(str.lower, ids or ())) <= set(finished[-1].purged):
            _say_finished(finished)
            raise
        _say_finished(finished[:-1])
        say("Nothing more holds it. An earlier purge had been cut short:", err=as_json)
        _say_report(finished[-1], as_json)
        return
    _say_finished(finished)
    if dry_run:
        if as_json:
            print_json(preview)
        return
    confirm("Erase it for good? No rollback or backup will bring it back.", yes)
    report = library.forgetting.purge(ids or (), match=match)
    _say_report(report, as_json)
    in_a_name = match and any(match in scope for scope in library.memories.scopes())
    if report.traces and in_a_name:
        warn("it is part of a scope's name, which a purge leaves")
    elif report.traces and not preview.spared:
        raise typer.Exit(1)


def _finds_any(preview: "PurgePreview") -> bool:
    return bool(preview.memories or preview.cleaned or preview.traces or preview.files or preview.proposed)


def _say_finished(reports: "Sequence[PurgeReport]") -> None:
    for report in reports:
        warn(f"the purge {report.change.id} had been cut short. Its receipt is {report.receipt}")


def _say_report(report: "PurgeReport", as_json: bool) -> None:
    """Exits if the purge could not be finished."""
    if as_json:
        print_json(report)
    else:
        erased = counted(len(report.purged), "memory", "memories")
        say(
            (f"{report.change.id}  ", "cyan"),
            f"Erased {erased}, here and in {counted(report.backups, 'backup')}.",
        )
        say(f"Receipt: {report.receipt}")
        if report.out_of_reach:
            say(f"It may remain in {report.out_of_reach}.")
    for place in report.files:
        warn(f"{place} still holds it. That file is not read again until you remove the line.")
    for place in report.traces:
        warn(f"{place} still holds that text")
    if report.unfinished:
        warn(report.unfinished)
        raise typer.Exit(1)


def _say_preview(preview: "PurgePreview", *, err: bool) -> None:
    def section(title: str, memories: Sequence[Memory]) -> None:
        if memories:
            say((title, "bold"), err=err)
            say_memories(memories, err=err)

    section("To be erased, with their histories", preview.memories)
    section("Only their past, tags, heading or source hold it: they stay, without those", preview.cleaned)
    section("These hold it too, or do in another letter case, and stay", preview.spared)
    for place in preview.files:
        say(("In a tracked file, which is not edited: ", "bold"), one_line(place, 4000), err=err)
    if preview.proposed:
        say(f"It is in {counted(preview.proposed, 'text')} of proposals.", err=err)
    if preview.traces:
        say(f"It is in {counted(len(preview.traces), 'file')} of the home.", err=err)
