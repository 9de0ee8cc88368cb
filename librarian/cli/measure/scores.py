"""Prints what `librarian eval` measured."""

from collections.abc import Mapping, Sequence
from typing import Any

from librarian.cli.output import room, say
from librarian.text.strings import counted, one_line

Report = Mapping[str, Any]

_COLUMNS = {
    "stale": "stale",
    "recall": "found",
    "precision": "precision",
    "right": "right",
    "wrong": "wrong",
    "backwards": "backwards",
    "called_conflicts": "as conflicts",
}


def say_stores(report: Report) -> None:
    say_table("store", {**report["stores"], "overall": report["overall"]}, _COLUMNS)
    overall = report["overall"]
    say((f"The NLI model read {overall['nli_pairs']:,} of {overall['candidates']:,} candidate pairs.", "dim"))


def say_errors(report: Report) -> None:
    for name, store in report["stores"].items():
        for kind, errors in store["errors"].items():
            for error in errors:
                say((kind, "bold"), ("  " + " · ".join(filter(None, (name, error["kind"]))), "dim"))
                for memory in error["memories"]:
                    lead = f"  {one_line(memory['id'], 30)}  "
                    say((lead, "dim"), one_line(memory["text"], room(len(lead))))
                say()


def say_labels(report: Report) -> None:
    say_table("label", report["labels"], {name: name for name in ("precision", "recall", "support")})
    _say_lookalikes(report)


def say_reasoner(report: Report) -> None:
    measured = report["reasoner"]
    model = measured["model"]
    for title, scores in (
        (f"{model} alone", measured["alone"]),
        ("The judge alone", report),
        (f"The judge with {model}", measured["with_judge"]),
    ):
        say((title, "cyan"))
        say_labels(scores)
        say()
    say(
        f"{counted(measured['llm_calls'], 'call')} made; ",
        f"{counted(measured['unanswered'], 'pair')} unanswered.",
        f" A dream would ask only about the {measured['doubtful']:,} that the judge doubts.",
    )


def say_fit(report: Report) -> None:
    say("Each store was scored by a judge that was fitted without it.\n")
    rows = {
        f"{folder}, {way}": row for folder, ways in report["folders"].items() for way, row in ways.items()
    }
    say_table("folder", rows, _COLUMNS)
    if report["pairs"]:
        _say_lookalikes(report["pairs"])


def _say_lookalikes(report: Report) -> None:
    queued, compatible = report["compatible_queued"], report["compatible"]
    if compatible:
        say(f"{queued:,} of the {compatible:,} unrelated or conditional pairs would be queued.")


def say_table(title: str, rows: Mapping[str, Report], columns: Mapping[str, str], digits: int = 2) -> None:
    lines: list[Sequence[str]] = [[title, *columns.values()]]
    lines += [
        [one_line(name, 60), *(_cell(row[key], digits) for key in columns)] for name, row in rows.items()
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, (name, *cells) in enumerate(lines):
        padded = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        say(("  ".join([name.ljust(widths[0]), *padded]), "" if number else "bold"))


def _cell(value: float | None, digits: int) -> str:
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:.{digits}f}"
