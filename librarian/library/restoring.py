"""Puts a backup in the store's place, without bringing back what has been purged since."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from librarian.domain.errors import StoreError
from librarian.library.context import Context
from librarian.store import backups, erasing
from librarian.store.private import private_folder


def restore(context: Context, backup: Path) -> Path | None:
    database = context.database
    with database.explaining():
        private_folder(context.home)
        backups.check(backup)
        with database.dream_lock(), _less_the_purged(context, backup) as clean:
            kept = database.restore(clean, context.now())
    database.close()
    database.open()
    return kept


@contextmanager
def _less_the_purged(context: Context, backup: Path) -> Iterator[Path]:
    """A purge rewrites only the backups in its own home. Another is purged now, in a copy."""
    uids, marks = _purges(context)
    if not (uids or marks) or (context.database.path and context.database.path.samefile(backup)):
        yield backup
        return
    from librarian.library import purging

    with backups.working_copy(context.home, backup) as copy:
        purging.repeat_in(context.on_backup(copy), uids, marks)
        yield copy


def _purges(context: Context) -> tuple[set[str], set[str]]:
    """The memories' uids and the texts' fingerprints. A store that is missing or damaged knows of none."""
    if context.database.path is None or context.database.path.exists():
        with suppress(StoreError), context.database.read() as connection:
            return erasing.purged_uids(connection), erasing.fingerprints(connection)
    return set(), set()
