"""Where this machine's agents keep their memory."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from librarian.sources.agent_files.kinds import INDEX, agent_homes, agent_of
from librarian.sources.agent_files.projects import Project, behind_auto_memory, project_of

_BESIDE = ("*", ".claude/*", ".github/*")
_RULES = (".claude/rules/**/*", ".cursor/rules/**/*", ".github/instructions/**/*")


@dataclass(frozen=True)
class Place:
    """A folder or a file to track."""

    path: Path
    # Set for a memory folder that a setting has moved, whose place no longer says whose it is.
    moved: bool = False
    project: Project | None = None


def places(here: Path) -> list[Place]:
    """The agents' own folders, the project around `here`, and the projects that Claude Code has been in."""
    homes = list(dict.fromkeys(home.resolve() for home in agent_homes() if os.path.isdir(home)))  # noqa: PTH112
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()
    found = [*map(Place, homes), *_moved_memory(claude / "settings.json", None)]
    projects: dict[Path, Project] = {}
    for folder in (here, *_visited(claude)):
        with suppress(OSError, ValueError):
            if folder.is_absolute() and folder.is_dir():
                project = project_of(folder)
                main = project_of(project.identity) if (project.identity / ".git").is_dir() else project
                projects.setdefault(project.identity, main)
    for project in projects.values():
        # Outside git nothing bounds a project: its folder may be the home, or hold a hundred others.
        if project.in_git and not any(project.root.is_relative_to(home) for home in homes):
            found.append(Place(project.root))
        for folder in (*[project.root] * (not project.in_git), *project.root.parents):
            loose = (path for path in _loose_files(folder) if not any(map(path.is_relative_to, homes)))
            found += map(Place, loose)
        found += _moved_memory(project.root / ".claude" / "settings.local.json", project)
    return list(dict.fromkeys(found))


def _visited(claude: Path) -> Iterator[Path]:
    for state in (claude / ".claude.json", Path.home() / ".claude.json"):
        if isinstance(named := _settings(state).get("projects"), dict):
            yield from map(Path, named)
    for folder in sorted(claude.glob("projects/*/")):
        if project := behind_auto_memory(folder):
            yield project.root


def _loose_files(folder: Path) -> list[Path]:
    with suppress(OSError):
        paths = (path for pattern in (*_BESIDE, *_RULES) for path in sorted(folder.glob(pattern)))
        return [path for path in paths if agent_of(path) and path.is_file()]
    return []


def _moved_memory(settings: Path, project: Project | None) -> list[Place]:
    with suppress(OSError, ValueError, RuntimeError):
        named = _settings(settings).get("autoMemoryDirectory")
        if isinstance(named, str) and (folder := Path(named).expanduser()).is_absolute():
            return [Place(folder.resolve(), True, project)] if (folder / INDEX).is_file() else []
    return []


def _settings(path: Path) -> dict[str, Any]:
    """Another program's file: if it is broken, it names nothing."""
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and isinstance(values := json.loads(path.read_bytes()), dict):
            return values
    return {}
