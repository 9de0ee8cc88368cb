"""Which files some paths mean."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from librarian.domain.errors import BadInput
from librarian.domain.memory import Skipped
from librarian.sources.agent_files import atomic
from librarian.sources.agent_files.imports import MAX_HOPS, imported_file, imports_in
from librarian.sources.agent_files.kinds import (
    INDEX,
    MARKDOWN,
    TEAM,
    AgentFile,
    agent_homes,
    agent_of,
    describe,
    is_auto_memory,
)
from librarian.sources.agent_files.projects import repository_of
from librarian.sources.agent_files.text import Text, bare
from librarian.sources.folders import NOT_ENTERED, SHADOW_PREFIXES, why_unreadable

MAX_FOLDERS = (
    200_000  # searched under one path: several times a large monorepo, and far short of a whole disk
)
_BUILT = frozenset({"vendor", "target", "dist", "build", "third_party"})
# OpenClaw's own dreaming writes these.
_OTHERS_WORK = frozenset({"DREAMS.md", ".dreams", "dreaming"})
# An agent's own folder also holds its plugins, plans and transcripts.
_IN_AGENT_HOMES = (
    "rules/**/*.md",
    "projects/*/memory/*.md",
    "tmp/*/memory/*.md",
    "workspace/AGENTS.md",
    f"workspace/{INDEX}",
    "workspace/memory/*.md",
)


def find_agent_files(
    paths: Iterable[Path], is_excluded: Callable[[AgentFile], bool] = lambda _: False
) -> list[AgentFile | Skipped]:
    """Files as given, and under a folder the agents' files or, if it has none, all its Markdown.

    Two names for one file, such as a CLAUDE.md that links to AGENTS.md, give one file with both readers.
    What they import comes after them. An excluded file is left out, and is not opened.
    """
    found: dict[Path, AgentFile] = {}
    skipped = []
    for given in paths:
        try:
            given.stat()
            within = given if given.is_dir() else None
            names = _under(given.absolute()) if within else [given]
        except OSError as error:
            skipped.append(Skipped(str(given), why_unreadable(error)))
            continue
        for name in names:
            if not is_excluded(file := describe(name, within)):
                first = found.get(file.path, file)
                found[file.path] = replace(first, readers=first.readers | file.readers)
    _add_imported(found, is_excluded)
    return [*found.values(), *skipped]


def _add_imported(found: dict[Path, AgentFile], is_excluded: Callable[[AgentFile], bool]) -> None:
    """An imported file takes its importer's project and folder, unless it has its own."""
    starts = [f for f in found.values() if "claude" in f.readers and not is_auto_memory(f.found_as)]
    for start in sorted(starts, key=lambda file: len(file.folder or "")):  # the widest importer first
        readers = start.readers & {"claude", TEAM}  # no other agent follows the import
        waiting, seen = deque([(start.path, 0)]), {start.path}
        while waiting:
            importer, hops = waiting.popleft()
            for path in _imported_by(importer, _bounds(start, importer)):
                own = describe(path) if agent_of(path) else None
                folder = own.folder if own and own.project == start.project else start.folder
                file = AgentFile(path, path, own.readers if own else frozenset(), start.project, folder)
                if path in seen or is_excluded(file := found.get(path, file)):
                    continue
                seen.add(path)
                # Imported for one folder alone, a wider file cannot stand in for Claude's lines elsewhere.
                reaches = file.project == start.project and (file.folder or "").startswith(start.folder or "")
                found[path] = replace(file, readers=file.readers | readers) if reaches else file
                if hops + 1 < MAX_HOPS:
                    waiting.append((path, hops + 1))


def _bounds(start: AgentFile, importer: Path) -> Path | None:
    """Anyone may have written a project's file, so it opens nothing outside. The user's own file may."""
    project = start.project or (repository_of(importer.parent) if importer != start.path else None)
    return project.root if project else None


def _imported_by(importer: Path, within: Path | None) -> list[Path]:
    try:
        lines = [bare(line) for line in Text.of(atomic.read(importer) or b"").lines]
    except (OSError, BadInput):  # loading it will say what is wrong
        return []
    paths = (imported_file(importer, found.target, within) for found in imports_in(lines))
    return [path for path in paths if path]


def _under(folder: Path) -> list[Path]:
    markdown = list(_walk(folder))
    if folder in agent_homes():
        return markdown
    indexed = {path.parent for path in markdown if path.name == INDEX}
    loaded = [
        path
        for path in markdown
        if agent_of(path)
        or path.parent in indexed
        or (path.parent.name == "memory" and path.parents[1] in indexed)
    ]
    # A project's root may hold an index beside its README.
    roots = {path.parent for path in loaded if path.parent.name != "memory" and agent_of(path)}
    loaded = [path for path in loaded if agent_of(path) or path.name == INDEX or path.parent not in roots]
    return loaded or ([] if (folder / ".git").exists() else markdown)


def _walk(start: Path) -> Iterator[Path]:
    homes = agent_homes()
    for count, (name, folders, files) in enumerate(os.walk(start)):
        if count > MAX_FOLDERS:
            raise OSError(0, f"it holds over {MAX_FOLDERS:,} folders, which is the limit")
        folder = Path(name)
        paths = [folder / file for file in sorted(files)]
        folders[:] = sorted(set(folders) - NOT_ENTERED - _BUILT - _OTHERS_WORK)
        if folder in homes:
            folders.clear()
            paths = [path for path in paths if agent_of(path)]
            paths += [path for pattern in _IN_AGENT_HOMES for path in sorted(folder.glob(pattern))]
        for path in paths:
            wanted = path.suffix.lower() in MARKDOWN or agent_of(path)
            if wanted and path.name not in _OTHERS_WORK and not path.name.startswith(SHADOW_PREFIXES):
                yield path
