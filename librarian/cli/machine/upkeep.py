"""`doctor`, `verify`, `backup`, `restore`, `migrate` and `reindex`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.cli.options import Json, Yes, open_library
from librarian.cli.output import confirm, print_json, progress_bar, say, warn
from librarian.text.strings import counted, one_line

if TYPE_CHECKING:
    from librarian.library import Library

_COLOURS = {"ok": "green", "note": "yellow", "failed": "red"}


def doctor(as_json: Json = False) -> None:
    """Check the database, the models, the schedule and the reasoner."""
    from librarian.daemon.checkup import check_schedule

    library = open_library()
    with progress_bar() as progress:
        checks = [*library.upkeep.checkup(progress=progress), check_schedule(library.home)]
    passed = all(check.result != "failed" for check in checks)
    if as_json:
        print_json({"passed": passed, "checks": checks})
    else:
        for check in checks:
            say((f"{check.result:8}", _COLOURS[check.result]), (f"{check.name:10}", "bold"), check.detail)
            if check.hint:
                say((f"{'':18}{check.hint}", "cyan"))
    if not passed:
        raise typer.Exit(1)


def verify(
    receipt: Annotated[
        Path | None, typer.Argument(help="A purge's receipt, to check in place of the store.")
    ] = None,
    key: Annotated[
        str | None, typer.Option(help="The signer's public key: hex, or a file that holds it.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check that the audit log is whole, and that every memory matches its trail. Or check a receipt."""
    if receipt:
        _verify_receipt(receipt, key, as_json)
        return
    problems = open_library().upkeep.verify()
    if as_json:
        print_json({"passed": not problems, "problems": problems})
    elif problems:
        for problem in problems:
            say(("problem: ", "red"), problem)
        say("To see the backups: ", ("librarian restore", "cyan"))
    else:
        say("The audit log is whole, and every memory matches its trail.")
    if problems:
        raise typer.Exit(1)


def _verify_receipt(path: Path, key: str | None, as_json: bool) -> None:
    checked = open_library().forgetting.check_receipt(path, key=key)
    if as_json:
        print_json(checked)
    elif checked.passed:
        for name, value in checked.statement.items():
            words = " ".join(map(str, value)) if isinstance(value, list) else str(value)
            say((f"{one_line(name):20}", "dim"), one_line(words, 400))
        say(f"The signature is good, by the key {checked.public_key}.")
        if not checked.key_is_known:
            say("That key came with the receipt. To know whose it is, get it from the signer and pass --key.")
        if checked.in_log:
            say("This store's log has that entry.")
        say("It proves what the key's holder stated, and not that no copy of the text exists anywhere.")
    else:
        for problem in checked.problems:
            say(("problem: ", "red"), problem)
    if not checked.passed:
        raise typer.Exit(1)


def backup(
    path: Annotated[
        Path | None, typer.Argument(help="A new file, or a folder. By default, in the home.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy the whole store: memories, queue and history."""
    made = open_library().upkeep.backup(path)
    if as_json:
        print_json({"path": made})
    else:
        say(f"Backed up to {made}")


def restore(
    path: Annotated[Path | None, typer.Argument(help="A backup. Without one, they are listed.")] = None,
    afresh: Annotated[bool, typer.Option("--afresh", help="Start an empty store instead.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Put a backup in the store's place. The store that it replaces is kept as another backup."""
    library = open_library()
    if path and afresh:
        raise typer.BadParameter("name a backup, or pass --afresh, but not both")
    if not (path or afresh):
        _list_backups(library, as_json)
        return
    confirm(f"Replace the whole store with {path or 'an empty one'}?", yes)
    kept = library.upkeep.restore(path, warn=warn) if path else library.upkeep.start_afresh()
    if as_json:
        print_json({"restored": path, "replaced": kept})
    else:
        done = f"Restored {path}." if path else "Started an empty store."
        say(done + (f" What it replaced is in {kept}" if kept else ""))


def _list_backups(library: "Library", as_json: bool) -> None:
    backups = library.upkeep.backups()
    if as_json:
        print_json(backups)
    elif backups:
        for known in backups:
            say(str(known))
        if sound := library.upkeep.latest_sound_backup():
            say("To restore the latest sound one: ", (f"librarian restore {sound.name}", "cyan"))
    else:
        say("No backups yet. `librarian backup` makes one, as does each dream that changes anything.")


def migrate(
    to: Annotated[str, typer.Option(metavar="URL", help="An empty PostgreSQL database, with pgvector.")],
    as_json: Json = False,
) -> None:
    """Copy the store, with its history, to PostgreSQL, and verify the copy. The store stays as it is."""
    library = open_library()
    with progress_bar() as progress:
        report = library.upkeep.migrate(to, progress=progress)
    if as_json:
        print_json(report)
        return
    memories, changes = counted(report.rows["memories"], "memory", "memories"), report.rows["changes"]
    say(f"Copied {memories} and {counted(changes, 'change')} to {report.target}.")
    say("Every row matches, and the copy's audit log is whole.")
    say(f"To use it, put this at the top of {library.home / 'config.toml'}, with that URL in full:")
    say(('database_url = "postgresql://…"', "cyan"))


def reindex(as_json: Json = False) -> None:
    """Rebuild what is derived: vectors, the models' answers, and judged pairs."""
    with progress_bar() as progress:
        report = open_library().upkeep.reindex(progress=progress)
    if as_json:
        print_json(report)
    else:
        say(f"Embedded {counted(report.embedded, 'text')} and judged {counted(report.candidates, 'pair')}.")
    for work in report.skipped:
        warn(f"skipped {work}")
    if report.skipped:
        raise typer.Exit(1)
