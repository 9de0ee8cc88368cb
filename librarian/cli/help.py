"""`--help` names the commands of a normal week, and `commands` lists them all."""

from collections import defaultdict
from typing import Any

import typer
from typer.core import TyperGroup

from librarian.cli.options import Json
from librarian.cli.output import print_json, say

_OF_A_WEEK = {
    "check": "Find the stale lines of a project's agent files. Writes nothing.",
    "init": "Track this machine's agent memory, and tidy it every night.",
    "review": "Clear the morning's queue, one key a decision.",
    "status": "See what waits, and how the last night went.",
    "dream": "Tidy now, without waiting for the night.",
    "log": "List the changes made.",
    "rollback": "Undo any of them.",
    "demo": "Try it on a sample store.",
    "commands": "List all the other commands.",
}


class ShortHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_OF_A_WEEK.items()))


def commands(context: typer.Context, as_json: Json = False) -> None:
    """List every command."""
    everything: Any = context.find_root().command
    subjects: dict[str, dict[str, str]] = defaultdict(dict)
    for name, command in everything.commands.items():
        subjects[command.rich_help_panel][name] = " ".join(command.help.partition("\n\n")[0].split())
    if as_json:
        print_json(subjects)
        return
    for subject, listed in subjects.items():
        say((subject, "bold"))
        for name, purpose in listed.items():
            say((f"  {name:11}", "cyan"), purpose.partition(". ")[0].rstrip(".") + ".")
        say()
    say("For a command's options: ", ("librarian COMMAND --help", "cyan"))
