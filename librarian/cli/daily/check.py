"""`check`. It goes round `Library`, whose store and settings take longer to import than most checks run."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.options import Json
from librarian.cli.output import print_json, progress_bar, say
from librarian.domain.times import system_clock
from librarian.plain_settings import home_folder, is_configured
from librarian.text.strings import one_line

if TYPE_CHECKING:
    from librarian.library import CheckReport, Settings


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"


def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", readable=False, help="Files or folders. By default, this folder."),
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="REF", help="Report only what this branch broke since it left REF.")
    ] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Print the fixes as a patch for `git apply`.")] = False,
    maybe: Annotated[bool, typer.Option("--maybe", help="Report the doubtful findings too.")] = False,
    nli: Annotated[
        bool | None,
        typer.Option("--nli/--no-nli", help="Have the NLI model read doubtful pairs. It loads torch."),
    ] = None,
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="`github` prints workflow annotations.")
    ] = Format.TEXT,
    as_json: Json = False,
) -> None:
    """Find the lines of agents' files that the code or another line disproves. Nothing is written."""
    format = Format.JSON if as_json else format
    if diff and format is not Format.TEXT:
        raise typer.BadParameter("it prints a patch, so it takes no --format or --json", param_hint="--diff")
    # Before NumPy loads: its products are small here, and idle threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from librarian.services.check import run

    with progress_bar() as progress:
        report = run.check(
            paths or [Path()],
            _settings(),
            system_clock(),
            maybe=maybe,
            since=since,
            nli=nli,
            progress=progress,
        )
    _print(report, format, diff, since)
    for skip in report.skipped:
        say(("error: ", "red"), one_line(f"could not check {skip.where}: {skip.why}", 4000), err=True)
    if report.findings or report.skipped:
        raise typer.Exit(1)


def _settings() -> "Settings | None":
    if not is_configured(home := home_folder()):
        return None
    from librarian.settings import load_settings

    return load_settings(Path(home))


def _print(report: "CheckReport", format: Format, diff: bool, since: str | None) -> None:
    from librarian.cli.reports import github, patch, sarif, text

    if diff:
        patch.print_patch(report)
    elif format is Format.JSON:
        print_json(report.findings)
    elif format is Format.SARIF:
        print_json(sarif.sarif_log(report))
    elif format is Format.GITHUB:
        github.print_annotations(report)
    else:
        text.print_text(report, since)
