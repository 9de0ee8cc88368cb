"""`review`, `dream` and `status`."""

from collections import Counter
from contextlib import nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.lines import say_changes, say_proposals
from librarian.cli.options import Json, home_path, open_library
from librarian.cli.output import has_terminal, print_json, progress_bar, room, say, say_how_to_start, warn
from librarian.domain.change import ChangeAction, DreamReport, DreamState, Reason
from librarian.domain.errors import Refused
from librarian.phrases import describe_dream, minute
from librarian.services.review.sheet import headline
from librarian.text.strings import counted, one_line

if TYPE_CHECKING:
    from librarian.library import Library

_EDITS_NAMED = 5


def review() -> None:
    """Clear the queue: one key a decision, and any of them can be undone."""
    if not has_terminal():
        raise Refused("review needs a terminal", hint="`librarian pending`, `accept` and `reject` need none")
    from review_tui import run_review

    library = open_library()
    library.status()  # a store that cannot be opened says so before the screen takes over
    run_review(library)


def dream(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and change nothing.")] = False,
    if_due: Annotated[
        bool, typer.Option("--if-due", help="Only if tonight's has not run. For cron.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Archive what has faded, even over a fifth of a scope.")
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS", help="Embed, search and judge on this Dask cluster. It is sent the texts."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Consolidate now: merge exact copies, archive what has faded, and queue the rest."""
    from librarian.daemon import desktop

    is_night = if_due and not dry_run
    with desktop.failure_announced(home_path()) if is_night else nullcontext(), progress_bar() as progress:
        library = open_library()
        if if_due:
            report = library.dream_if_due(dry_run=dry_run, progress=progress, cluster=cluster)
        else:
            report = library.dream(dry_run=dry_run, confirmed=yes, progress=progress, cluster=cluster)
    if report is None:
        # Silent, since cron mails whatever a job prints.
        if as_json:
            print_json(DreamReport(id=None, state=DreamState.NOT_DUE, dry_run=dry_run))
        return
    if is_night:
        desktop.announce(library.home, report)
    if as_json:
        print_json(report)
    else:
        say_night(report)
        say_what_follows(library, report)
    for warning in report.warnings:
        warn(warning)
    if report.state is not DreamState.DONE:
        raise typer.Exit(1)


def say_night(report: DreamReport) -> None:
    title = "A dry run" if report.dry_run else f"Dream {report.id}"
    say((title, "bold"), f" looked at {counted(report.examined, 'memory', 'memories')}.")
    would = "Would have " if report.dry_run else ""
    copies = sum(len(c.memories) - 1 for c in report.applied if c.action is ChangeAction.MERGE)
    faded = sum(change.reason is Reason.FADED for change in report.applied)
    expired = sum(change.reason is Reason.EXPIRED for change in report.applied)
    actions = Counter(proposal.action for proposal in report.proposed)
    kinds = ", ".join(
        counted(count, action) if action == "notice" else f"{count:,} to {action}"
        for action, count in actions.most_common()
    )
    read = sum(len(change.memories) for change in report.read)
    lines = [
        (read, f"read {counted(read, 'changed line')} in tracked files"),
        (copies, f"merged {counted(copies, 'exact copy', 'exact copies')}"),
        (faded, f"archived {counted(faded, 'faded memory', 'faded memories')}"),
        (expired, f"archived {counted(expired, 'expired memory', 'expired memories')}"),
        (len(report.proposed), f"queued {counted(len(report.proposed), 'proposal')}: {kinds}"),
        (
            len(report.doubtful),
            f'put {counted(len(report.doubtful), "doubtful proposal")} behind the "maybe" filter',
        ),
    ]
    for line in [would + line for count, line in lines if count] or ["found nothing new"]:
        say(f"  {line[0].upper()}{line[1:]}.")
    edits = [] if report.dry_run else [proposal for proposal in report.proposed if proposal.flaw]
    for proposal in edits[:_EDITS_NAMED]:
        say((f"    {proposal.id}  ", "cyan"), one_line(headline(proposal), room(len(str(proposal.id)) + 6)))
    if more := len(edits[_EDITS_NAMED:]):
        say((f"    and {counted(more, 'more line')}", "dim"))


def say_what_follows(library: "Library", report: DreamReport) -> None:
    """What waits, and how to undo what was done. For a dry run, the plan itself."""
    if report.dry_run:
        say()
        say_changes(library, report.applied)
        if report.applied:
            say()
        say_proposals(report.proposed)
        say("Nothing was changed.")
        return
    if waiting := library.queue.count():
        say(f"{counted(waiting, 'proposal waits', 'proposals wait')} for you: ", ("librarian review", "cyan"))
    elif not library.memories.scopes():
        say_how_to_start()
    if report.applied:
        say("To undo what it applied: ", (f"librarian rollback {report.id}", "cyan"))


def status(as_json: Json = False) -> None:
    """What is stored, what waits, and how the last night went."""
    library = open_library()
    now = library.status()
    if as_json:
        print_json(now)
        return
    aside = [
        f"{count:,} {name}" for name, count in (("maybe", now.doubtful), ("snoozed", now.snoozed)) if count
    ]
    rows = {
        "Memories": ", ".join(f"{count:,} {state}" for state, count in now.memories.items()),
        "Queue": f"{now.pending:,} pending" + (f" (and {', '.join(aside)})" if aside else ""),
        "Last dream": describe_dream(now.last_dream) if now.last_dream else "none yet",
        "Next dream": "due now" if now.next_dream <= library.now() else f"due at {minute(now.next_dream)}",
        "Home": now.home,
    }
    for name, value in rows.items():
        say((f"{name:12}", "dim"), value)
    for warning in now.warnings:
        say(("warning: ", "yellow"), warning)
    if now.warnings:
        say("To find the cause: ", ("librarian doctor", "cyan"))
    elif now.pending:
        say("Next: ", ("librarian review", "cyan"))
    elif not any(now.memories.values()):
        say_how_to_start()
