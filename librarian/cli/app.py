"""The commands, gathered in the order that `librarian commands` lists them."""

from importlib import import_module
from typing import Annotated

import typer

from librarian import __version__
from librarian.cli.help import ShortHelp

# By subject, the modules of this package and their commands. Each is a function, or a group of them.
_COMMANDS = {
    "Every day": {"daily.night": "review dream status", "daily.health": "health"},
    "Agents' files": {
        "daily.check": "check",
        "machine.init": "init",
        "machine.sources": "track untrack sources",
    },
    "The queue and the history, without the screen": {
        "daily.queue": "pending accept reject snooze propose",
        "daily.history": "log rollback",
    },
    "Memories": {
        "memories.edit": "add edit pin unpin archive unarchive",
        "memories.show": "list_ show",
        "memories.transfer": "import_ export",
    },
    "Serving agents": {
        "memories.recall": "recall feedback profile stale",
        "machine.agents": "setup hook reflect",
        "machine.serve": "mcp serve",
    },
    "The past, and forgetting": {
        "memories.forget": "supersede forget purge",
        "memories.timeline": "blame diff probe",
    },
    "Set-up and upkeep": {
        "machine.schedule": "schedule daemon",
        "machine.upkeep": "doctor verify backup restore migrate reindex",
        "machine.uninstall": "uninstall",
        "help": "commands",
    },
    "Trying and measuring": {
        "measure.replay": "demo replay",
        "measure.tune": "tune",
        "measure.evaluate": "classify eval_",
    },
}
_CONTEXTS = {"hook": {"allow_extra_args": True, "ignore_unknown_options": True}}  # a hook never fails


def build_app(command: str | None = None) -> typer.Typer:
    """`command` is the one about to run. `check` runs on every commit, and does not wait for the others."""
    app = typer.Typer(
        no_args_is_help=True,
        cls=ShortHelp,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top)
    for subject, modules in _COMMANDS.items():
        for module in (each for each in modules if command != "check" or each == "daily.check"):
            for attribute in modules[module].split():
                found = getattr(import_module(f"librarian.cli.{module}"), attribute)
                name = attribute.removesuffix("_")  # Python keeps `list`, `import` and `eval` for itself
                if isinstance(found, typer.Typer):
                    app.add_typer(found, name=name, rich_help_panel=subject)
                else:
                    app.command(name, rich_help_panel=subject, context_settings=_CONTEXTS.get(name))(found)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"dreaming-librarian {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    # `main` takes this flag from anywhere on the line; it is declared here for the help.
    debug: Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")] = False,
) -> None:
    """Tidies your coding agents' memories at night, asks about the rest in the morning, and can undo it."""
