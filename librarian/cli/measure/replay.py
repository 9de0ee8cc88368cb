"""`demo` and `replay`: the shipped corpus, in homes of their own."""

import sys
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from librarian.cli.daily.night import say_night
from librarian.cli.lines import say_changes, say_proposals
from librarian.cli.measure.scores import say_table
from librarian.cli.options import Json
from librarian.cli.output import has_terminal, print_json, progress_bar, say

if TYPE_CHECKING:
    from replay.replaying import ReplayReport


def demo() -> None:
    """Dream on a sample store, and review the result. Your own memories are not touched."""
    from replay.demo import demo_library
    from replay.scratch import whole_dream

    say(("A sample store, in a temporary home. Its first run downloads a 23 MB model.\n", "dim"))
    with demo_library() as library:
        with progress_bar() as progress:
            report = whole_dream(library, progress)
        say_night(report)
        say(("\nDone unasked, and can be undone:", "bold"))
        say_changes(library, report.applied)
        say()
        if has_terminal():
            from review_tui import run_review

            run_review(library)
        else:
            say(("The queue, which a terminal would open for review:", "bold"))
            say_proposals(library.queue.pending())
    say("The sample is gone. To begin with your own memories: ", ("librarian init", "cyan"))


def replay(
    errors: Annotated[bool, typer.Option("--errors", help="Also list what was wrong or missed.")] = False,
    effectiveness: Annotated[
        bool, typer.Option("--effectiveness", help="Instead, compare a year of nights with no tidying.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check the dream, as shipped, against months of labelled nights. Your own store is not touched."""
    if effectiveness:
        _effectiveness(as_json)
        return
    from librarian.daemon.signals import on_ending
    from replay.replaying import run_replay

    server = _server()
    with on_ending(lambda signal: sys.exit(128 + signal)), progress_bar() as progress:  # so that it cleans up
        report = run_replay(server=server, progress=progress)
    if as_json:
        print_json(_shape(report, errors))
    elif report.classes:
        if errors:
            _say_errors(report)
        _say_classes(report, "on PostgreSQL and then on SQLite" if server else "twice")
    for failure in report.failures:
        say(("failed: ", "red"), failure, err=True)
    if not report.passed:
        raise typer.Exit(1)


def _server() -> str | None:
    """The one setting of the operator's that counts here. A broken file does not keep replay from running."""
    from librarian.plain_settings import database_url, home_folder

    with suppress(OSError, ValueError, RecursionError):
        return database_url(home_folder())
    return None


def _effectiveness(as_json: bool) -> None:
    from replay.regression.effectiveness import simulate

    with progress_bar() as progress:
        stores = simulate(progress=progress)
    if as_json:
        print_json(stores)
        return
    rows = {
        f"{name}, day {row.day}".replace("_", " "): asdict(row) for name in stores for row in stores[name]
    }
    columns = ("health", "active", "tokens", "current_first", "stale_served", "true_found")
    say_table("store", rows, {name: name.replace("_", " ") for name in columns})


def _shape(report: "ReplayReport", errors: bool) -> dict[str, Any]:
    fields = ("precision", "recall", "support", *(("wrong", "missed") if errors else ()))
    return {
        "passed": report.passed,
        "llm_calls": report.llm_calls,
        "classes": {name: {f: getattr(grade, f) for f in fields} for name, grade in report.classes.items()},
        "failures": report.failures,
    }


def _say_errors(report: "ReplayReport") -> None:
    for name, grade in report.classes.items():
        for fault, texts in (("wrong", grade.wrong), ("missed", grade.missed)):
            for text in texts:
                say((f"{name}, {fault}: ", "yellow"), text)


def _say_classes(report: "ReplayReport", runs: str) -> None:
    say(f"Replayed {report.memories:,} memories over {report.nights} nights, {runs}.\n")
    say((f"{'class':15}  precision  recall  support  floors", "bold"))
    for name, grade in report.classes.items():
        floor = report.floors[name]
        say(
            f"{name:15}  {grade.precision:9.2f}  {grade.recall:6.2f}  {grade.support:7}",
            (f"  {floor.precision:.2f} / {floor.recall:.2f}", "dim"),
        )
    if report.passed:
        say(("\nPassed", "green"), ": no class under its floors, no LLM call, and both runs agree.")
