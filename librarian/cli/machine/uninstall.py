"""`uninstall`."""

import shlex
import sys
from pathlib import Path

import typer

from librarian.cli.machine.agents import Agent
from librarian.cli.options import Json, Yes, home_path
from librarian.cli.output import confirm, print_json, say, warn
from librarian.daemon.presence import daemon_running
from librarian.daemon.schedules import installed_schedules, remove_schedule
from librarian.domain.errors import LibrarianError
from librarian.domain.times import system_clock
from librarian.extras import distribution


def uninstall(yes: Yes = False, as_json: Json = False) -> None:
    """Remove the schedule, the hooks and the MCP entries. Your files and the store stay."""
    from librarian.agents import plugin
    from librarian.agents.setup import Edit, carry_out, plan_setup

    home, failures = home_path(), list[str]()
    schedules, edits = installed_schedules(home), list[Edit]()
    for agent in Agent:
        try:  # one agent's broken file must not keep the rest in place
            edits += plan_setup(agent.reader, home, remove=True)
        except LibrarianError as error:
            failures.append(error.message)
    for kind in schedules:
        say(f"The nightly dream, in {kind}", err=as_json)
    for edit in edits:
        say(f"The librarian's part of {edit.path}", err=as_json)
    if schedules or edits:
        confirm("Remove these?", yes)

    removed, files = [], []
    for kind in schedules:
        try:
            removed += [kind] if remove_schedule(kind, home) else []
        except LibrarianError as error:
            failures.append(error.message)
    for edit in edits:
        try:
            carry_out([edit], system_clock())
            files.append(edit.path)
        except LibrarianError as error:
            failures.append(error.message)

    warnings = failures + [edit.note for edit in edits if edit.note]
    if plugin.is_enabled():
        warnings.append(f"the Claude Code plugin is still on: `claude plugin uninstall {plugin.NAME}`")
    if daemon_running(home):
        warnings.append("a `librarian daemon` or `serve` that you started is still running")
    for warning in warnings:
        warn(warning)
    if as_json:
        print_json({"schedules": removed, "files": files, "home": home, "warnings": warnings})
    else:
        if not failures:
            say("Removed." if removed or files else "No schedule, hook or MCP entry was installed.")
        _say_what_stays(home, has_backups=bool(files))
    if failures:
        raise typer.Exit(1)


def _say_what_stays(home: Path, *, has_backups: bool) -> None:
    from librarian.settings import load_settings

    if home.exists():
        say(f"The store, with its history and backups, stays in {home}. Delete that folder to be rid of it.")
    if has_backups:
        say("Copies of the agents' settings from before stay beside them, as *.librarian-backup-*.")
    if load_settings(home).database_url:
        say("The memories in your PostgreSQL database stay there.")
    say("To remove the program: ", (_removal(), "cyan"))


def _removal() -> str:
    """Tools that install a program leave their own record in its environment."""
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return f"pipx uninstall {distribution()}"
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return f"uv tool uninstall {distribution()}"
    return f"{shlex.quote(sys.executable)} -m pip uninstall {distribution()}"
