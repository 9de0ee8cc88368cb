"""The commands, gathered in the order that `--help` lists them."""

from importlib import import_module
from typing import Annotated

import typer

# Modules of this package, each with a function `register`.
_GROUPS = (
    "daily",
    "health",
    "checking",
    "starting",
    "sources",
    "queue",
    "history",
    "memories",
    "showing",
    "transfer",
    "recalling",
    "connecting",
    "serving",
    "forgetting",
    "timeline",
    "scheduling",
    "upkeep",
    "replaying",
    "tuning",
    "judging",
)


def build_app(command: str | None = None) -> typer.Typer:
    """`command` is the one about to run. `check` runs on every commit, and does not wait for the others."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top)
    for group in ("checking",) if command == "check" else _GROUPS:
        import_module(f"librarian.cli.{group}").register(app)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"dreaming-librarian {version('dreaming-librarian')}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    # `main` takes this flag from anywhere on the line; it is declared here for the help.
    debug: Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")] = False,
) -> None:
    """Tidies your coding agents' memories at night, asks about the rest in the morning, and can undo it.

    New here? Try `librarian demo`.
    """
