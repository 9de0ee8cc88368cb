"""Completes who reads some files, and when, from what is in them: front matter, length and imports."""

import glob
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.imports import MAX_HOPS, imported_file, imports_in
from librarian.agent_files.kinds import AgentFile, describe
from librarian.agent_files.limits import allowances
from librarian.agent_files.parse.text import Text, bare
from librarian.agent_files.projects import repository_of
from librarian.agent_files.table import MOVED
from librarian.agent_files.table_types import Kind
from librarian.domain.errors import BadInput
from librarian.domain.loads import ANYONE, TEAM, Load, Loading, When
from librarian.formats.markdown.front_matter import front_matter

_MOST_BYTES = 4 * 1024**2  # Claude Code skips a larger file, and so do we
_EVERY_FILE = {"**", "**/*"}

IsExcluded = Callable[[AgentFile], bool]


def with_readers(
    described: Iterable[AgentFile], settings: AgentSettings, is_excluded: IsExcluded = lambda _: False
) -> list[AgentFile]:
    """Two names for one file, such as a CLAUDE.md that links to AGENTS.md, give one file with both readers.

    What the files import comes after them, and then what was moved out of them.
    An excluded file is left out, and is not opened.
    """
    found: dict[Path, AgentFile] = {}
    for file in (_by_its_text(file, settings) for file in described if not is_excluded(file)):
        found[file.path] = joined(found[file.path], file) if file.path in found else file
    importers = [file for file in found.values() if any(match.kind.imports for match in file.matches)]
    for start in sorted(importers, key=lambda file: len(file.folder or "")):  # the widest first
        _add_imported(start, found, settings, is_excluded)
    for file in list(found.values()):
        for part in (part for part in _moved_parts(file) if not is_excluded(part)):
            if part.path not in found or not found[part.path].readers:
                found[part.path] = part
    return list(found.values())


def on_demand(loading: Loading) -> Loading:
    """How a topic file loads, if it was moved out of a file that loads so."""
    loads = tuple(Load(load.agent, When.DEMAND) for load in loading.loads)
    return Loading(loads=loads, task=loading.task, private=loading.private)


def _moved_parts(file: AgentFile) -> Iterator[AgentFile]:
    loading = on_demand(file.loading)
    for kind in (match.kind for match in file.matches if match.kind.limit):
        for folder in {file.path.parent, file.path.parent / (kind.topics or "")}:
            with suppress(OSError):
                for path in sorted(folder.glob(f"{glob.escape(file.path.stem)}.*{MOVED}")):
                    if not path.is_symlink():
                        yield replace(file, path=path, found_as=path, loading=loading, matches=())


def lines_of(path: Path) -> tuple[str, ...]:
    """With their endings. There are none if it cannot be read: loading it will say what is wrong."""
    with suppress(OSError, BadInput):
        if path.is_file() and path.stat().st_size <= _MOST_BYTES:
            return Text.of(path.read_bytes()).lines
    return ()


def joined(first: AgentFile, other: AgentFile) -> AgentFile:
    """One file that was found in two ways."""
    return replace(
        first,
        readers=first.readers | other.readers,
        loading=first.loading.joined(other.loading),
        matches=(*first.matches, *other.matches),
    )


def _by_its_text(file: AgentFile, settings: AgentSettings) -> AgentFile:
    kinds = {match.agent.name: match.kind for match in file.matches}
    if not any(kind.globs or (kind.limit and not kind.limit.only_advised) for kind in kinds.values()):
        return file
    lines = lines_of(file.path)
    top = front_matter([bare(line) for line in lines])
    cuts = {each.agent.name: each.cut(lines) for each in allowances(file, settings)}
    loads = [
        load
        if load.when is When.NEVER
        else Load(load.agent, _when(kinds[load.agent], top), cuts.get(load.agent))
        for load in file.loading.loads
    ]
    # A rule that its front matter loads is no longer one that has to be called by name.
    is_triggered = any(
        kinds[load.agent].when is When.CALL and load.when.rank < When.CALL.rank for load in loads
    )
    loading = replace(file.loading, loads=tuple(loads), task=None if is_triggered else file.loading.task)
    return replace(file, loading=loading)


def _when(kind: Kind, top: dict[str, str]) -> When:
    globs = set(re.findall(r"[^\s,\"'\[\]]+", top.get(kind.globs or "", ""))) - {"null"}
    if top.get(kind.always or "", "").lower() == "true" or (globs & _EVERY_FILE and not kind.always):
        return When.START
    return When.GLOB if globs else kind.when


def _add_imported(
    start: AgentFile, found: dict[Path, AgentFile], settings: AgentSettings, is_excluded: IsExcluded
) -> None:
    """An imported file loads with its importer, and takes its project and folder unless it has its own."""
    agents = {match.agent.name for match in start.matches if match.kind.imports}  # no other follows it
    loads = tuple(Load(load.agent, load.when) for load in start.loading.loads if load.agent in agents)
    loading = Loading(loads=loads, inherited=start.loading.inherited)
    readers = start.readers & {*agents, TEAM}
    waiting, seen = deque([(start.path, 0)]), {start.path}
    while waiting:
        importer, hops = waiting.popleft()
        for path in _imported_by(importer, _bounds(start, importer)):
            file = found.get(path) or _as_imported(path, start, settings)
            if path in seen or is_excluded(file):
                continue
            seen.add(path)
            found[path] = file = found.get(path) or _by_its_text(file, settings)
            # Imported for one folder alone, a wider file cannot stand in for Claude's lines elsewhere.
            if file.project == start.project and (file.folder or "").startswith(start.folder or ""):
                own = replace(file.loading, loads=tuple(x for x in file.loading.loads if x.agent != ANYONE))
                both = replace(loading, imported=not agents <= file.readers).joined(own)
                found[path] = replace(file, readers=file.readers | readers, loading=both)
            if hops + 1 < MAX_HOPS:
                waiting.append((path, hops + 1))


def _as_imported(path: Path, start: AgentFile, settings: AgentSettings) -> AgentFile:
    own = describe(path, settings=settings)
    if own.project == start.project and own.readers:
        return own
    if own.readers:
        loading = replace(own.loading, private=False)  # the user has chosen to share it
        return replace(own, project=start.project, folder=start.folder, loading=loading)
    return AgentFile(path, path, frozenset(), start.project, start.folder)


def _bounds(start: AgentFile, importer: Path) -> Path | None:
    """Anyone may have written a project's file, so it opens nothing outside. The user's own file may."""
    project = start.project or (repository_of(importer.parent) if importer != start.path else None)
    return project.root if project else None


def _imported_by(importer: Path, within: Path | None) -> list[Path]:
    lines = [bare(line) for line in lines_of(importer)]
    paths = (imported_file(importer, found.target, within) for found in imports_in(lines))
    return [path for path in paths if path]
