"""The `librarian` command. A command parses, calls the library, and renders."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from itertools import takewhile

_INTERRUPTED = 130  # what a shell reports for Ctrl-C


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. No traceback reaches the user without `--debug`."""
    if arguments is None and sys.argv[1:2] == ["check"]:
        _collect_seldom()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["hook"] and arguments[1:] not in (["--help"], ["-h"]):
        from librarian.agents.hooks.run import run_hook

        run_hook(arguments[1:])

    from librarian.cli import output
    from librarian.cli.app import build_app
    from librarian.domain.errors import LibrarianError

    options = list(takewhile(lambda argument: argument != "--", arguments))
    if debug := "--debug" in options:
        arguments.remove("--debug")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        build_app(next(iter(arguments), None))(arguments, prog_name="librarian")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except BrokenPipeError:  # `| head`: Python would complain again as it flushed on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if debug:
            raise
        if not isinstance(error, LibrarianError):
            is_bug = not isinstance(error, OSError)
            hint = "run it again with --debug, and report what that prints" if is_bug else None
            error = LibrarianError(f"{type(error).__name__}: {error}", hint=hint)
        output.complain(error)
        if "--json" in options:
            output.print_json({"error": error.message, "hint": error.hint})
        sys.exit(1)


def _collect_seldom() -> None:
    """A check keeps nearly all that it makes, and then ends. Looking for garbage took a tenth of its time."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
