"""Keeps `edit` proposals with their lines as a file changes, and outdates those whose lines do."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from librarian.agent_files.edit.line_edits import line_numbers
from librarian.agent_files.parse.text import Text
from librarian.domain.files import Patch
from librarian.store.files import patches, tracked
from librarian.store.queue import flaws
from librarian.store.queue.flaw_places import relocated


def follow(connection: Connection, patch: Patch) -> None:
    """After an edit by the librarian. If it is a fix or its undoing, the line's other flaws stay with it."""
    if filed := flaws.of_file(connection, patch.path):
        old, new = bare_lines(patch.before), bare_lines(patch.after)
        unchanged, replaced = line_numbers(old, new)
        now = relocated(filed, new, unchanged, replaced if patch.memory is None else {})
        flaws.save(connection, [each for each, was in zip(now, filed, strict=True) if each != was])


@contextmanager
def follow_hand_edits(connection: Connection) -> Iterator[None]:
    """Around the step that records what people have done to their files."""
    flawed = flaws.contents_with_flaws(connection)
    before = {path: patches.read_content(connection, content) for path, content in flawed.items()}
    known = {path: file.content for path, file in tracked.known_files(connection).items()} if flawed else {}
    yield
    files = tracked.known_files(connection) if flawed else {}
    changed = {path: file for path, file in files.items() if file.content != known.get(path)}
    if not (paths := sorted(changed.keys() & flawed.keys())):
        return
    after = {
        path: bare_lines(patches.read_content(connection, file.content)) for path, file in changed.items()
    }
    for path, filed in [(path, flaws.of_file(connection, path)) for path in paths]:
        old = bare_lines(before[path])
        beside = {other: after[other] for other in changed if changed[other].scope == changed[path].scope}
        if (name := _new_name(path, old, beside)) != path:
            flaws.set_file(connection, filed, changed[name].id)
            filed = [replace(each, flaw=replace(each.flaw, source=name)) for each in filed]
        now = relocated(filed, after[name], line_numbers(old, after[name])[0], {})
        flaws.save(connection, [each.to_recheck() for each in now])


def bare_lines(data: bytes | None) -> list[str]:
    return Text.of(data or b"").bare_lines


def _new_name(path: str, old: list[str], files: Mapping[str, list[str]]) -> str:
    """The file that now has most of the old lines, if this one has lost them.

    That covers a rename, and a CLAUDE.md that stays behind as a link or an import.
    """
    said = set(filter(str.strip, old))
    holders = (name for name in (path, *sorted(files)) if 2 * len(said.intersection(files[name])) > len(said))
    return next(holders, path)
