"""Copies a store, with its history, into another database."""

from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from sqlalchemy import Connection

from librarian.domain.errors import Refused, StoreError
from librarian.domain.ports import Progress
from librarian.services import purged_texts
from librarian.services.context import Context
from librarian.store import tables, verify
from librarian.store.changes import erase
from librarian.store.db import copy_rows
from librarian.store.db.open import database_for
from librarian.store.history import audit


@dataclass(frozen=True, kw_only=True)
class MigrateReport:
    source: str
    target: str  # without its password
    rows: dict[str, int]  # by table
    log_head: str  # the hash of the audit log's last entry, in both


def migrate(context: Context, url: str, progress: Progress) -> MigrateReport:
    """The copy is verified before it commits, and nobody can write to either store meanwhile."""
    source = context.database
    if source.path and not source.path.exists():
        raise Refused(f"there is no store in {context.home} to copy", hint="check LIBRARIAN_HOME")
    with closing(database_for(context.home, context.now, url)) as target:
        with context.read() as reader:
            if copy_rows.is_empty(reader.connection):
                raise Refused(f"{source.name} is empty, so there is nothing to copy")
        target.open(even_if_lost=True)
        with target.read() as there:  # before any lock, since it may be this very store
            _require_empty(there, target.name)
        with source.explaining(), source.dream_lock(), context.write(commit=False) as (reader, _):
            here = reader.connection
            progress("verifying", 0, 0)
            if problem := next(verify.problems(source, here), None):
                raise Refused(
                    f"the store does not verify: {problem}. Nothing was copied.", hint="librarian verify"
                )
            with target.write() as there:
                _require_empty(there, target.name)
                erase.share_keys(there, purged_texts.keys_of(context, here))
                rows = copy_rows.copy_rows(here, there, tables.metadata.sorted_tables, progress)
                problems = chain(copy_rows.differences(here, there, progress), verify.problems(target, there))
                if problem := next(problems, None):
                    raise StoreError(f"the copy is not the same as the store: {problem}. It was not kept.")
            return MigrateReport(
                source=source.name, target=target.name, rows=rows, log_head=audit.head(here).hash
            )


def _require_empty(connection: Connection, name: str) -> None:
    if not copy_rows.is_empty(connection):
        raise Refused(f"{name} holds a store already. Nothing was copied.", hint="name an empty database")
