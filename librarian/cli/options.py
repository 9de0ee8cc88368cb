"""What several commands share: options, and the way to the library."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from librarian.domain.fields import check_scope
from librarian.plain_settings import home_folder

if TYPE_CHECKING:
    from librarian.library import Library

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Answer any confirmation with yes.")]
Limit = Annotated[int | None, typer.Option("--limit", "-n", min=0, max=10**9, help="At most this many.")]
AsOf = Annotated[
    str | None, typer.Option(metavar="TIME", help="As it was at a time, `yesterday`, or after d3 or c41.")
]
ScopeFilter = Annotated[str | None, typer.Option("--scope", help="Only this scope.")]
TextFilter = Annotated[str | None, typer.Option("--text", help="Only those that hold this text.")]


def home_path() -> Path:
    """As `settings.default_home`, which `--help` should not wait to import."""
    return Path(home_folder())


def open_library() -> "Library":
    from librarian.library import Library

    return Library()


def note_working_project(library: "Library") -> None:
    """If the command runs in a repository, the nights then know where to check that project's memories."""
    with suppress(OSError):  # the folder has been deleted
        library.note_project(Path.cwd())


def optional_scope(scope: str | None) -> str | None:
    return None if scope is None else check_scope(scope)
