"""The commands, gathered in the order that `librarian commands` lists them."""

from importlib import import_module
from typing import Annotated

import typer

from librarian import __version__
from librarian.cli.help import ShortHelp

# Modules of this package, each with a function `register`.
_GROUPS = (
    "daily.night",
    "daily.health",
    "daily.check",
    "machine.init",
    "machine.sources",
    "daily.queue",
    "daily.history",
    "memories.edit",
    "memories.show",
    "memories.transfer",
    "memories.recall",
    "machine.agents",
    "machine.serve",
    "memories.forget",
    "memories.timeline",
    "machine.schedule",
    "machine.upkeep",
    "machine.uninstall",
    "help",
    "measure.replay",
    "measure.tune",
    "measure.evaluate",
)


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
    for group in ("daily.check",) if command == "check" else _GROUPS:
        import_module(f"librarian.cli.{group}").register(app)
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
