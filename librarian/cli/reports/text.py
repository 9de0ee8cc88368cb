"""The report for a person to read."""

from librarian.cli.output import say
from librarian.cli.reports.sentences import LINES_SHOWN, NAME_CHARS, TEXT_CHARS, about, reason, remedy, title
from librarian.services.check.report import CheckReport, Finding
from librarian.text.strings import counted, one_line


def print_text(report: CheckReport, since: str | None) -> None:
    for finding in report.findings:
        where = one_line(finding.where, NAME_CHARS)
        say((where, "bold"), ": ", (title(finding), "yellow"), ": ", reason(finding))
        if finding.text is None:
            _say_pair(finding)
        else:
            _say_line(finding, finding.text)
        say()
    if report.files:
        _say_total(report, since)
    elif not report.skipped:
        say("No agent's file is here. To check another Markdown file, name it.")


def _say_line(finding: Finding, text: str) -> None:
    say("  line: ", one_line(text, TEXT_CHARS))
    if finding.fix is not None:
        say(("  fix:  ", "green"), (one_line(finding.fix, TEXT_CHARS), "green"))
    elif other := remedy(finding):
        say("  ", (other, "green"))


def _say_pair(finding: Finding) -> None:
    for memory in finding.memories[-LINES_SHOWN:]:
        say("  ", (about(finding, memory), "green" if memory.id == finding.keep else "cyan"))
        say("    ", one_line(memory.text, TEXT_CHARS))
    if (hidden := len(finding.memories) - LINES_SHOWN) > 0:
        say((f"  and {hidden:,} earlier", "dim"))


def _say_total(report: CheckReport, since: str | None) -> None:
    total = counted(len(report.findings), "finding") if report.findings else "No findings"
    if since is not None:
        total += f" since {one_line(since)}"
    total += f" in {counted(report.statements, 'statement')} of {counted(len(report.files), 'file')}"
    if report.silenced:
        total += f"; {report.silenced:,} silenced"
    say(f"{total}. The check is incomplete." if report.skipped else f"{total}.")
    if fixable := sum(finding.has_fix for finding in report.findings):
        say((f"To apply {counted(fixable, 'fix', 'fixes')}, add: --diff | git apply", "dim"))
    if report.findings:
        say(("To silence one, end its line with <!-- librarian: ignore -->", "dim"))
