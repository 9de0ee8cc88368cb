"""Which files some paths mean."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from librarian.domain.memory import Skipped
from librarian.sources.agent_files.kinds import INDEX, MARKDOWN, AgentFile, agent_homes, agent_of, describe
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


def find_agent_files(paths: Iterable[Path]) -> list[AgentFile | Skipped]:
    """Files as given, and under a folder the agents' files or, if it has none, all its Markdown.

    Two names for one file, such as a CLAUDE.md that links to AGENTS.md, give one file with both readers.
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
            file = describe(name, within)
            first = found.get(file.path, file)
            found[file.path] = replace(first, readers=first.readers | file.readers)
    return [*found.values(), *skipped]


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
