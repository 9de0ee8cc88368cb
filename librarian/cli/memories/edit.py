"""`add`, `edit`, `pin`, `unpin`, `archive` and `unarchive`."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.lines import report_outcome, say_changes, say_diffs
from librarian.cli.options import Json, note_working_project, open_library
from librarian.cli.output import has_terminal, print_json, say, warn
from librarian.domain.errors import Refused
from librarian.domain.memory import GLOBAL, MemoryType
from librarian.phrases import describe_expiry
from librarian.text.secrets import secret_in

_SCOPE_HELP = "`global`, `project:NAME` or `client:NAME`."
_TYPE_HELP = f"One of {', '.join(sorted(MemoryType))}."

Expires = Annotated[
    str | None,
    typer.Option(
        metavar="WHEN", help="Serve it until then: a date, a time, a span such as `30d`, or `never`."
    ),
]
Ids = Annotated[list[str], typer.Argument(metavar="ID", help="Memories, such as m17.")]


def add(
    text: Annotated[str, typer.Argument(help="One statement.")],
    scope: Annotated[str, typer.Option(help=_SCOPE_HELP)] = GLOBAL,
    type: Annotated[str, typer.Option(help=_TYPE_HELP)] = MemoryType.FACT.value,
    tag: Annotated[list[str] | None, typer.Option(help="A tag. Repeat it for more.")] = None,
    pin: Annotated[bool, typer.Option("--pin", help="Never let it fade.")] = False,
    key: Annotated[
        str | None, typer.Option(help="Names a fact that has one value, such as `editor`.")
    ] = None,
    source: Annotated[str | None, typer.Option(metavar="REF", help="Where it is from, for `stale`.")] = None,
    expires: Expires = None,
    as_json: Json = False,
) -> None:
    """Remember something."""
    library = open_library()
    memory = library.memories.add(
        text, scope=scope, type=type, tags=tag or (), pinned=pin, key=key, source=source, expires_at=expires
    )
    if memory.scope != GLOBAL:
        note_working_project(library)
    if kind := secret_in(memory.text):
        warn(f"{memory.id} seems to hold {kind}. To erase that secret: librarian purge {memory.id}")
    if memory.has_expired(library.now()):
        warn(f"{memory.id} has expired already, so it will not be served")
    if as_json:
        print_json(memory)
    else:
        until = f", {describe_expiry(memory)}" if memory.expires_at else ""
        say("Added ", (memory.id, "cyan"), f" to {memory.scope}{until}.")


def edit(
    id: Annotated[str, typer.Argument(help="A memory, such as m17.")],
    text: Annotated[
        str | None, typer.Argument(help="The new text. With nothing to set, $EDITOR opens.")
    ] = None,
    scope: Annotated[str | None, typer.Option(help=_SCOPE_HELP)] = None,
    type: Annotated[str | None, typer.Option(help=_TYPE_HELP)] = None,
    tag: Annotated[list[str] | None, typer.Option(help="The new tags. `--tag ''` leaves none.")] = None,
    expires: Expires = None,
    as_json: Json = False,
) -> None:
    """Change a memory's text, scope, type, tags or expiry. The old ones stay in its revisions."""
    library = open_library()
    if all(given is None for given in (text, scope, type, tag, expires)):
        text = _from_editor(library.memories.get(id).text)
    change = library.memories.edit(id, text, scope=scope, type=type, tags=tag, expires_at=expires)
    if as_json:
        print_json(library.memories.get(id))
    elif change:
        say_changes(library, [change])
        say_diffs(library.history.file_changes(change))
    else:
        say("There was nothing to change.")


def _from_editor(text: str) -> str:
    if not has_terminal():
        raise typer.BadParameter("give the new text, or --scope, --type, --tag or --expires")
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "memory.md")
        draft.write_text(text + "\n", encoding="utf-8")
        if subprocess.call(f"{editor} {shlex.quote(str(draft))}", shell=True):  # as git runs it
            raise Refused(f"{editor} ended with an error. Nothing was changed.")
        return draft.read_text(encoding="utf-8-sig", errors="surrogateescape")


def pin(ids: Ids, as_json: Json = False) -> None:
    """Keep memories from fading."""
    library = open_library()
    report_outcome(library, library.memories.pin(*ids), as_json)


def unpin(ids: Ids, as_json: Json = False) -> None:
    """Let pinned memories fade again."""
    library = open_library()
    report_outcome(library, library.memories.unpin(*ids), as_json)


def archive(ids: Ids, as_json: Json = False) -> None:
    """Put memories away. Nothing is deleted."""
    library = open_library()
    report_outcome(library, library.memories.archive(*ids), as_json)


def unarchive(ids: Ids, as_json: Json = False) -> None:
    """Make archived or superseded memories active again."""
    library = open_library()
    report_outcome(library, library.memories.unarchive(*ids), as_json)
