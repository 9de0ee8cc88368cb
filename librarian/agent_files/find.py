"""Which files some paths mean."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.kinds import INDEX, MARKDOWN, AgentFile, agent_of, describe, is_agents
from librarian.agent_files.projects import repository_of
from librarian.agent_files.readers import IsExcluded, with_readers
from librarian.agent_files.startup import files_above, files_of_kinds
from librarian.agent_files.table import AGENTS
from librarian.domain.loads import When
from librarian.domain.memory import Skipped
from librarian.formats.folders import NOT_ENTERED, SHADOW_PREFIXES, why_unreadable

# Searched under one path: several times a large monorepo, and far short of a whole disk.
MAX_FOLDERS = 200_000
_BUILT = frozenset({"vendor", "target", "dist", "build", "third_party"})
# OpenClaw's own dreaming writes these.
_OTHERS_WORK = frozenset({"DREAMS.md", ".dreams", "dreaming"})
_SKILL = "SKILL.md"
AUDIT_SKILL = "librarian-audit"  # `setup` installs it, so it is nobody's memory
_IN_FOLDERS = [kind for agent in AGENTS for kind in agent.in_projects if "/" in kind.pattern]
_AGENTS_FOLDERS = frozenset(kind.pattern.partition("/")[0] for kind in _IN_FOLDERS)


def find_agent_files(
    paths: Iterable[Path], is_excluded: IsExcluded = lambda _: False
) -> list[AgentFile | Skipped]:
    """Files as given, and under a folder the agents' files or, if it has none, all its Markdown.

    What they import comes after them. An excluded file is left out, and is not opened.
    """
    settings, described, skipped = AgentSettings(), list[AgentFile](), []
    for given in paths:
        try:
            given.stat()
            within = given if given.is_dir() else None
            names = _under(given.absolute(), settings) if within else [given]
        except OSError as error:
            skipped.append(Skipped(str(given), why_unreadable(error)))
            continue
        described += (describe(name, within, settings) for name in names)
    return [*with_readers(described, settings, is_excluded), *skipped]


def parent_files(paths: Iterable[Path]) -> list[Path]:
    """For the folders among them that an agent may start in, the files that it loads from those above."""
    settings, found = AgentSettings(), list[Path]()
    for folder in (Path(os.path.realpath(path)) for path in paths if os.path.isdir(path)):  # noqa: PTH112
        # A folder of rules or of notes is no place to start in.
        if not (describe(folder / "_.md", settings=settings).matches or folder.name in _AGENTS_FOLDERS):
            found += (path for agent in AGENTS for path in files_above(agent, folder, settings))
    loaded = (describe(path, settings=settings) for path in dict.fromkeys(found))
    return [file.found_as for file in loaded if any(x.when is not When.NEVER for x in file.loading.loads)]


def _under(folder: Path, settings: AgentSettings) -> list[Path]:
    loaded, others = _walk(folder, settings)
    indexed = {path.parent for path in others if path.name == INDEX}
    # A project's root may hold an index beside its README.
    roots = {path.parent for path in loaded if path.parent.name != "memory"}
    notes = [
        path
        for path in others
        if (path.parent in indexed and (path.name == INDEX or path.parent not in roots))
        or (path.parent.name == "memory" and path.parents[1] in indexed)
    ]
    is_a_home = any(home.folder == folder for home in settings.homes)
    if loaded or notes or is_a_home or (folder / ".git").exists():
        return sorted([*loaded, *notes], key=lambda path: (path.parent.parts, path.name))
    return others


def _walk(start: Path, settings: AgentSettings) -> tuple[list[Path], list[Path]]:
    """The files that the table of agents names, and the other Markdown."""
    loaded, others = list[Path](), list[Path]()
    repository = repository_of(start.resolve())
    roots = {start: repository.root if repository else None}
    homes = {home.folder: home for home in settings.homes}
    for count, (name, folders, files) in enumerate(os.walk(start)):
        if count > MAX_FOLDERS:
            raise OSError(0, f"it holds over {MAX_FOLDERS:,} folders, which is the limit")
        folder = Path(name)
        is_repository = ".git" in folders or ".git" in files
        root = roots[folder] = folder if is_repository else roots[folder.parent if count else start]
        folders[:] = sorted(set(folders) - NOT_ENTERED - _BUILT - _OTHERS_WORK)
        if folder in homes:
            inner = (home for home in homes.values() if home.folder.is_relative_to(folder))
            loaded += (path for home in inner for path in files_of_kinds(home.folder, home.kinds))
            if not (homes[folder].is_moved and is_repository):  # the rest are plugins, plans and transcripts
                folders.clear()
                continue
        if _SKILL in files and is_agents(folder / _SKILL, settings, root):
            files, folders[:] = [_SKILL], []  # even an AGENTS.md there is the skill's reference material
        names = {kind.pattern for agent in AGENTS for kind in settings.kinds(agent, root)} if files else set()
        for file in sorted(files):
            is_markdown = file.lower().endswith(MARKDOWN)
            if is_markdown or file in names or (file.startswith(".") and agent_of(Path(file))):
                if is_agents(path := folder / file, settings, root):
                    loaded.append(path)
                elif is_markdown:
                    others.append(path)
        if folder.name in _AGENTS_FOLDERS:
            loaded += _through_links(folder, root or start)
    return _wanted(loaded), _wanted(others)


def _through_links(folder: Path, bounds: Path) -> Iterator[Path]:
    """The walk enters no linked folder, but `.claude/skills` is often one, and so is a skill."""
    kinds = [kind for kind in _IN_FOLDERS if kind.pattern.startswith(f"{folder.name}/")]
    for path in files_of_kinds(folder.parent, kinds):
        with suppress(OSError, RuntimeError):
            real = path.parent.resolve()
            is_linked = real != folder.resolve() / path.parent.relative_to(folder)
            if is_linked and real.is_relative_to(bounds.resolve()):
                yield path


def _wanted(paths: list[Path]) -> list[Path]:
    unique = (path for path in dict.fromkeys(paths) if path.parent.name != AUDIT_SKILL)
    return [
        path for path in unique if path.name not in _OTHERS_WORK and not path.name.startswith(SHADOW_PREFIXES)
    ]
