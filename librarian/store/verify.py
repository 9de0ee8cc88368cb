"""Checks that the audit log is whole, and that every memory is what its trail says."""

import zlib
from collections.abc import Iterator

from sqlalchemy import Connection, func, select

from librarian.domain.change import ChangeAction
from librarian.store import tables
from librarian.store.db.database import Database
from librarian.store.files import patches
from librarian.store.history.audit import FIRST_PREVIOUS, last_purges, read_entries
from librarian.store.queue import flaws
from librarian.store.sql import batches
from librarian.store.states import keyed_digest, stored_form
from librarian.store.tables import change_items, changes, dreams, memories, revisions


def problems(database: Database, connection: Connection) -> Iterator[str]:
    yield from database.faults(connection)
    yield from _log_problems(connection)
    yield from _memory_problems(connection)
    yield from _patch_problems(connection)


def _log_problems(connection: Connection) -> Iterator[str]:
    last, previous = 0, FIRST_PREVIOUS
    for batch in batches(connection.scalars(select(changes.c.id).order_by(changes.c.id)).all(), 50):
        for entry in read_entries(connection, batch):
            if entry.id != last + 1:
                span = f"c{last + 1} is" if entry.id == last + 2 else f"c{last + 1} to c{entry.id - 1} are"
                yield f"{span} missing from the audit log"
            elif entry.previous != previous:
                yield f"c{entry.id} does not follow from the entry before it: one of the two was altered"
            if entry.hash != entry.computed_hash():
                yield f"c{entry.id} was altered in the audit log"
            last, previous = entry.id, entry.hash
    named = (change_items.c.change_id, revisions.c.change_id, memories.c.revision, dreams.c.last_change)
    if (latest := max(connection.scalar(select(func.max(column))) or 0 for column in named)) > last:
        span = f"c{latest} is" if latest == last + 1 else f"c{last + 1} to c{latest} are"
        yield f"{span} missing from the end of the audit log"


def _memory_problems(connection: Connection) -> Iterator[str]:
    i, r, purges = change_items.c, revisions.c, last_purges(connection)
    numbers = set(connection.scalars(select(memories.c.id).union(select(i.memory_id))))
    for batch in batches(sorted(numbers)):
        rows = {row.id: row for row in connection.execute(select(memories).where(memories.c.id.in_(batch)))}
        trail = (
            select(i.memory_id, i.change_id, i.before, i.after, r.before)
            .outerjoin(revisions, (r.memory_id == i.memory_id) & (r.change_id == i.change_id))
            .where(i.memory_id.in_(batch))
            .order_by(i.change_id)
        )
        last: dict[int, tuple[int, str | None]] = {}
        for id, change, before, after, revision in connection.execute(trail):
            if before != last.get(id, (0, None))[1]:
                yield f"m{id} was altered outside the librarian before c{change}"
            has_revision = before and id in rows and change > purges.get(id, 0)
            if has_revision and (revision is None or keyed_digest(revision, rows[id].salt) != before):
                fault = "missing" if revision is None else "altered"
                yield f"the revision of m{id} before c{change} is {fault}"
            last[id] = (change, after)
        for id in batch:
            if id not in rows:
                yield f"m{id} is missing, though c{last[id][0]} left it in the store"
            elif rows[id].purged_by and not (rows[id].purged_by == rows[id].revision == purges.get(id)):
                yield f"m{id} is hidden as purged, but no purge erased it"
            elif id not in last:
                yield f"m{id} has no audit trail"
            elif (rows[id].revision, keyed_digest(stored_form(rows[id]._mapping), rows[id].salt)) != last[id]:
                yield f"m{id} is not as c{last[id][0]} left it"


def _patch_problems(connection: Connection) -> Iterator[str]:
    edits = select(*changes.c["id", "attachment", "proposal_id"]).where(changes.c.attachment.is_not(None))
    purges = last_purges(connection)
    purging = changes.c.action == ChangeAction.PURGE
    last_purge = connection.scalar(select(func.max(changes.c.id)).where(purging)) or 0
    scrubbed = set(connection.scalars(select(tables.patches.c.change_id).where(tables.patches.c.scrubbed)))
    for change, attachment, proposal in connection.execute(edits).all():
        touched = select(change_items.c.memory_id).where(change_items.c.change_id == change)
        query = select(memories.c.id, memories.c.salt).where(memories.c.id.in_(touched))
        salts = dict(connection.execute(query).all())
        if any(purges.get(id, 0) > change for id in salts) or (change in scrubbed and change < last_purge):
            continue
        try:
            made = patches.of_changes(connection, [change])
            whole = patches.attachment(made, salts, flaws.salt_of(connection, proposal)) == attachment
        except zlib.error:
            whole = False
        if not whole:
            yield f"the record of what c{change} did to a file is missing or altered"
