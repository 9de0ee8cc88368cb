"""Where this machine's agents keep their memory."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings, read_settings
from librarian.agent_files.projects import Project, behind_auto_memory, project_of
from librarian.agent_files.startup import files_of_kinds
from librarian.agent_files.table import AGENTS, BY_NAME


@dataclass(frozen=True)
class Place:
    """A folder or a file to track."""

    path: Path
    moved: bool = False  # an agent's folder that a setting has moved
    # Set if that was one project's setting, since the folder's place then does not say whose it is.
    agent: str | None = None
    project: Project | None = None


def places(here: Path) -> list[Place]:
    """The agents' own folders, the project around `here`, and the projects that Claude Code has been in."""
    settings = AgentSettings()
    every = [home for home in reversed(settings.homes) if os.path.isdir(home.folder)]  # noqa: PTH112
    homes = list(dict.fromkeys(home.folder.resolve() for home in every))
    own = [home.folder.resolve() for home in every if not home.is_moved]
    found = [Place(home, moved=home not in own) for home in homes]
    projects: dict[Path, Project] = {}
    for folder in (here, *visited_folders(settings)):
        with suppress(OSError, ValueError):
            if folder.is_absolute() and folder.is_dir():
                project = project_of(folder)
                main = project_of(project.identity) if (project.identity / ".git").is_dir() else project
                projects.setdefault(project.identity, main)
    for project in projects.values():
        # Outside git nothing bounds a project: its folder may be the home, or hold a hundred others.
        if project.in_git and not any(map(project.root.is_relative_to, own)):
            found.append(Place(project.root))
        kinds = [kind for agent in AGENTS for kind in settings.kinds(agent, project.root)]
        loose = [] if project.in_git else files_of_kinds(project.root, kinds)
        for folder in project.root.parents:
            loose += files_of_kinds(folder, (kind for kind in kinds if not (kind.notes or kind.listed)))
        found += (Place(path) for path in loose if not any(map(path.is_relative_to, own)))
        for agent in AGENTS:
            moved = (home.folder for home in settings.homes_of(agent, project.root) if home.is_moved)
            folders = (folder.resolve() for folder in moved if os.path.isdir(folder))  # noqa: PTH112
            found += (Place(folder, True, agent.name, project) for folder in folders if folder not in homes)
    return list(dict.fromkeys(found))


def visited_folders(settings: AgentSettings) -> Iterator[Path]:
    """Those that Claude Code has been started in. Some may be gone."""
    claude = settings.first_home(BY_NAME["claude"])
    assert claude
    for state in (claude / ".claude.json", Path.home() / ".claude.json"):
        if isinstance(named := read_settings(state).get("projects"), dict):
            yield from map(Path, named)
    for folder in sorted(claude.glob("projects/*/")):
        if project := behind_auto_memory(folder):
            yield project.root
