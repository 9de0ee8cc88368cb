"""Which files are tracked, what each held when it was last read, and where its memories stand."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, select

from librarian.domain.files import Entry, Role
from librarian.domain.ids import number
from librarian.domain.memory import Memory, State
from librarian.store.files import patches
from librarian.store.memories.reader import MemoryReader
from librarian.store.queue import flaws
from librarian.store.sql import delete_in, execute_in, insert_missing, next_id, select_in
from librarian.store.tables import checkouts, files, memories, origins, projects, revisions, sources
from librarian.text.scopes import free_scope

_o, _f = origins.c, files.c
_ACTIVE = memories.c.state == State.ACTIVE


class Root(NamedTuple):
    """A path that the operator asked to track."""

    path: str
    scope: str | None
    auto: bool


@dataclass(frozen=True, kw_only=True)
class File:
    id: int
    path: str
    root: str | None  # None once it is untracked, which also keeps a tracked folder from finding it again
    identity: str  # the same for this file in every worktree of its repository
    scope: str
    readers: str
    folder: str | None
    applies_to: str | None
    content: str | None  # the digest of the bytes that its memories are in step with
    edition: int | None = None  # of the roles that its lines were given
    keeps_details: bool | None = None


class Placement(NamedTuple):
    memory: str
    line: int
    end_line: int
    removable: bool
    role: Role
    entry: Entry | None
    is_detail: bool


def roots(connection: Connection) -> list[Root]:
    return [Root(*row) for row in connection.execute(select(sources).order_by(sources.c.path))]


def save_root(connection: Connection, root: Root) -> None:
    if not connection.execute(sources.update().where(sources.c.path == root.path), root._asdict()).rowcount:
        connection.execute(sources.insert(), root._asdict())


def known_files(connection: Connection, path: str | None = None) -> dict[str, File]:
    query = select(files).where(_f.path == path) if path else select(files).order_by(_f.path)
    return {row.path: File(**row._asdict()) for row in connection.execute(query)}


def new_file_id(connection: Connection) -> int:
    return next_id(connection, files)


def save_file(connection: Connection, file: File) -> None:
    old = connection.scalar(select(_f.content).where(_f.id == file.id))
    if not connection.execute(files.update().where(_f.id == file.id), asdict(file)).rowcount:
        connection.execute(files.insert(), asdict(file))
    if old not in (None, file.content):
        patches.drop_unused_content(connection, old)


def save_content(connection: Connection, file: File, data: bytes | None, applies_to: str | None) -> None:
    content = patches.save_content(connection, data)
    connection.execute(files.update().where(_f.id == file.id).values(content=content, applies_to=applies_to))
    patches.drop_unused_content(connection, file.content)


def untracked_files_of(connection: Connection, ids: Iterable[int]) -> list[str]:
    """The files that these memories were lines of, and that are tracked no longer."""
    query = select(_f.path).join(origins).where(_f.root.is_(None))
    return sorted({path for (path,) in select_in(connection, query, _o.memory_id, ids)})


def take_back(connection: Connection, paths: Iterable[str]) -> None:
    """Track these files again, each by itself, and have them read afresh."""
    for path in paths:
        save_root(connection, Root(path, None, False))
        connection.execute(files.update().where(_f.path == path).values(root=path, content=None))


def drop_empty_roots(connection: Connection) -> None:
    connection.execute(sources.delete().where(~select(_f.id).where(_f.root == sources.c.path).exists()))


def release(connection: Connection, paths: Collection[str]) -> None:
    """Stop tracking these files and roots. Their memories stay, as ordinary ones."""
    for column in (_f.path, _f.root):
        execute_in(connection, files.update().values(root=None), column, paths)
    delete_in(connection, sources.c.path, paths)
    flaws.withdraw_untracked(connection)


def scope_for(connection: Connection, identity: str) -> str:
    """A project's scope, which it keeps from now on."""
    if scope := connection.scalar(select(projects.c.scope).where(projects.c.root == identity)):
        return str(scope)
    scope = free_scope(identity, connection.scalars(select(projects.c.scope)))
    connection.execute(projects.insert(), {"root": identity, "scope": scope})
    return str(scope)


def project_roots(connection: Connection) -> dict[str, str]:
    """By scope, for the projects that have had a tracked file."""
    return dict(connection.execute(select(projects.c.scope, projects.c.root)).all())


def checkouts_seen(connection: Connection) -> dict[str, list[str]]:
    """By scope, the repositories that it has been used in."""
    found = defaultdict(list)
    for root, scope in connection.execute(select(checkouts)):
        found[scope].append(root)
    return dict(found)


def note_checkouts(connection: Connection, seen: Iterable[tuple[str, str]]) -> None:
    """Each is a scope and a repository's folder."""
    insert_missing(connection, checkouts, [{"scope": scope, "root": root} for scope, root in seen])


def line_ends(connection: Connection) -> dict[str, int]:
    """The last line of each active memory that is in a file."""
    query = select(_o.memory_id, _o.end_line).join(memories).where(_ACTIVE, _o.file_id.is_not(None))
    return {f"m{memory}": end for memory, end in connection.execute(query)}


def active_counts(connection: Connection) -> dict[int, int]:
    query = select(_o.file_id, func.count()).join(memories).where(_ACTIVE, _o.file_id.is_not(None))
    return dict(connection.execute(query.group_by(_o.file_id)).all())


def present(reader: MemoryReader, file: File, *, imported_too: bool = False) -> list[Memory]:
    """The file's active memories, from its top. `imported_too` adds those that `import` took from it."""
    held = (_o.source == file.path) & _o.line.is_not(None) if imported_too else (_o.file_id == file.id)
    found = reader.among(select(_o.memory_id).join(memories).where(held, _ACTIVE))
    return sorted(found, key=lambda memory: memory.line or 0)


def absent(reader: MemoryReader, scope: str, paths: Collection[str]) -> list[Memory]:
    """The memories that have left these files, or any file of the scope. The latest to leave comes first."""
    in_scope = _o.file_id.in_(select(_f.id).where(_f.scope == scope))
    held = (_o.source.in_(paths) & _o.line.is_not(None)) | in_scope
    found = reader.among(select(_o.memory_id).join(memories).where(held, ~_ACTIVE))
    return sorted(found, key=lambda memory: -memory.revision)


def pass_on_retired(connection: Connection, old: File, new: File) -> None:
    """So that a rollback puts a line back in the file under its new name."""
    retired = exists().where(memories.c.id == _o.memory_id, ~_ACTIVE)
    update = origins.update().where(_o.file_id == old.id, retired)
    connection.execute(update.values(file_id=new.id, source=new.path))


def past_wordings(connection: Connection, ids: Iterable[str]) -> dict[str, dict[str, str | None]]:
    """For each memory, the texts that it has had, and when each was said."""
    found: dict[str, dict[str, str | None]] = defaultdict(dict)
    query = select(revisions.c.memory_id, revisions.c.before).order_by(revisions.c.change_id)
    for memory, before in select_in(
        connection, query, revisions.c.memory_id, (number(id, "m") for id in ids)
    ):
        found[f"m{memory}"][before["text"]] = before["created_at"]
    return found


def place(connection: Connection, file: File, placements: Iterable[Placement]) -> None:
    """Where a line stands is no part of its memory's state: it shifts with every line above it."""
    rows = [
        {
            "number": number(memory, "m"),
            "line": line,
            "end_line": end_line,
            "removable": removable,
            "role": role.value,
            "entry_title": entry and entry.title,
            "entry_line": entry and entry.line,
            "entry_is_dated": entry and entry.is_dated,
            "is_detail": is_detail,
        }
        for memory, line, end_line, removable, role, entry, is_detail in placements
    ]
    if rows:
        update = origins.update().where(_o.memory_id == bindparam("number"))
        connection.execute(update.values(file_id=file.id, source=file.path), rows)
