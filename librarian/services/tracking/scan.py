"""Reads the tracked files that have changed. It waits on disks and git, so no transaction is open."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from librarian.agent_files.edit import atomic
from librarian.agent_files.edit.blank_purged import lines_holding
from librarian.agent_files.find import find_agent_files
from librarian.agent_files.kinds import INDEX, AgentFile, describe
from librarian.agent_files.parse import roles
from librarian.agent_files.parse.document import Document
from librarian.agent_files.parse.text import Text
from librarian.agent_files.readers import joined
from librarian.domain.errors import BadInput
from librarian.domain.loads import ANYONE, parse_readers, stored_readers
from librarian.domain.memory import GLOBAL, Skipped
from librarian.services.purged_texts import IsPurged
from librarian.services.tracking.loader import Loaded, identity_of, problem
from librarian.store.files.patches import content_digest
from librarian.store.files.tracked import File, Root

MISSING = "it is missing"


@dataclass(frozen=True)
class ChangedFile:
    loaded: Loaded
    root: Root
    known: File | None  # as the store had it when it was read
    found: AgentFile | None  # set for a file that starts being tracked
    has_appeared: bool = False  # since the last search, beside files that were tracked then

    @property
    def document(self) -> Document:
        return self.loaded.document


@dataclass
class Survey:
    is_purged: IsPurged
    changed: list[ChangedFile] = field(default_factory=list)
    missing: list[File] = field(default_factory=list)
    dropped: list[File] = field(default_factory=list)  # topic files deleted along with their index lines
    skipped: list[Skipped] = field(default_factory=list)
    found: dict[str, AgentFile] = field(default_factory=dict)  # by path, all that a search came upon
    new_readers: dict[str, str] = field(default_factory=dict)  # as stored, where they have changed

    def note(self, found: AgentFile) -> None:
        path = str(found.path)
        self.found[path] = joined(self.found[path], found) if path in self.found else found


def survey(roots: Sequence[Root], known: dict[str, File], is_purged: IsPurged, *, search: bool) -> Survey:
    """What changed in the tracked files. With `search`, tracked folders are looked through for new ones."""
    result, by_path = Survey(is_purged), {root.path: root for root in roots}
    for file in known.values():
        if file.root:
            _read(result, by_path[file.root], file, None)
    if search:
        for root in roots:
            if Path(root.path).exists():  # a single file too, for what it imports
                admit(result, root, known, again=False)
            elif root.path not in known and not any(file.root == root.path for file in known.values()):
                result.skipped.append(Skipped(root.path, MISSING))
    else:
        # A topic file that seems deleted may have been renamed, which only a search would show.
        result.missing, result.dropped = result.missing + result.dropped, []
        # An edit may have changed who loads what in its scope, which an accept has to know.
        edited = {scanned.known.scope for scanned in result.changed if scanned.known}
        known = {path: file for path, file in known.items() if file.root and file.scope in edited}
        for found in find_agent_files(Path(str(root)) for root in {file.root for file in known.values()}):
            if isinstance(found, AgentFile):
                result.note(found)
    result.new_readers = dict(_new_readers(result, known, by_path))
    return result


def _new_readers(result: Survey, known: dict[str, File], roots: dict[str, Root]) -> Iterator[tuple[str, str]]:
    """An import, a setting or a file beside it changes who reads a file that has not changed itself."""
    unread = {skip.where for skip in result.skipped}
    # A search misses the imports of a file that it could not read, or that was tracked through a link.
    unsure = unread | {
        file.root
        for path, file in known.items()
        if path in unread or (path in roots and _came_by_a_link(file, result.found.get(path)))
    }
    for path, file in known.items():
        if file.root and Path(path).exists():
            earlier = file.readers if file.root in unsure else ""
            readers = readers_of(result.found[path], earlier) if path in result.found else earlier
            if readers != file.readers:
                yield path, readers


def _came_by_a_link(file: File, found: AgentFile | None) -> bool:
    """Whether it has readers that neither its own name nor an import explains."""
    readers, loading = parse_readers(file.readers)
    return not (loading.imported or (found and found.readers.issuperset(readers)))


def readers_of(found: AgentFile, earlier: str) -> str:
    """As the store keeps them, with those of the `earlier` readers that the search did not come upon."""
    readers, loading = parse_readers(earlier)
    others = tuple(load for load in loading.loads if load.agent not in {*found.readers, ANYONE})
    joined = found.loading.joined(replace(loading, loads=others)) if others else found.loading
    return stored_readers({*found.readers, *readers}, joined)


def is_exposed(known: File, found: AgentFile) -> bool:
    """Whether an agent's private notes are in the scope that every agent is served from."""
    return known.scope == GLOBAL and found.loading.private


def admit(
    result: Survey, root: Root, known: dict[str, File], *, again: bool, given: Path | None = None
) -> bool:
    """Add the root's files that are new, or with `again` all of them. False if it holds none."""
    holders = {file.identity: file.path for file in known.values() if file.root}
    holders |= {identity_of(r.found): str(r.found.path) for r in result.changed if r.found}
    searched = {Path(f.path).parent for f in known.values() if f.root == root.path and f.edition}
    taken = {scanned.document.path for scanned in result.changed}
    for found in (everything := find_agent_files([given or Path(root.path)])):
        if isinstance(found, Skipped):
            result.skipped.append(found)
            continue
        path, file = str(found.path), known.get(str(found.path))
        result.note(found)
        is_misplaced = file and file.root == root.path and not root.scope and is_exposed(file, found)
        holder = holders.setdefault(identity_of(found), path)
        if holder != path and Path(holder).exists() and Path(holder).resolve() != found.path:
            if again:
                result.skipped.append(Skipped(path, f"this file is tracked in another worktree, as {holder}"))
        elif os.fsencode(path).decode(errors="replace") != path:
            result.skipped.append(Skipped(path, "its name is not valid UTF-8"))
        elif is_misplaced or ((file is None or again) and found.path not in taken):
            if found.path in taken:  # it has changed too, and is read again in its new role
                result.changed = [each for each in result.changed if each.document.path != found.path]
            _read(result, root, file, found, has_appeared=not again and found.path.parent in searched)
    return bool(everything)


def _read(
    result: Survey, root: Root, known: File | None, found: AgentFile | None, *, has_appeared: bool = False
) -> None:
    place = found or known
    assert place is not None
    path = Path(place.path)
    try:
        # A file that has become a link is followed under its new name, and its lines move there.
        data = atomic.read(path) if path.resolve() == path else None
        if data is None and found:
            result.skipped.append(Skipped(str(found.found_as), "it is a link to nothing"))
        elif data is None and known:
            (result.dropped if _was_unlisted(path) else result.missing).append(known)
        elif data is not None and (found or (known and not _is_as_read(known, data))):
            file = found or replace(describe(path), folder=place.folder)
            loaded = Loaded(file, data, keeps_details=bool(known and known.keeps_details))
            if purged := lines_holding(loaded.document, result.is_purged):  # it would be stored again
                raise BadInput(
                    f"line {purged[0]} holds purged text; the file is not read until that line is removed"
                )
            result.skipped += (
                Skipped(f"{file.path}:{line}", why) for line, why in loaded.document.problems()
            )
            _ = loaded.commit_times  # git is asked now, while no transaction is open
            result.changed.append(ChangedFile(loaded, root, known, found, has_appeared))
    except (OSError, BadInput) as error:
        result.skipped.append(Skipped(str(path), problem(error)))


def _is_as_read(known: File, data: bytes) -> bool:
    return known.content == content_digest(data) and known.edition == roles.EDITION


def _was_unlisted(path: Path) -> bool:
    """Whether the folder's index is there, and does not name the file."""
    index = path.with_name(INDEX)
    listing = atomic.read(index)
    return listing is not None and path.name not in unquote("".join(Text.of(listing).lines))
