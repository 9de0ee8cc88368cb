"""The report as GitHub's workflow annotations."""

import typer

from librarian.cli.reports.sentences import level, message, title
from librarian.services.check.report import CheckReport
from librarian.text.strings import visible


def print_annotations(report: CheckReport) -> None:
    """GitHub shows ten errors a step, so what could not be checked comes first."""
    for skip in report.skipped:
        _command("error", f"{skip.where}: {skip.why}", title="could not check")
    for finding in report.findings:
        file, line = str(finding.culprit.source), str(finding.culprit.line)
        _command(level(finding), message(finding), file=file, line=line, title=title(finding))


def _command(name: str, text: str, **properties: str) -> None:
    named = ",".join(f"{key}={_escaped(value, ':,')}" for key, value in properties.items())
    typer.echo(f"::{name} {named}::{_escaped(text, '')}")


def _escaped(text: str, marks: str) -> str:
    """Unescaped, a line break in a text would start another command."""
    return visible(text).translate({ord(mark): f"%{ord(mark):02X}" for mark in "%\r\n" + marks})
