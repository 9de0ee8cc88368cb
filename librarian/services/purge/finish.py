"""What follows a purge's commit: rewriting the store's files, and the receipt.

A purge leaves a note just before it commits. If it is killed or runs out of disk after that, the next
purge, dream or restore finds the note and does the rest.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from librarian.domain.change import Change
from librarian.domain.errors import StoreError
from librarian.domain.ids import number
from librarian.services.context import Context
from librarian.services.purge import receipts
from librarian.store.changes import purge_record
from librarian.store.db.database import SAFE
from librarian.store.history import audit
from librarian.store.home.private import write_whole

Facts = dict[str, Any]
"""What a receipt states. It holds no text."""

TO_FINISH = "the same `librarian purge`, or the next dream, finishes it"
_NOTE = ".unfinished"


@dataclass(frozen=True, kw_only=True)
class PurgeReport:
    change: Change
    purged: tuple[str, ...]
    receipt: Path
    backups: int  # rewritten without it, or deleted if they could not be opened
    files: tuple[str, ...]
    traces: tuple[str, ...]  # where a last search of the home still found it
    out_of_reach: str | None = None  # what may hold it and was not searched, if the store is on a server
    unfinished: str | None = None  # why the store's own files may still hold it, and what to do


def leave_note(home: Path, facts: Facts) -> None:
    write_whole(_note(home, facts), json.dumps(facts))


def _note(home: Path, facts: Facts) -> Path:
    return home / purge_record.FOLDER / f"{facts['log_head']}{_NOTE}"


def _notes(home: Path) -> list[Path]:
    return sorted((home / purge_record.FOLDER).glob(f"*{_NOTE}"))


def unfinished(context: Context) -> list[Facts]:
    """The purges that have committed and not ended."""
    found = []
    for note in _notes(context.home):
        # The note goes when its purge ends, which may be now.
        with context.database.read() as connection, suppress(FileNotFoundError):
            if audit.holds(connection, note.stem):
                found.append(json.loads(note.read_bytes()))
    return found


def finish(context: Context) -> list[PurgeReport]:
    """End those. The text is no longer known, so the home is not searched. The caller holds the lock."""
    waiting = unfinished(context)
    for note in set(_notes(context.home)) - {_note(context.home, facts) for facts in waiting}:
        note.unlink()  # its purge never committed
    return [sign(context, facts, compact(context)) for facts in waiting]


def compact(context: Context) -> StoreError | None:
    """A failure is returned, since the text has been erased all the same and the receipt is still due."""
    try:
        context.database.compact()
    except StoreError as error:
        return error
    return None


def sign(
    context: Context,
    facts: Facts,
    failure: StoreError | None,
    files: tuple[str, ...] = (),
    traces: tuple[str, ...] | None = None,
) -> PurgeReport:
    """`failure` is that of `compact`, and `traces` is None if the home was not searched."""
    left = {"home_files_left": None if traces is None else len(traces), "tables_rewritten": failure is None}
    # A server's files are left to its owner: to try again each night would hold up the whole team.
    retried = failure is not None and context.database.path is not None
    try:
        with context.database.explaining():
            receipt = receipts.write_receipt(context.home, facts | left)
            if not retried:
                _note(context.home, facts).unlink(missing_ok=True)
            with context.database.read() as connection:
                (entry,) = audit.read_entries(connection, [number(facts["change"], "c")])
    except StoreError as error:
        raise StoreError(
            f"{facts['change']} has erased the text, but its receipt is still to come: {cause(error)}",
            hint=f"{error.hint}; {TO_FINISH}",
        ) from error
    why = None
    if failure and retried:
        why = (
            f"the text is erased, but the store's file was not rewritten: {cause(failure)}. "
            f"Later, {TO_FINISH}"
        )
    elif failure:
        why = f"{cause(failure)}: {failure.hint}"
    return PurgeReport(
        change=entry.change(),
        purged=tuple(facts["memories"]),
        receipt=receipt,
        backups=facts["backups"],
        files=files,
        traces=traces or (),
        out_of_reach=facts.get("out_of_reach"),
        unfinished=why,
    )


def cause(error: StoreError) -> str:
    """Without its assurance that nothing was changed, which is true of one step and not of a purge."""
    return error.message.removesuffix(SAFE).rstrip(". ")
