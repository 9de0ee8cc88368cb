"""`library.upkeep`: backups, verification, and rebuilding what is derived."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from librarian.domain.ports import Progress, no_progress
from librarian.services import purged_texts
from librarian.services.context import Context
from librarian.services.maintenance.doctor import Check, run_checks
from librarian.services.maintenance.migrate import MigrateReport, migrate
from librarian.services.maintenance.restore import restore, start_afresh
from librarian.store import verify
from librarian.store.changes.night import remember, take_snapshot
from librarian.store.db import backups
from librarian.store.db.model_cache import StoredCache
from librarian.store.home.key_files import ensure_secret
from librarian.store.queue.reader import QueueReader


@dataclass(frozen=True)
class ReindexReport:
    embedded: int
    candidates: int
    skipped: tuple[str, ...]  # work that a missing model prevented


class Upkeep:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._database = context.database

    def checkup(self, *, progress: Progress = no_progress) -> list[Check]:
        """Try the database and each model. A model that is missing is downloaded."""
        return list(run_checks(self._context, progress))

    def verify(self) -> list[str]:
        """Every way in which the store differs from its audit trail. None, in a sound store."""
        with self._database.read() as connection:
            return list(verify.problems(self._database, connection))

    def token(self, name: Literal["mcp"]) -> str:
        """The secret that the MCP server asks its clients for. It is made when first needed."""
        self._database.open()
        with self._database.explaining():
            return ensure_secret(self._context.home, f"{name}.key").hex()

    def backups(self) -> list[Path]:
        """The backups in the home, the latest first."""
        return backups.existing(self._context.home)[::-1]

    def latest_sound_backup(self) -> Path | None:
        return backups.latest_sound(self._context.home)

    def backup(self, target: Path | str | None = None) -> Path:
        self._database.open()
        with self._database.explaining():
            purged_texts.keep_keys(self._context)
            target = Path(target) if target else None
            home, now = self._context.home, self._context.now()
            return backups.manual(home, self._database.copy_to, self._database.name, target, now)

    def restore(self, backup: Path | str, *, warn: Callable[[str], None] = lambda _: None) -> Path | None:
        """Put a backup in the database's place, and return where the replaced database was kept.

        `warn` is told if the backup may hold purged text that this home does not know of.
        """
        backup = Path(backup)
        if not backup.exists():
            backup = next((known for known in self.backups() if known.name == str(backup)), backup)
        return restore(self._context, backup, warn)

    def start_afresh(self) -> Path | None:
        """As `restore`, with an empty store. The latest sound backup is never rotated away after this."""
        return start_afresh(self._context)

    def migrate(self, url: str, *, progress: Progress = no_progress) -> MigrateReport:
        """Copy the store, with its history, into an empty PostgreSQL database. The store stays as it is."""
        return migrate(self._context, url, progress)

    def reindex(self, *, progress: Progress = no_progress) -> ReindexReport:
        """Rebuild vectors and judged pairs. No memory or proposal changes."""
        from librarian.dream.planner import plan_dream
        from librarian.services.night import run

        context = self._context
        self._database.open()
        with self._database.explaining(), self._database.dream_lock():
            cache = StoredCache(self._database)
            cache.clear()
            with context.write() as (_, writer):
                writer.reindex()
            with context.read() as reader:
                snapshot, now = take_snapshot(QueueReader(reader)), reader.now
            judge = run.examiner(context, cache, progress)
            plan, examination = plan_dream(snapshot, judge, context.settings.dream, context.policy, now)
            with self._database.write() as connection:
                remember(connection, plan)
        return ReindexReport(examination.embedded, examination.candidates, examination.skipped)
