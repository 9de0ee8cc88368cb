"""Keeps `edit` proposals with their lines as a file changes, and outdates those whose lines do."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from librarian.domain.relocation import relocated
from librarian.sources.agent_files.line_edits import line_numbers
from librarian.sources.agent_files.text import Text, bare
from librarian.store import flaws, patches


def follow(
    connection: Connection, path: str, before: bytes | None, after: bytes | None, *, fix: bool
) -> None:
    """If the change is a `fix` or its undoing, the other flaws of that line stay with it."""
    if filed := flaws.of_file(connection, path):
        old, new = ([bare(line) for line in Text.of(data or b"").lines] for data in (before, after))
        unchanged, replaced = line_numbers(old, new)
        now = relocated(filed, new, unchanged, replaced if fix else {})
        flaws.save(connection, [each for each, was in zip(now, filed, strict=True) if each != was])


@contextmanager
def following(connection: Connection) -> Iterator[None]:
    """Around the step that records what people have done to their files."""
    known = flaws.contents_with_flaws(connection)
    before = {path: patches.read_content(connection, content) for path, content in known.items()}
    yield
    for path, content in flaws.contents_with_flaws(connection).items():
        if content != known[path]:
            follow(connection, path, before[path], patches.read_content(connection, content), fix=False)
