"""`tune`: the judge learns from the operator's decisions."""

from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.options import Json, open_library
from librarian.cli.output import print_json, progress_bar, say, warn
from librarian.phrases import minute
from librarian.text.strings import counted

if TYPE_CHECKING:
    from librarian.library import Library, TuneReport


def tune(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Try it, and adopt nothing.")] = False,
    history: Annotated[bool, typer.Option("--history", help="List the tunings instead.")] = False,
    rollback: Annotated[bool, typer.Option("--rollback", help="Withdraw the tuning in force.")] = False,
    as_json: Json = False,
) -> None:
    """Fit the judge to your accepts and rejects. The result is kept only if it proves better."""
    if dry_run + history + rollback > 1:
        raise typer.BadParameter("give only one of --dry-run, --history and --rollback")
    library = open_library()
    if history:
        _history(library, as_json)
    elif rollback:
        _rollback(library, as_json)
    else:
        _tune(library, dry_run, as_json)


def _tune(library: "Library", dry_run: bool, as_json: bool) -> None:
    from replay.tuned import replay_tuned

    with progress_bar() as progress:
        report = library.tuning.tune(
            lambda path: replay_tuned(library.settings.models, path, progress),
            dry_run=dry_run,
            progress=progress,
        )
    for warning in report.warnings:
        warn(warning)
    if as_json:
        print_json(report)
        return
    say(f"{counted(report.decisions, 'decision')} to learn from, {report.rejections:,} of them with a no.")
    trials = {"the untuned judge": report.against_untuned, "the tuning in force": report.against_current}
    for rival, trial in trials.items():
        if trial:
            say(
                f"Against {rival}, on {trial.decisions:,} held aside: ",
                f"mistakes {trial.mistakes_before:g} → {trial.mistakes_after:g}, ",
                f"loss {trial.loss_before:.3f} → {trial.loss_after:.3f}.",
            )
    for failure in report.failures:
        say(("replay: ", "yellow"), failure)
    say(_conclusion(report))


def _conclusion(report: "TuneReport") -> str:
    from librarian.library.tuning import LEAST_DECISIONS, LEAST_NEW, LEAST_OF_EACH

    needed = f"{LEAST_DECISIONS}, with {LEAST_OF_EACH} or more each of yes and no"
    if report.new_decisions < report.decisions:
        needed += f", and {LEAST_NEW} since the last tuning (you have made {report.new_decisions:,})"
    return {
        "adopted": f"Adopted as {report.id}. The next dream judges afresh; `tune --rollback` takes it back.",
        "would_adopt": "It does better and passes replay, so a real run would adopt it.",
        "too_few": f"That is too few to tune on. It takes {needed}.",
        "no_better": "It does no better, so the judge stays as it is.",
        "fails_replay": "It does better on your decisions but fails replay, so the judge stays as it is.",
    }[report.outcome]


def _history(library: "Library", as_json: bool) -> None:
    tunings = library.tuning.history()
    if as_json:
        print_json(tunings)
        return
    for past in tunings:
        made = f"{minute(past.at)}  {counted(past.decisions or 0, 'decision')}" if past.at else "damaged"
        say((past.id, "bold"), f"  {made}  ", (past.state.replace("_", " "), "dim"))
    if not tunings:
        say("The judge has never been tuned.")


def _rollback(library: "Library", as_json: bool) -> None:
    undone = library.tuning.rollback()
    if as_json:
        print_json(undone)
        return
    left = next((past.id for past in library.tuning.history() if past.state == "in_force"), None)
    say(f"Rolled back {undone.id}. The next dream judges afresh, with {left or 'the untuned judge'}.")
