"""The edits made to files, each with the whole file as it was, so that it can be undone at any later time."""

import hashlib
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, func, select

from librarian.domain.files import Patch
from librarian.domain.ids import number, optional_id, optional_number
from librarian.store.sql import batches, insert_all, insert_missing
from librarian.store.states import keyed_digest
from librarian.store.tables import contents, files, patches

_p = patches.c
_LONGEST_RUN = 1000


def content_digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.blake2b(data, digest_size=16).hexdigest()


def save_content(connection: Connection, data: bytes | None) -> str | None:
    if data is not None:
        packed = zlib.compress(data, level=1)  # every edit saves its whole file, so speed counts for most
        insert_missing(connection, contents, [{"digest": content_digest(data), "data": packed}])
    return content_digest(data)


def read_content(connection: Connection, digest: str | None) -> bytes | None:
    packed = digest and connection.scalar(select(contents.c.data).where(contents.c.digest == digest))
    return zlib.decompress(packed) if packed else None


def drop_unused_content(connection: Connection, digest: str | None) -> None:
    unused = ~exists().where(_p.content == digest), ~exists().where(files.c.content == digest)
    connection.execute(contents.delete().where(contents.c.digest == digest, *unused))


def attachment(made: Sequence[Patch], salts: Mapping[int, bytes], flaw_salt: bytes) -> str | None:
    """For the audit log: a digest of the bytes that went and came, keyed like their memories or flaw."""
    parts = []
    for patch in made:
        went, came = (patch.before or b"")[patch.start : patch.end], patch.replacement or b""
        salt = salts.get(number(patch.memory, "m"), b"") if patch.memory else flaw_salt
        parts.append(keyed_digest([patch.path, went.hex(), came.hex()], salt))
    return content_digest("".join(parts).encode()) if parts else None


def save(connection: Connection, change: int, made: Sequence[Patch], *, scrubbed: bool = False) -> None:
    digests = {before: save_content(connection, before) for before in {patch.before for patch in made}}
    rows = [
        {
            "change_id": change,
            "position": position,
            "memory_id": optional_number(patch.memory, "m"),
            "path": patch.path,
            "content": digests[patch.before],
            "start": patch.start,
            "stop": patch.end,
            "replacement": patch.replacement,
            "mode": patch.mode,
            "scrubbed": scrubbed,
        }
        for position, patch in enumerate(made)
    ]
    insert_all(connection, patches, rows)


def of_changes(connection: Connection, changes: Collection[int]) -> list[Patch]:
    """In the order that they were made."""
    return [
        patch for batch in batches(sorted(changes)) for patch in _read(connection, _p.change_id.in_(batch))
    ]


def of_lines(connection: Connection, changes: Collection[int]) -> list[Patch]:
    """Those that edited one line for a flaw, and for no memory."""
    own = _p.memory_id.is_(None)
    return [patch for batch in batches(changes) for patch in _read(connection, own & _p.change_id.in_(batch))]


def last_of(connection: Connection, memory: str) -> list[Patch]:
    """The patches of the last change that edited a file for this memory."""
    own = _p.memory_id == number(memory, "m")
    last = connection.scalar(select(func.max(_p.change_id)).where(own))
    return _read(connection, own & (_p.change_id == last))


def steps_on(connection: Connection, path: str) -> list[Any]:
    """The latest patches on a file, in the order made, without their contents."""
    query = select(patches).where(_p.path == path).order_by(_p.change_id.desc(), _p.position.desc())
    return list(connection.execute(query.limit(_LONGEST_RUN)))[::-1]


def _read(connection: Connection, which: ColumnElement[bool]) -> list[Patch]:
    content = lru_cache(None)(lambda digest: read_content(connection, digest))
    return [
        Patch(
            memory=optional_id("m", row.memory_id),
            path=row.path,
            before=content(row.content),
            start=row.start,
            end=row.stop,
            replacement=row.replacement,
            mode=row.mode,
        )
        for row in connection.execute(select(patches).where(which).order_by(_p.change_id, _p.position)).all()
    ]
