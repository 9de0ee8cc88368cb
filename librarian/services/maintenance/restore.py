"""Puts a backup, or an empty store, in the store's place, without bringing back what has been purged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

from librarian.domain.errors import StoreError
from librarian.services import purged_texts
from librarian.services.context import Context
from librarian.services.purge import finish
from librarian.store.changes import purge_record
from librarian.store.db import backups
from librarian.store.history import audit
from librarian.store.home.private import private_folder


def restore(context: Context, backup: Path, warn: Callable[[str], None]) -> Path | None:
    database = context.database
    with database.explaining():
        private_folder(context.home)
        backups.check(backup)
        with database.dream_lock():
            knows_its_purges = _learn_purges(context)
            with _without_purged(context, backup) as clean:
                kept = database.restore(clean, context.now())
        # A purge rewrites the backups in its own home, which on a server may be a teammate's.
        was_rewritten = database.path and backup.resolve().parent == backups.folder(context.home).resolve()
    if not (knows_its_purges or was_rewritten):
        warn(
            "no store could say what was purged after this backup. What this home has on record stays "
            "purged; a text that was purged from another home, or by an earlier release, may be back"
        )
    return kept


def start_afresh(context: Context) -> Path | None:
    with context.database.explaining():
        private_folder(context.home)
        private_folder(folder := backups.folder(context.home))
        with NamedTemporaryFile(dir=folder, prefix=".restore-") as empty:
            context.on_backup(Path(empty.name)).database.open()
            kept = restore(context, Path(empty.name), warn=lambda _: None)
        if last := backups.latest_sound(context.home):  # or the new store's backups would push it out
            backups.keep_for_good(last)
    return kept


def _learn_purges(context: Context) -> bool:
    """Put the store's purges on the home's record. False if it is new, lost or damaged, and cannot tell."""
    if context.database.path is None or context.database.path.exists():
        with suppress(StoreError):
            purged_texts.keep_record(context)
            finish.finish(context)
            with context.database.read() as connection:
                return audit.head(connection).id > 0
    return False


@contextmanager
def _without_purged(context: Context, backup: Path) -> Iterator[Path]:
    """A purge rewrites only the backups in its own home. Another is purged now, in a copy."""
    record, live = purge_record.of_home(context.home), context.database.path
    if not record or (live and live.exists() and live.samefile(backup)):
        yield backup
        return
    from librarian.services.purge import erase

    with backups.working_copy(context.home, backup) as copy:
        erase.repeat_in(context.on_backup(copy), record)
        yield copy
