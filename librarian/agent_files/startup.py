"""The files that an agent loads when it starts in a folder. The hooks use this, so it imports little."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.kinds import AgentFile, Match, describe
from librarian.agent_files.projects import encoded, project_of
from librarian.agent_files.readers import with_readers
from librarian.agent_files.table_types import Agent, Kind, Owner, Reach
from librarian.domain.loads import Load, Loading, When


def files_of_kinds(folder: Path, kinds: Iterable[Kind]) -> list[Path]:
    found: list[Path] = []
    for kind in kinds:
        with suppress(OSError, RuntimeError):
            found += (path for path in sorted(folder.glob(kind.glob)) if not path.is_dir())
    return list(dict.fromkeys(found))


def files_above(agent: Agent, folder: Path, settings: AgentSettings) -> list[Path]:
    """In the folders above this one, the outermost first. Those of the agents' homes are left out."""
    project, found = project_of(folder), list[Path]()
    for parent in reversed(folder.parents):
        is_inside = project.in_git and parent.is_relative_to(project.root)
        reaches = (Reach.DISK, Reach.REPOSITORY) if is_inside else (Reach.DISK,)
        kinds = [kind for kind in settings.kinds(agent, project.root) if kind.reach in reaches]
        found += files_of_kinds(parent, kinds)
    return [path for path in found if not _is_in_a_home(path, settings)]


def files_at_start(agent: Agent, folder: Path | None, settings: AgentSettings) -> list[AgentFile]:
    """With what they import. Without a folder, they are those that it loads in every project."""
    described = list(_in_homes(agent, folder, settings))
    if folder:
        root = project_of(folder).root
        kinds = [kind for kind in settings.kinds(agent, root) if kind.when is When.START or kind.globs]
        paths = [*files_above(agent, folder, settings), *files_of_kinds(folder, kinds)]
        described += (describe(path, settings=settings) for path in paths)
        described += _borrowed(agent, folder, settings)
    return [file for file in with_readers(described, settings) if file.loading.at_start(agent.name)]


def _in_homes(agent: Agent, folder: Path | None, settings: AgentSettings) -> Iterator[AgentFile]:
    project = project_of(folder) if folder else None
    root = project.root if project else None
    for home in settings.homes_of(agent, root):
        for kind in (kind for kind in home.kinds if kind.when is When.START or kind.globs):
            if kind.owner is Owner.ENCODED_PATH and project:
                kind = replace(kind, pattern=kind.pattern.replace("*", encoded(project.identity), 1))
            elif kind.owner or kind.task:
                continue
            for path in files_of_kinds(home.folder, [kind]):
                file = describe(path, settings=settings)
                if not file.readers:  # this project's own settings have moved the folder here
                    file = _read_by(agent, replace(file, matches=(Match(agent, kind, home.folder),)))
                if not settings.is_off(agent, kind, path, root):
                    yield file


def _borrowed(agent: Agent, folder: Path, settings: AgentSettings) -> Iterator[AgentFile]:
    folders, project = (*reversed(folder.parents), folder), project_of(folder)
    own = (each / name for each in folders for name in agent.unless_it_has)
    if any(os.path.exists(path) and not _is_in_a_home(path, settings) for path in own):  # noqa: PTH110
        return
    for each in (each for each in folders if agent.unless_it_has or each.is_relative_to(project.root)):
        for path in files_of_kinds(each, map(Kind, agent.also_reads)):
            yield _read_by(agent, replace(describe(path, settings=settings), matches=()))


def _read_by(agent: Agent, file: AgentFile) -> AgentFile:
    return replace(file, readers=frozenset({agent.name}), loading=Loading(loads=(Load(agent.name),)))


def _is_in_a_home(path: Path, settings: AgentSettings) -> bool:
    return any(path.is_relative_to(home.folder) for home in settings.homes if not home.is_moved)
