"""`check`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.options import FILES, Json, open_library
from librarian.cli.output import print_json, progress_bar, say
from librarian.domain.memory import Memory
from librarian.domain.pairs import Tier
from librarian.domain.phrases import day, place
from librarian.domain.text import counted, one_line, visible

if TYPE_CHECKING:
    from librarian.library import CheckReport, Finding

_REASONS_SHOWN = 3
_LINES_SHOWN = 12
_TEXT_CHARS = 2000


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def register(app: typer.Typer) -> None:
    app.command(rich_help_panel=FILES)(check)


def check(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", readable=False, help="Files or folders. By default, this folder."
        ),
    ] = None,
    maybe: Annotated[bool, typer.Option("--maybe", help="Report the doubtful findings too.")] = False,
    format: Annotated[
        Format, typer.Option(case_sensitive=False, help="`github` prints workflow annotations.")
    ] = Format.TEXT,
    as_json: Json = False,
) -> None:
    """Find conflicts, duplicates and dead references in agents' files. No set-up; nothing is written."""
    with progress_bar() as progress:
        report = open_library().check(paths or [Path()], maybe=maybe, progress=progress)
    if as_json or format is Format.JSON:
        print_json(report.findings)
    elif format is Format.GITHUB:
        _annotate(report)
    else:
        for finding in report.findings:
            _say_finding(finding)
        _say_total(report)
    for skip in report.skipped:
        say(("error: ", "red"), one_line(f"could not check {skip.where}: {skip.why}", 4000), err=True)
    if report.findings or report.skipped:
        raise typer.Exit(1)


def _title(finding: "Finding") -> str:
    return "maybe " * (finding.tier is Tier.MAYBE) + finding.kind.replace("_", " ")


def _reason(finding: "Finding") -> str:
    reasons = [reason.detail for reason in finding.evidence if reason.weight > 0][:_REASONS_SHOWN]
    return one_line("; ".join(reasons) or "the two are much alike", _TEXT_CHARS)


def _about(finding: "Finding", memory: Memory) -> str:
    fate = "" if finding.keep is None else "keep " if memory.id == finding.keep else "drop "
    said = f" ({day(memory.created_at)})" if memory.created_at else ""
    return fate + one_line(place(memory.source, memory.line), 4000) + said


def _say_finding(finding: "Finding") -> None:
    say((one_line(finding.where, 4000), "bold"), ": ", (_title(finding), "yellow"), ": ", _reason(finding))
    for memory in finding.memories[-_LINES_SHOWN:]:
        if len(finding.memories) > 1:
            say("  ", (_about(finding, memory), "green" if memory.id == finding.keep else "cyan"))
        say("    ", one_line(memory.text, _TEXT_CHARS))
    if (hidden := len(finding.memories) - _LINES_SHOWN) > 0:
        say((f"  and {hidden:,} earlier", "dim"))
    say()


def _say_total(report: "CheckReport") -> None:
    if not report.files:
        if not report.skipped:
            say("No agent's file is here. To check another Markdown file, name it.")
        return
    read = f"{counted(report.statements, 'statement')} of {counted(len(report.files), 'file')}"
    found = counted(len(report.findings), "finding") if report.findings else "No findings"
    silenced = f"; {report.silenced:,} silenced" * bool(report.silenced)
    say(f"{found} in {read}{silenced}." + " The check is incomplete." * bool(report.skipped))
    if report.findings:
        say(("To silence one, end its line with <!-- librarian: ignore -->", "dim"))


def _annotate(report: "CheckReport") -> None:
    for finding in report.findings:
        lines = [
            f"{_about(finding, memory)}: {one_line(memory.text, _TEXT_CHARS)}"
            for memory in finding.memories[-_LINES_SHOWN:]
        ]
        _command(
            "warning" if finding.tier is Tier.MAYBE or finding.kind == "notice" else "error",
            "\n".join([_reason(finding), *lines]),
            file=str(finding.culprit.source),
            line=str(finding.culprit.line),
            title=_title(finding),
        )
    for skip in report.skipped:
        _command("error", f"{skip.where}: {skip.why}", title="could not check")


def _command(level: str, message: str, **properties: str) -> None:
    """One of GitHub's workflow commands. Unescaped, a line break in a text would start another."""

    def escaped(text: str, marks: str) -> str:
        return visible(text).translate({ord(mark): f"%{ord(mark):02X}" for mark in "%\r\n" + marks})

    named = ",".join(f"{name}={escaped(value, ':,')}" for name, value in properties.items())
    typer.echo(f"::{level} {named}::{escaped(message, '')}")
