"""`setup`, `hook` and `reflect`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from librarian.cli.lines import say_diffs, say_proposals
from librarian.cli.options import Json, Yes, home_path, open_library
from librarian.cli.output import confirm, print_json, say, warn
from librarian.domain.times import system_clock
from librarian.text.strings import counted


class Agent(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"

    @property
    def reader(self) -> str:
        """Its name in the table of agents."""
        return self.removesuffix("-code")


def setup(
    agent: Annotated[Agent, typer.Argument(case_sensitive=False, help="The agent to connect.")],
    only_print: Annotated[bool, typer.Option("--print", help="Show the change, and make none.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take them all out again.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Give an agent the hooks, the MCP server and the audit skill. It shows the change, and backs up."""
    from librarian.agents import plugin
    from librarian.agents.setup import carry_out, plan_setup

    edits = plan_setup(agent.reader, home_path(), remove=remove)
    diffs, backups = [edit.diff for edit in edits], []
    if not as_json:
        say_diffs(diffs)
    for note in filter(None, (edit.note for edit in edits)):
        warn(note)
    if remove and agent is Agent.CLAUDE_CODE and plugin.is_enabled():
        warn(f"the plugin has the hooks and the server too: `claude plugin uninstall {plugin.NAME}`")
    if os.environ.get("LIBRARIAN_DATABASE_URL") and not remove:
        config = home_path() / "config.toml"
        warn(f"an agent may not see LIBRARIAN_DATABASE_URL: put database_url in {config}")
    if written := bool(edits) and not only_print:
        confirm(f"Change {counted(len(edits), 'file')}?", yes)
        if not remove:
            open_library().queue.count()  # makes the database, which no hook does
        backups = carry_out(edits, system_clock())
    if as_json:
        print_json({"agent": agent, "files": diffs, "written": written, "backups": backups})
    elif not edits:
        say("There was nothing to remove." if remove else f"{agent} is set up already.")
    elif written:
        for backup in backups:
            say((f"Backed up as {backup}", "dim"))
        trust = " Codex runs a hook only once you have trusted it in /hooks." if agent is Agent.CODEX else ""
        say("Removed." if remove else f"Done, from the agent's next session.{trust}")


def hook(
    event: Annotated[str, typer.Argument(help="The agent's own name for it, such as SessionStart.")] = "",
    agent: Annotated[str, typer.Option(help="`claude` or `codex`. By default the input tells.")] = "",
) -> None:
    """Answer an agent's hook, whose JSON is on standard input. It always exits 0. `setup` wires it."""
    # `main` sends a hook on its way long before this, unless an option such as --debug came first.
    from librarian.agents.hooks.run import run_hook

    run_hook([event, *(("--agent", agent) if agent else ())])


def reflect(
    transcript: Annotated[Path, typer.Argument(readable=False, help="A Claude Code or Codex .jsonl file.")],
    scope: Annotated[str | None, typer.Option(help="By default, the project that it was in.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the proposals, and file none.")] = False,
    as_json: Json = False,
) -> None:
    """Propose your own corrections and preferences from a conversation, word for word."""
    proposals = open_library().reflect(transcript, scope=scope, dry_run=dry_run)
    if as_json:
        print_json(proposals)
        return
    say_proposals(proposals)
    if not proposals:
        say("It holds no correction or preference that is new.")
    elif not dry_run:
        say(f"Filed {counted(len(proposals), 'proposal')}. Next: ", ("librarian review", "cyan"))
