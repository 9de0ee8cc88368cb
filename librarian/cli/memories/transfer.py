"""`import` and `export`."""

import io
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TextIO, cast

import typer

from librarian.cli.options import (
    Json,
    ScopeFilter,
    Yes,
    note_working_project,
    open_library,
    optional_scope,
)
from librarian.cli.output import confirm, print_json, progress_bar, say, warn
from librarian.domain.errors import BadInput, Refused
from librarian.domain.memory import MemoryFilter, State
from librarian.text.strings import counted, one_line

_SKIPS_SHOWN = 100


def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", readable=False, help="Files or folders.")],
    scope: Annotated[str | None, typer.Option(help="The scope of records that name none.")] = None,
    format: Annotated[
        str | None, typer.Option(help="jsonl, json, csv, markdown or text. By default it is detected.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Bring in JSONL, JSON, CSV, Markdown or another tool's store. Importing again adds only what is new."""
    library = open_library()
    with progress_bar() as progress:
        report = library.import_files(paths, scope=scope, format=format, progress=progress)
    note_working_project(library)
    for secret in report.secrets:
        warn(f"{secret.where}: {secret.why}. `librarian purge` erases a secret, and a rollback does not.")
    if as_json:
        print_json(report)
    else:
        for skip in report.skipped[:_SKIPS_SHOWN]:
            say(("skipped ", "yellow"), one_line(f"{skip.where}: {skip.why}", 4000), err=True)
        if len(report.skipped) > _SKIPS_SHOWN:
            say(f"and {len(report.skipped) - _SKIPS_SHOWN:,} more, which --json lists", err=True)
        asides = [
            (report.known, "imported before (`list --all` shows them)"),
            (report.purged, "left out as purged"),
            (len(report.skipped), "skipped"),
        ]
        aside = "".join(f", {count:,} {what}" for count, what in asides if count)
        say(f"Imported {counted(report.imported, 'memory', 'memories')}{aside}.")
        if report.changes:
            undo = " ".join(str(change.id) for change in reversed(report.changes))
            say("Next: ", ("librarian dream", "cyan"), (f"   To undo: librarian rollback {undo}", "dim"))
    if report.skipped:
        raise typer.Exit(1)


def export(
    path: Annotated[
        Path | None, typer.Argument(help="The file to write. By default, standard output.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="jsonl, json or csv. By default the file's ending decides, or jsonl.")
    ] = None,
    scope: ScopeFilter = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False, help="Only this state.")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Write every memory to a file that `import` reads back without loss."""
    library = open_library()
    where = MemoryFilter(state=state, scope=optional_scope(scope))
    if path is None or str(path) == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        library.export(sys.stdout, format="json" if as_json else format or "jsonl", where=where, escaped=True)
        return
    if path.is_file():
        if path.suffix.lower() in (".db", ".md", ".mdc", ".toml"):
            raise Refused(
                f"{path} is not an export, and was left as it is", hint="name a .jsonl, .json or .csv file"
            )
        confirm(f"Replace {path}?", yes)
    format = format or {".json": "json", ".csv": "csv"}.get(path.suffix.lower(), "jsonl")
    with _replacing(path) as stream:
        count = library.export(stream, format=format, where=where, escaped=_is_pipe_or_device(path))
    if as_json:
        print_json({"exported": count, "path": path})
    else:
        say(f"Exported {counted(count, 'memory', 'memories')} to {path}.")


def _is_pipe_or_device(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """A private file that takes the path's place only once it is whole."""
    try:
        if _is_pipe_or_device(path):
            with path.open("w", encoding="utf-8", newline="") as stream:
                yield stream
            return
        target = path.resolve()
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", newline="", dir=target.parent, prefix=".export-", delete=False
        ) as draft:
            try:
                yield cast(TextIO, draft)
                draft.flush()
                Path(draft.name).replace(target)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {str(error.strerror).lower()}") from None
