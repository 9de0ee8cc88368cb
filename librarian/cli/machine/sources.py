"""`track`, `untrack` and `sources`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.options import Json, open_library
from librarian.cli.output import print_json, say
from librarian.domain.files import TrackedFile
from librarian.text.strings import counted, one_line

Paths = Annotated[list[Path], typer.Argument(metavar="PATH", readable=False, help="Files or folders.")]


def track(
    paths: Paths,
    scope: Annotated[
        str | None, typer.Option(help="In place of the scope that the file's place gives.")
    ] = None,
    auto: Annotated[bool, typer.Option("--auto", help="Let a dream remove exact copies unasked.")] = False,
    as_json: Json = False,
) -> None:
    """Look after memory files where they are: each dream reads them, and accepting a proposal edits them."""
    report = open_library().sources.track(paths, scope=scope, auto=auto)
    if as_json:
        print_json(report)
    else:
        for skip in report.skipped:
            say(("skipped ", "yellow"), one_line(f"{skip.where}: {skip.why}", 4000), err=True)
        _say_files(report.files)
        say(describe_tracking(report.files))
        if report.files:
            say("Next: ", ("librarian dream", "cyan"))
    if report.skipped:
        raise typer.Exit(1)


def describe_tracking(files: Sequence[TrackedFile]) -> str:
    memories = counted(sum(file.memories for file in files), "memory", "memories")
    return f"Tracking {memories} in {counted(len(files), 'file')}. No file was changed."


def _say_files(files: Sequence[TrackedFile]) -> None:
    width = max((len(one_line(file.scope, 40)) for file in files), default=0)
    for file in files:
        facts = f"{file.memories:6,}  {one_line(file.scope, 40):{width}}  "
        say(
            (facts, "dim"), one_line(file.path, 4000), (f"  {file.problem}" if file.problem else "", "yellow")
        )


def untrack(paths: Paths, as_json: Json = False) -> None:
    """Leave files alone from now on. Their memories stay in the store."""
    files = open_library().sources.untrack(paths)
    if as_json:
        print_json({"untracked": files})
    else:
        say(f"No longer tracking {counted(len(files), 'file')}. The memories stay in the store.")


def sources(as_json: Json = False) -> None:
    """List the tracked files and folders."""
    found = open_library().sources.list()
    if as_json:
        print_json(found)
        return
    for source in found:
        say(
            (one_line(source.path, 4000), "bold"),
            ("  (exact copies go unasked)" if source.auto else "", "dim"),
        )
        _say_files(source.files)
    if not found:
        say("Nothing is tracked. ", ("librarian init", "cyan"), " finds this machine's agent memory.")
