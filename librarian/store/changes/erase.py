"""Finds a text in a database, and takes it out of every table. The one thing that cannot be undone."""

import hashlib
import json
import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Column, Connection, case, select

from librarian.domain.change import Change, ChangeAction
from librarian.domain.files import Patch
from librarian.domain.ids import number
from librarian.domain.memory import PURGED, Memory, State
from librarian.domain.proposal import FINISHED, ProposalState
from librarian.store import tables
from librarian.store.files import patches
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import flaws
from librarian.store.sql import batches, delete_in, insert_missing, is_postgres, select_in
from librarian.store.tables import changes, members, memories, origins, proposals, revisions
from librarian.store.writer import Writer
from librarian.text.strings import digest, exact_digest, exact_form
from librarian.text.terms import query_terms, words_of

Scrub = Callable[[str, bytes], bytes]
"""Takes a file's path and bytes, and gives the bytes without the lines that are being erased."""

_WORDED = ("text", "heading", "key")  # not the scope, whose name says nothing of what a memory holds


@dataclass(frozen=True, kw_only=True)
class Erasure:
    uids: frozenset[str]  # the memories that go whole
    texts: frozenset[str]  # each wording that they have had
    needles: frozenset[str]  # what must not be left anywhere else
    banned: frozenset[str]  # the texts that may not come back: those that no other memory still says
    literal: bool = False  # whether every memory that holds a needle goes too
    cleaned: frozenset[str] = frozenset()  # the uids of memories that an earlier purge cleaned

    def is_in(self, value: Any, *, any_case: bool = False) -> bool:
        fold = str.casefold if any_case else str
        return any(fold(needle) in fold(text) for text in strings_in(value) for needle in self.needles)


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings_in(part)


def drafts(connection: Connection) -> list[str]:
    """The texts of all proposed memories, and the reasons and fixes that agents have filed."""
    suggested = proposals.c.filed_by.is_not(None)
    reasons = connection.scalars(select(proposals.c.evidence).where(suggested))
    edits = (filed.flaw for filed in flaws.read(connection, suggested))
    return [
        *(draft["text"] for draft in connection.scalars(select(proposals.c.draft)) if draft),
        *(reason["detail"] for evidence in reasons for reason in evidence),
        *(words for flaw in edits for words in (flaw.why, flaw.fix) if words),
    ]


def fingerprint(key: bytes, text: str) -> str:
    """Shows that a text was purged to whoever has the key and the text, and nothing to anyone else."""
    return hashlib.blake2b(exact_form(text).encode(), key=key, digest_size=16).hexdigest()


def fingerprints(connection: Connection) -> set[str]:
    return set(connection.scalars(select(tables.fingerprints.c.fingerprint)))


def add_fingerprints(connection: Connection, marks: Iterable[str]) -> None:
    insert_missing(connection, tables.fingerprints, [{"fingerprint": mark} for mark in marks])


def purged_uids(connection: Connection) -> set[str]:
    return set(connection.scalars(select(memories.c.uid).where(memories.c.purged_by.is_not(None))))


def cleaned_uids(connection: Connection) -> set[str]:
    """The memories that a purge left in the store, without their past."""
    purges = select(changes.c.id).where(changes.c.action == ChangeAction.PURGE)
    items = tables.change_items.c
    touched = select(items.memory_id).where(items.change_id.in_(purges))
    staying = select(memories.c.uid).where(memories.c.id.in_(touched), memories.c.purged_by.is_(None))
    return set(connection.scalars(staying))


def shared_keys(connection: Connection) -> list[bytes]:
    """On a server, each home's fingerprint key, so that one person's purge holds against another's import."""
    if not is_postgres(connection):
        return []
    return list(connection.exec_driver_sql("SELECT key FROM fingerprint_keys").scalars())


def share_keys(connection: Connection, keys: Iterable[bytes]) -> None:
    if is_postgres(connection):
        for key in keys:
            connection.exec_driver_sql(
                "INSERT INTO fingerprint_keys VALUES (%s) ON CONFLICT DO NOTHING", (key,)
            )


def histories(connection: Connection) -> Iterator[tuple[Any, list[dict[str, Any]]]]:
    """Each memory's row, and the words of all its states and its origin, the present ones first."""
    past = defaultdict(list)
    for id, before in connection.execute(select(revisions.c.memory_id, revisions.c.before)):
        past[id].append({name: before.get(name) for name in (*_WORDED, "tags")})
    o = origins.c
    # A tracked file's path is not ours to erase.
    source = case((o.file_id.is_(None), o.source)).label("source")
    query = select(memories, source, o.external_id, o.entry_title, o.heading.label("found_under"))
    query = query.outerjoin(origins)
    for row in connection.execute(query.where(memories.c.purged_by.is_(None))).mappings().all():
        present = {name: row[name] for name in (*_WORDED, "tags")}
        origin = {name: row[name] for name in ("source", "external_id", "found_under", "entry_title")}
        yield row, [present, *past[row["id"]], origin]


def affected(connection: Connection, erasure: Erasure) -> tuple[dict[int, set[str]], set[int]]:
    """The memories that hold it, each with its wordings, and those of them that are only cleaned.

    One is cleaned if only its past, its tags, its heading or its source held the text: it loses those.
    """
    holding, cleaned = {}, set()
    for row, words in histories(connection):
        named = row["uid"] in erasure.uids
        says_it = row["text"] in erasure.texts or erasure.is_in(row["text"])
        said_it = not says_it and any(state.get("text") in erasure.texts for state in words)
        anywhere = erasure.literal or row["uid"] in erasure.cleaned
        found = erasure.is_in(words if anywhere else _titles(words))
        if named or said_it or (found and (erasure.literal or not says_it)):
            holding[row["id"]] = {state["text"] for state in words if "text" in state}
            if not named and not says_it:
                cleaned.add(row["id"])
    return holding, cleaned


def _titles(words: Iterable[dict[str, Any]]) -> list[str | None]:
    return [state.get(name) for state in words for name in ("heading", "entry_title")]


def erase(
    reader: MemoryReader, writer: Writer, erasure: Erasure, marks: Iterable[str], scrub: Scrub
) -> Change:
    connection = writer.connection
    holding, cleaned = affected(connection, erasure)
    old, erased = reader.by_number(holding), holding.keys() - cleaned
    for table in (revisions, tables.marks, tables.patches, tables.names):
        delete_in(connection, table.c.memory_id, holding)
    for table in (origins, tables.uses, tables.holds, tables.probes):
        delete_in(connection, table.c.memory_id, erased)
    for side in tables.links.c["loser_id", "winner_id"]:
        delete_in(connection, side, holding)
    blanks = [Memory(id=f"m{id}", text=PURGED, state=State.ARCHIVED, purged=True) for id in erased]
    change = writer.purge([*blanks, *(_cleaned(connection, old[id], erasure) for id in cleaned)])
    writer.reindex()

    kept = {exact_digest(old[id].text) for id in cleaned}
    _erase_proposals(connection, holding.keys(), kept, {memory.scope for memory in old.values()}, erasure)
    delete_in(
        connection, tables.vectors.c.digest, {digest(text) for texts in holding.values() for text in texts}
    )
    connection.execute(tables.answers.delete())  # some are keyed by part of a text, so cannot be picked out
    delete_in(connection, tables.probes.c.id, _asking_about(connection, erasure))
    delete_in(connection, tables.probes.c.id, _holding(connection, tables.probes.c.query, erasure))
    for id in _holding(connection, tables.dreams.c.warnings, erasure):
        connection.execute(tables.dreams.update().filter_by(id=id).values(warnings=[]))
    for id in _holding(connection, proposals.c.filed_by, erasure):
        connection.execute(proposals.update().filter_by(id=id).values(filed_by=PURGED))
    _erase_from_files(connection, scrub)
    _erase_flaws(connection, holding.keys(), erasure)
    add_fingerprints(connection, marks)
    return change


def _cleaned(connection: Connection, memory: Memory, erasure: Erasure) -> Memory:
    def clean(value: str | None) -> str | None:
        return None if erasure.is_in(value) else value

    heading = clean(memory.heading and " > ".join(filter(clean, memory.heading.split(" > ")))) or None
    own = origins.c.memory_id == number(memory.id, "m")
    for row in connection.execute(select(origins).where(own)).all():
        values = {
            "text_digest": digest(memory.text),
            "heading": heading,
            "external_id": clean(row.external_id),
            "entry_title": clean(row.entry_title),
        }
        values["source"] = row.source if row.file_id else clean(row.source)
        if any(getattr(row, name) != value for name, value in values.items()):  # its key is a digest of those
            connection.execute(origins.update().where(own).values(key=uuid.uuid4().hex, **values))
    return replace(memory, tags=tuple(filter(clean, memory.tags)), heading=heading, key=clean(memory.key))


def _asking_about(connection: Connection, erasure: Erasure) -> list[int]:
    """Past queries with a word of the erased texts that their own answers lack. It may be the secret."""
    erased = {word for text in erasure.texts for word in words_of(text)}
    probes = tables.probes.c
    query = select(probes.id, probes.query, memories.c.text).join(memories).where(~probes.own)
    rows = connection.execute(query)
    return [id for id, asked, answer in rows if (erased & {*query_terms(asked)}) - {*words_of(answer)}]


def _holding(
    connection: Connection,
    column: Column[Any],
    erasure: Erasure,
    words: Callable[[Any], Any] = lambda value: value,
) -> list[int]:
    """The rows whose words hold a needle. These are our own notes, so any letter case will do."""
    rows = connection.execute(select(column.table.c.id, column).where(column.is_not(None)))
    return [id for id, value in rows if erasure.is_in(words(value), any_case=True)]


def _erase_proposals(
    connection: Connection, holding: Collection[int], kept: set[str], scopes: set[str], erasure: Erasure
) -> None:
    """`kept` are the digests of the wordings that stay, and `scopes` those that the memories were in."""
    numbers: set[int | None] = {
        *_holding(
            connection, proposals.c.evidence, erasure, lambda reasons: [each["detail"] for each in reasons]
        ),
        *_holding(connection, proposals.c.group_name, erasure),
        *_holding(connection, proposals.c.draft, erasure, lambda draft: draft["text"]),
    }
    for row in select_in(connection, select(members), members.c.memory_id, holding):
        if row.exact_digest not in kept:
            numbers.add(row.proposal_id)
            own = members.update().filter_by(proposal_id=row.proposal_id, memory_id=row.memory_id)
            connection.execute(own.values(seen="", exact_digest=""))
    adding = (
        select(changes.c.proposal_id).join(tables.change_items).where(changes.c.action == ChangeAction.ADD)
    )
    numbers.update(id for (id,) in select_in(connection, adding, tables.change_items.c.memory_id, holding))
    # The proof that work is finished may quote the start of any note of its scope.
    finished = select(proposals.c.id, proposals.c.scope).where(proposals.c.kind == FINISHED)
    numbers.update(id for id, scope in connection.execute(finished) if scope in scopes)
    for row in select_in(connection, select(proposals), proposals.c.id, numbers - {None}):
        values: dict[str, Any] = {"evidence": [], "group_name": None}
        if row.draft:
            values |= {"draft": {"text": PURGED, "type": row.draft["type"], "tags": []}, "fingerprint": None}
            if row.state == ProposalState.PENDING:
                values["state"] = ProposalState.OUTDATED
        connection.execute(proposals.update().where(proposals.c.id == row.id).values(values))


def _erase_flaws(connection: Connection, holding: Collection[int], erasure: Erasure) -> None:
    """The next night reads every repository again, and files anew whatever still stands."""
    connection.execute(tables.looks.delete())
    erased = []
    for filed in flaws.read(connection):
        flaw = filed.flaw
        words = [flaw.text, flaw.claim, flaw.why, flaw.group, flaw.fix, flaw.addition and flaw.addition.text]
        words += [flaw.move.title, flaw.move.heading, flaw.move.pointer] if flaw.move else []
        if (filed.memory and number(filed.memory, "m") in holding) or erasure.is_in(words, any_case=True):
            erased.append(filed)
    flaws.erase(connection, erased)
    # The log's digest of an edit must not let a guess at the erased line be tested.
    p = tables.patches.c
    scrubbed = select(changes.c.proposal_id).join(tables.patches).where(p.scrubbed, p.memory_id.is_(None))
    numbers = {number(filed.proposal, "p") for filed in erased}.union(connection.scalars(scrubbed))
    flaws.renew_salts(connection, numbers)
    for batch in batches(numbers):
        made = select(changes.c.id).where(changes.c.proposal_id.in_(batch))
        connection.execute(tables.patches.update().where(p.change_id.in_(made)).values(scrubbed=True))


def _erase_from_files(connection: Connection, scrub: Scrub) -> None:
    """Our copies of tracked files lose those lines too. The patches on them still apply, around the gap."""
    for file in connection.execute(select(tables.files).where(tables.files.c.content.is_not(None))).all():
        data = patches.read_content(connection, file.content) or b""
        if (clean := scrub(file.path, data)) != data:
            values = {"content": patches.save_content(connection, clean)}
            connection.execute(tables.files.update().where(tables.files.c.id == file.id).values(values))
    for change in connection.scalars(select(tables.patches.c.change_id).distinct()).all():
        made = patches.of_changes(connection, [change])
        sides = [(p.before and scrub(p.path, p.before), p.after and scrub(p.path, p.after)) for p in made]
        if sides != [(p.before, p.after) for p in made]:
            cleaned = [
                Patch.between(p.memory, p.path, *new, p.mode) for p, new in zip(made, sides, strict=True)
            ]
            connection.execute(tables.patches.delete().where(tables.patches.c.change_id == change))
            patches.save(connection, change, cleaned, scrubbed=True)
    for content in connection.scalars(select(tables.contents.c.digest)).all():
        patches.drop_unused_content(connection, content)


def spellings(needles: Iterable[str]) -> set[bytes]:
    """The bytes that a needle becomes in a log, a spool or a database."""
    forms = set(needles)
    for _ in range(2):  # the spool holds a tool's arguments as JSON inside JSON
        forms |= {json.dumps(form, ensure_ascii=plain)[1:-1] for form in forms for plain in (True, False)}
    return {form.encode() for form in forms}
