"""`schedule` and `daemon`."""

from typing import Annotated

import typer

from librarian.cli.options import Json, home_path
from librarian.cli.output import print_json, say
from librarian.daemon.nightly import run_daemon
from librarian.daemon.schedules import (
    default_schedule,
    install_schedule,
    installed_schedules,
    remove_schedule,
)
from librarian.daemon.units import ScheduleKind, schedule_text


def schedule(
    kind: Annotated[
        ScheduleKind | None,
        typer.Argument(case_sensitive=False, help="By default, the one that this machine runs."),
    ] = None,
    install: Annotated[
        bool, typer.Option("--install", help="Install and start it for your account.")
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Stop and remove it.")] = False,
    as_json: Json = False,
) -> None:
    """Dream every night: print or install a systemd unit, a crontab line or a launchd agent."""
    if install and remove:
        raise typer.BadParameter("give --install or --remove, not both")
    home = home_path()
    if remove:
        kinds = [kind.value] if kind else installed_schedules(home)
        removed = [each for each in kinds if remove_schedule(each, home)]
        if as_json:
            print_json({"removed": removed})
        else:
            say(f"Removed the {' and '.join(removed)} schedule." if removed else "There was none to remove.")
        return
    kind = kind or default_schedule()
    text = schedule_text(kind, home)
    place = install_schedule(kind, home) if install else None
    if as_json:
        print_json({"kind": kind, "text": text, "installed": place})
    elif place:
        say(f"Installed in {place}.")
        say("To see how the nights go: ", ("librarian status", "cyan"))
    else:
        typer.echo(text, nl=False)  # exactly as it is, since it may be piped into a file
        say("To install it: ", (f"librarian schedule {kind} --install", "cyan"), err=True)


def daemon() -> None:
    """Stay running, and dream once a night. `schedule` sets this up for you."""
    run_daemon(home_path())
