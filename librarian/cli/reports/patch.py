"""The report's fixes as a patch, with a word on stderr about all that is not in it."""

import sys
from pathlib import Path

import typer

from librarian.cli.output import DIFF_COLOURS, say, warn
from librarian.cli.reports.sentences import NAME_CHARS
from librarian.services.check.patch import patch_of
from librarian.services.check.report import CheckReport
from librarian.text.strings import counted, one_line


def print_patch(report: CheckReport) -> None:
    patch = patch_of(report)
    if sys.stdout.isatty():
        for line in patch.data.decode(errors="replace").split("\n")[:-1]:
            say((line.removesuffix("\r"), DIFF_COLOURS.get(line[:1], "")))
    else:
        typer.echo(patch.data, nl=False)
    for skip in patch.left_out:
        warn(one_line(f"the patch leaves out {skip.where}: {skip.why}", NAME_CHARS))
    if patch.folder != Path.cwd():
        say(one_line(f"Apply the patch in {patch.folder}", NAME_CHARS), err=True)
    if rest := sum(not finding.has_fix for finding in report.findings):
        say(f"No fix is known for {counted(rest, 'finding')}. Leave out --diff to see all.", err=True)
