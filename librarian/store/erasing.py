"""Finds a text in a database, and takes it out of every table. The one thing that cannot be undone."""

import hashlib
import json
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Table, select

from librarian.domain.change import Change
from librarian.domain.files import Patch
from librarian.domain.ids import number
from librarian.domain.memory import GLOBAL, PURGED, Memory, State
from librarian.domain.proposal import ProposalState
from librarian.domain.text import digest, exact_form
from librarian.store import patches, tables
from librarian.store.memories import MemoryReader
from librarian.store.sql import batches, insert_missing, next_id
from librarian.store.tables import changes, members, memories, origins, proposals, revisions
from librarian.store.writer import Arrival, Writer

Scrub = Callable[[str, bytes], bytes]
"""Takes a file's path and bytes, and gives the bytes without the lines that are being erased."""

_WORDED = ("text", "heading", "key", "scope")


@dataclass(frozen=True, kw_only=True)
class Erasure:
    uids: frozenset[str]  # the memories that go whole
    texts: frozenset[str]  # each wording that they have had
    needles: frozenset[str]  # what must not be left anywhere else
    literal: bool = False  # whether every memory that holds a needle goes too

    def is_in(self, value: Any) -> bool:
        if isinstance(value, dict):
            return self.is_in(list(value.values()))
        if isinstance(value, list | tuple):
            return any(map(self.is_in, value))
        return isinstance(value, str) and any(needle in value for needle in self.needles)


def fingerprint(key: bytes, text: str) -> str:
    """Shows that a text was purged to whoever has the key and the text, and nothing to anyone else."""
    return hashlib.blake2b(exact_form(text).encode(), key=key, digest_size=16).hexdigest()


def fingerprints(connection: Connection) -> set[str]:
    return set(connection.scalars(select(tables.fingerprints.c.fingerprint)))


def lives(connection: Connection) -> Iterator[tuple[Any, list[dict[str, Any]]]]:
    """Each memory's row, and the words of all its states and its origin, the present ones first."""
    past = defaultdict(list)
    for id, before in connection.execute(select(revisions.c.memory_id, revisions.c.before)):
        past[id].append({name: before.get(name) for name in (*_WORDED, "tags")})
    o = origins.c
    query = select(memories, o.source, o.external_id, o.heading.label("found_under")).outerjoin(origins)
    for row in connection.execute(query.where(memories.c.purged_by.is_(None))).mappings().all():
        present = {name: row[name] for name in (*_WORDED, "tags")}
        yield row, [present, *past[row["id"]], {name: row[name] for name in ("external_id", "found_under")}]


def affected(connection: Connection, erasure: Erasure) -> tuple[dict[int, set[str]], set[int]]:
    """The memories to erase, each with its wordings, and those of them that carry on under a new id.

    One carries on if only its past, its tags or its heading held the text: its old id and history go.
    """
    erased, carried = {}, set()
    for row, words in lives(connection):
        wordings = {state["text"] for state in words if "text" in state}
        named = row["uid"] in erasure.uids
        if named or erasure.is_in(words if erasure.literal else [state.get("heading") for state in words]):
            erased[row["id"]] = wordings
            if not named and row["state"] == State.ACTIVE and not erasure.is_in([row["text"], row["scope"]]):
                carried.add(row["id"])
    return erased, carried


def erase(
    reader: MemoryReader, writer: Writer, erasure: Erasure, marks: Iterable[str], scrub: Scrub
) -> Change:
    connection = writer.connection
    erased, carried = affected(connection, erasure)
    old = reader.by_number(erased)
    heirs = enumerate(sorted(carried), next_id(connection, memories))
    arrivals = [_carried_on(connection, old[id], heir, erasure) for heir, id in heirs]
    for batch in batches(erased):
        for table in (
            revisions,
            origins,
            tables.uses,
            tables.holds,
            tables.probes,
            tables.marks,
            tables.patches,
        ):
            connection.execute(table.delete().where(table.c.memory_id.in_(batch)))
        for side in tables.links.c["loser_id", "winner_id"]:
            connection.execute(tables.links.delete().where(side.in_(batch)))
    change = writer.purge(old.values(), arrivals)
    writer.reindex()

    _erase_proposals(connection, erased.keys(), erasure)
    for digests in batches({digest(text) for wordings in erased.values() for text in wordings}):
        connection.execute(tables.vectors.delete().where(tables.vectors.c.digest.in_(digests)))
    connection.execute(tables.answers.delete())  # some are filed under parts of texts, which cannot be told
    for table in (tables.probes, tables.active_days, tables.links):
        for where in _holding(connection, table, erasure):
            connection.execute(table.delete().filter_by(**where))
    for where in _holding(connection, tables.dreams, erasure):
        connection.execute(tables.dreams.update().filter_by(**where).values(warnings=[]))
    _erase_from_files(connection, scrub)
    insert_missing(connection, tables.fingerprints, [{"fingerprint": mark} for mark in marks])
    return change


def _carried_on(connection: Connection, memory: Memory, heir: int, erasure: Erasure) -> Arrival:
    def clean(value: str | None) -> str | None:
        return None if erasure.is_in(value) else value

    uid, tags = uuid.uuid4().hex, tuple(filter(clean, memory.tags))
    heading = memory.heading and " > ".join(filter(clean, memory.heading.split(" > ")))
    new = replace(memory, id=f"m{heir}", tags=tags, heading=clean(heading or None), key=clean(memory.key))
    found = connection.execute(select(origins).where(origins.c.memory_id == number(memory.id, "m"))).first()
    cleaned = {"key": uid, "text_digest": digest(new.text), "heading": new.heading}
    cleaned["external_id"] = clean(memory.external_id)
    return Arrival(new, uid, found._asdict() | cleaned if found else None)


def _holding(connection: Connection, table: Table, erasure: Erasure) -> list[dict[str, Any]]:
    """The keys of the rows that hold a needle."""
    rows = connection.execute(select(table)).mappings()
    return [{c.name: row[c.name] for c in table.primary_key} for row in rows if erasure.is_in(dict(row))]


def _erase_proposals(connection: Connection, erased: Collection[int], erasure: Erasure) -> None:
    numbers = {where["id"] for where in _holding(connection, proposals, erasure)}
    for batch in batches(erased):
        numbers.update(
            connection.scalars(select(members.c.proposal_id).where(members.c.memory_id.in_(batch)))
        )
        made_by = select(tables.change_items.c.change_id).where(tables.change_items.c.memory_id.in_(batch))
        numbers.update(connection.scalars(select(changes.c.proposal_id).where(changes.c.id.in_(made_by))))
        connection.execute(
            members.update().where(members.c.memory_id.in_(batch)).values(seen="", exact_digest="")
        )
    for batch in batches(numbers - {None}):
        for row in connection.execute(select(proposals).where(proposals.c.id.in_(batch))).all():
            values: dict[str, Any] = {"evidence": [], "group_name": None}
            if erasure.is_in(row.scope):
                values["scope"] = GLOBAL
            if row.draft:
                values |= {
                    "draft": {"text": PURGED, "type": row.draft["type"], "tags": []},
                    "fingerprint": None,
                }
                if row.state == ProposalState.PENDING:
                    values["state"] = ProposalState.OUTDATED
            connection.execute(proposals.update().where(proposals.c.id == row.id).values(values))


def _erase_from_files(connection: Connection, scrub: Scrub) -> None:
    """Our copies of tracked files lose those lines too. The patches on them still apply, around the gap."""
    for file in connection.execute(select(tables.files).where(tables.files.c.content.is_not(None))).all():
        data = patches.read_content(connection, file.content) or b""
        if (clean := scrub(file.path, data)) != data:
            values = {"content": patches.save_content(connection, clean)}
            connection.execute(tables.files.update().where(tables.files.c.id == file.id).values(values))
    for change in connection.scalars(select(tables.patches.c.change_id).distinct()).all():
        made = patches.of_changes(connection, [change])
        cleaned = [
            Patch.between(
                p.memory,
                p.path,
                p.before and scrub(p.path, p.before),
                p.after and scrub(p.path, p.after),
                p.mode,
            )
            for p in made
        ]
        if any(
            (new.before, new.after) != (old.before, old.after) for new, old in zip(cleaned, made, strict=True)
        ):
            connection.execute(tables.patches.delete().where(tables.patches.c.change_id == change))
            patches.save(connection, change, cleaned, scrubbed=True)
    for content in connection.scalars(select(tables.contents.c.digest)).all():
        patches.drop_unused_content(connection, content)


def spellings(needles: Iterable[str]) -> set[bytes]:
    """The bytes that a needle becomes in a log, a spool or a database."""
    forms = (
        form for n in needles for form in (n, json.dumps(n)[1:-1], json.dumps(n, ensure_ascii=False)[1:-1])
    )
    return {form.encode() for form in forms}
