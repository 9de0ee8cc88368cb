"""Writes files just before the database commits, with a note that lets a crash between the two be undone."""

import json
import os
import uuid
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from librarian.agent_files.edit import atomic
from librarian.agent_files.edit.carry_over import carried_over, shows_edit
from librarian.domain.errors import BadInput, Refused, StoreError


class Write(NamedTuple):
    path: Path
    before: bytes | None  # None: there is no file
    after: bytes | None
    mode: int


def write_all(folder: Path, writes: Sequence[Write], log_head: str) -> Path:
    """All of the writes, or none. `log_head` is an audit hash that exists only if the database commits.

    Returns the note, for the caller to remove after the commit.
    """
    folder.mkdir(mode=0o700, exist_ok=True)
    note = folder / f"{uuid.uuid4().hex}.json"
    entries = [
        [str(w.path), *(d if d is None else b64encode(d).decode() for d in w[1:3]), w.mode] for w in writes
    ]
    with os.fdopen(os.open(note, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as stream:
        json.dump({"seal": log_head, "writes": entries}, stream)
        stream.flush()
        os.fsync(stream.fileno())
    atomic.sync_folder(folder)
    for done, write in enumerate(writes):
        try:
            atomic.replace(*write)
        except (atomic.ChangedMeanwhile, OSError) as error:
            with suppress(atomic.ChangedMeanwhile, OSError):  # if this fails too, the note stays for `repair`
                for earlier in writes[:done]:
                    _take_back(earlier)
                note.unlink()
            why = str(error.strerror).lower() if isinstance(error, OSError) else error
            raise Refused(
                f"cannot write {write.path}: {why}. Nothing was changed.", hint="try again"
            ) from None
    return note


def repair(folder: Path, committed: Callable[[str], bool]) -> None:
    """Undo the writes of every change that never committed. The caller holds the database's write lock."""
    for note in sorted(folder.glob("*.json")):
        # A note that is cut short was never acted on; one that is gone has just been cleared by its writer.
        with suppress(ValueError, FileNotFoundError):
            content = json.loads(note.read_bytes())
            if not committed(content["seal"]):
                _undo(note, content["writes"])
        note.unlink(missing_ok=True)


def _undo(note: Path, entries: Sequence[Any]) -> None:
    for path, before, after, mode in entries:
        old, new = (data if data is None else b64decode(data) for data in (before, after))
        try:
            _take_back(Write(Path(path), old, new, mode))
        except (atomic.ChangedMeanwhile, OSError) as error:
            raise StoreError(
                f"an edit of {path} was interrupted, and cannot be undone yet: {error}",
                hint=f"try again; to leave the file as it is, delete {note}",
            ) from None


def _take_back(write: Write) -> None:
    path, before, after, mode = write
    spare = atomic.spare_of(path)
    if (swapped := atomic.read(spare)) is not None:
        if swapped == before or (after or b"").startswith(swapped):
            spare.unlink()
        elif atomic.read(path) == after:  # the crash came just as an editor's save had been swapped out
            spare.replace(path)
            return
        else:
            atomic.set_aside(spare, path)
    current = atomic.read(path)
    if current == after:
        if path.parent.is_dir():
            atomic.replace(path, current, before, mode)
    elif before is not None and after is not None and current not in (None, before):
        with suppress(BadInput):
            if shows_edit(before, after, current or b""):
                atomic.replace(path, current, carried_over(after, before, current or b""), mode)
