"""Writing to the terminal. Whatever is passed here is shown as text, never obeyed."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from librarian.domain.errors import LibrarianError, Refused
from librarian.domain.ports import Progress, no_progress
from librarian.text.strings import visible

Part = str | tuple[str, str]
"""Text, or text and a style: `bold`, `dim` or a colour's name."""

DIFF_COLOURS = {"-": "red", "+": "green"}  # by a line's sign


def say(*parts: Part, err: bool = False) -> None:
    typer.echo("".join(map(_styled, parts)), err=err)


def _styled(part: Part) -> str:
    text, style = (part, "") if isinstance(part, str) else part
    text = visible(text)
    if not style or os.environ.get("NO_COLOR"):
        return text
    colour = None if style in ("bold", "dim") else style
    return typer.style(text, fg=colour, bold=style == "bold" or None, dim=style == "dim" or None)


def say_how_to_start() -> None:
    """For a store with nothing in it."""
    say("To look at a project, and write nothing: ", ("librarian check", "cyan"))
    say("To track your agents' memory:            ", ("librarian init", "cyan"))


def warn(message: str) -> None:
    say(("warning: ", "yellow"), message, err=True)


def complain(error: LibrarianError) -> None:
    say(("error: ", "red"), error.message, err=True)
    if error.hint:
        say(("hint: ", "cyan"), error.hint, err=True)


def print_json(value: Any, **more: Any) -> None:
    """`more` adds fields to the value's own. ASCII only, so that control characters stay escaped."""
    from librarian.library.shapes import to_json

    plain = to_json(value) | to_json(more) if more else to_json(value)
    typer.echo(json.dumps(plain, indent=2 if sys.stdout.isatty() else None))


def room(used: int) -> int:
    """The columns left on a terminal's line. A pipe gets whole texts."""
    return max(30, shutil.get_terminal_size().columns - used) if sys.stdout.isatty() else sys.maxsize // 8


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Refused(f"{question} There is no terminal to ask on, so nothing was changed.", hint="add --yes")
    if not typer.confirm(visible(question), err=True):
        raise Refused("the answer was no. Nothing was changed.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on stderr for each stage, gone when the work ends."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeRemainingColumn(),
    )
    stages: dict[str, rich.TaskID] = {}
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bar.add_task(visible(stage), total=None)
            for name, task in stages.items():
                bar.update(task, visible=name == stage)
            bar.update(stages[stage], completed=done, total=total or None)

        yield report
