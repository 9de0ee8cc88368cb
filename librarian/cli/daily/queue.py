"""`pending`, `accept`, `reject`, `snooze` and `propose`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.lines import next_command, report_changes, report_outcome, say_diffs, say_proposals
from librarian.cli.options import (
    Json,
    Limit,
    ScopeFilter,
    TextFilter,
    Yes,
    open_library,
    optional_scope,
)
from librarian.cli.output import confirm, has_terminal, print_json, say, warn
from librarian.domain.files import FileDiff
from librarian.domain.pairs import Tier
from librarian.domain.proposal import SNOOZE_DAYS, Action, QueueFilter
from librarian.phrases import minute
from librarian.services.review.agenda import LIKELY_DONE
from librarian.services.review.batch import left_aside
from librarian.services.review.preview import Choice, Preview
from librarian.text.strings import counted

if TYPE_CHECKING:
    from librarian.library import Library

Ids = Annotated[list[str] | None, typer.Argument(metavar="ID", help="Proposals, such as p12.")]
ActionFilter = Annotated[
    Action | None, typer.Option("--action", case_sensitive=False, help="Only this action.")
]
Maybe = Annotated[bool, typer.Option("--maybe", help="The doubtful proposals, in place of the likely ones.")]
Every = Annotated[
    bool, typer.Option("--all", help="All that `pending` lists with the same filters. Asks first.")
]
Group = Annotated[bool, typer.Option("--group", help="Also each proposal that shares its substitution.")]


def pending(
    action: ActionFilter = None,
    scope: ScopeFilter = None,
    text: TextFilter = None,
    maybe: Maybe = False,
    snoozed: Annotated[bool, typer.Option("--snoozed", help="The snoozed proposals.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Likely, doubtful and snoozed together.")] = False,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """List the proposals that wait, one project at a time."""
    tier = Tier.MAYBE if maybe else None if every or snoozed else Tier.LIKELY
    asleep = None if every and not snoozed else snoozed
    where = QueueFilter(action=action, scope=optional_scope(scope), text=text, tier=tier, snoozed=asleep)
    library = open_library()
    proposals = library.queue.pending(where, limit=limit)
    if as_json:
        print_json(proposals)
        return
    say_proposals(proposals)
    if proposals:
        say(f"{library.queue.count(where):,} pending. ", next_command(proposals[0], Preview()), ".")
    doubtful = library.queue.count(QueueFilter(tier=Tier.MAYBE)) if tier is Tier.LIKELY else 0
    if not proposals and where != QueueFilter():
        say("No proposal matches.")
    elif not proposals:
        say(f"{LIKELY_DONE}." if doubtful else "Nothing waits.")
        for line in library.review.first_steps():
            say(line)
    if doubtful:
        say((f"{doubtful:,} more in doubt: librarian pending --maybe", "dim"))


def accept(
    ids: Ids = None,
    keep: Annotated[
        str | None,
        typer.Option(metavar="MEMORY|both", help="The memory to keep, in place of the one proposed."),
    ] = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="MEMORY", help="Leave this member as it is.")
    ] = None,
    wording: Annotated[
        str | None, typer.Option("--as", metavar="TEXT", help="Store a proposed memory in these words.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="For an edit: take its line out.")] = False,
    group: Group = False,
    every: Every = False,
    action: ActionFilter = None,
    scope: ScopeFilter = None,
    text: Annotated[
        str | None,
        typer.Option(help="For an edit: its line's new text. With --all: only those that hold this text."),
    ] = None,
    maybe: Maybe = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Carry out proposals."""
    library = open_library()
    if ids and text is not None and wording is None and library.queue.get(ids[0]).flaw:
        wording, text = text, None
    if remove and (every or wording is not None):
        raise typer.BadParameter("--remove takes the ids of edits, and no new text")
    chosen = _chosen(library, ids, group, every, _filter(action, scope, text, maybe))
    if wording is not None and (every or len(chosen) != 1):
        raise typer.BadParameter("a new text takes one proposal")
    if every and keep is None:
        decided = library.queue.needing_no_pick(chosen)
        for sentence in left_aside(library.queue.get_many(set(chosen) - set(decided)), skipped=0):
            say(sentence, err=True)
        chosen = decided
    diffs: list[FileDiff] = []
    if (every or group) and wording is None and not yes:
        choices = dict.fromkeys(chosen, Choice(keep, tuple(drop or ()), remove))
        diffs, _ = library.queue.rehearse(library.queue.get_many(chosen), choices)
        say_diffs(diffs, err=True)
    # A script that names a group is not asked: it has no way to answer.
    if chosen and (every or (diffs and len(chosen) > 1 and has_terminal())):
        confirm(f"Accept {counted(len(chosen), 'proposal')}?", yes)
    if wording is None:
        outcome = library.queue.accept_each(chosen, keep=keep, drop=drop or (), remove=remove)
        report_outcome(library, outcome, as_json)
    else:
        change = library.queue.accept(chosen[0], keep=keep, drop=drop or (), text=wording)
        report_changes(library, [change], as_json)


def reject(
    ids: Ids = None,
    group: Group = False,
    every: Every = False,
    action: ActionFilter = None,
    scope: ScopeFilter = None,
    text: TextFilter = None,
    maybe: Maybe = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Turn proposals down. None returns until one of its texts, or an edit's claim, changes."""
    library = open_library()
    chosen = _chosen(library, ids, group, every, _filter(action, scope, text, maybe))
    if every and chosen:
        confirm(f"Reject {counted(len(chosen), 'proposal')}?", yes)
    report_outcome(library, library.queue.reject_each(chosen), as_json)


def snooze(
    id: Annotated[str, typer.Argument(help="A proposal, such as p12.")],
    days: Annotated[float, typer.Option(help="For how long. 0 brings it back now.")] = SNOOZE_DAYS,
    as_json: Json = False,
) -> None:
    """Hide a proposal for some days."""
    library = open_library()
    until = library.queue.snooze(id, days)
    if as_json:
        print_json(library.queue.get(id))
    else:
        say(f"Snoozed until {minute(until)}." if days else "It is back in the queue.")


def propose(
    file: Annotated[
        Path,
        typer.Argument(
            readable=False, help="Lines of `label`, `memories`, `why` and perhaps `fix`. `-` is stdin."
        ),
    ],
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who found them. By default, the actor.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Queue the updates, duplicates and stale lines that an agent has found. No memory changes."""
    report = open_library().propose(Path("/dev/stdin") if file == Path("-") else file, by=by)
    if as_json:
        print_json(report.filed)
    else:
        say_proposals(report.filed)
        next_step = (" Next: ", ("librarian review", "cyan")) if report.filed else ()
        say(f"Filed {counted(len(report.filed), 'proposal')}.", *next_step)
    for known in report.known:
        warn(f"{known.where}: {known.why}")
    for refused in report.refused:
        say(("error: ", "red"), f"{refused.where}: {refused.why}", err=True)
    if report.refused:
        raise typer.Exit(1)


def _filter(action: Action | None, scope: str | None, text: str | None, maybe: bool) -> QueueFilter:
    return QueueFilter(
        action=action, scope=optional_scope(scope), text=text, tier=Tier.MAYBE if maybe else Tier.LIKELY
    )


def _chosen(
    library: "Library", ids: list[str] | None, group: bool, every: bool, where: QueueFilter
) -> list[str]:
    if bool(ids) == every:
        raise typer.BadParameter("name the proposals, or pass --all, but not both")
    if not ids:
        return library.queue.ids(where)
    if where != QueueFilter():
        raise typer.BadParameter("filters go with --all, not with ids")
    return library.queue.with_groups(ids) if group else ids
