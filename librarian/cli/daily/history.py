"""`log` and `rollback`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.lines import report_outcome, say_changes
from librarian.cli.options import Json, Limit, Yes, open_library
from librarian.cli.output import print_json, say
from librarian.domain.errors import BadInput
from librarian.domain.ids import KINDS, number, parse_id

if TYPE_CHECKING:
    from librarian.library import Library

_SCREENFUL = 30
_LONGEST_RUN = 1_000_000


def log(
    id: Annotated[
        str | None, typer.Argument(help="Only the changes of this memory, proposal or dream.")
    ] = None,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """List the changes made, the latest first."""
    library = open_library()
    about = {KINDS[parse_id(id, "mpd")[0]]: id} if id else {}
    cut = limit is None and not as_json and sys.stdout.isatty()
    changes = library.history.log(**about, limit=_SCREENFUL if cut else limit, offset=0)
    if as_json:
        print_json(changes)
        return
    say_changes(library, changes, dated=True)
    if not changes:
        say("No changes.")
    elif cut and len(changes) == _SCREENFUL:
        say(("For earlier ones: librarian log --limit 500", "dim"))


def rollback(
    ids: Annotated[
        list[str],
        typer.Argument(
            metavar="ID",
            help="A change (c41), a run of changes (c58..c41), a decided proposal (p12), a dream (d3), "
            "or a memory's last change (m17).",
        ),
    ],
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Undo changes, in the order given. A rollback is a change too, so it can be undone."""
    library = open_library()
    targets = [target for id in ids for target in (_run_of_changes(library, id) if ".." in id else [id])]
    report_outcome(library, library.history.rollback_each(targets), as_json)


def _run_of_changes(library: "Library", run: str) -> list[str]:
    """Each change of `c58..c41`, the latest first. Both ends must exist."""
    first, last = sorted(number(str(library.history.get(end).id), "c") for end in run.split("..", 1))
    if last - first >= _LONGEST_RUN:
        raise BadInput(f"{run} is a run of over {_LONGEST_RUN:,} changes, which is the limit")
    return [f"c{each}" for each in range(last, first - 1, -1)]
