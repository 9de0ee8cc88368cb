"""Sorts the tracked files, and the memories in no file, by the project that they speak of."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.kinds import AgentFile, agent_of, describe
from librarian.agent_files.projects import Project, project_of
from librarian.domain.loads import parse_readers
from librarian.domain.memory import GLOBAL, Memory
from librarian.store.files import tracked


@dataclass(frozen=True)
class Whereabouts:
    """What the store knows of where things are on the disk."""

    files: Sequence[tracked.File]
    given_scopes: Mapping[str, str | None]  # by tracked path, the scope that the operator named for it
    roots: Mapping[str, str]
    checkouts: Mapping[str, Sequence[str]]

    @classmethod
    def read(cls, connection: Connection) -> "Whereabouts":
        return cls(
            [file for file in tracked.known_files(connection).values() if file.root],
            {root.path: root.scope for root in tracked.roots(connection)},
            tracked.project_roots(connection),
            tracked.checkouts_seen(connection),
        )


@dataclass
class Subject:
    """One scope's texts about one project, which are checked together."""

    scope: str
    project: Project | None  # None for the files that hold in every project
    files: list[tracked.File] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)  # in no file
    settings: AgentSettings = field(default_factory=AgentSettings)

    @property
    def key(self) -> str:
        return f"{self.scope} {self.project.root if self.project else ''}"

    @property
    def repository(self) -> Path | None:
        return self.project.root if self.project and self.project.in_git else None

    def agent_file(self, file: tracked.File) -> AgentFile:
        path, (readers, loading) = Path(file.path), parse_readers(file.readers)
        found_as = self._link_to(file) or path
        return AgentFile(path, found_as, frozenset(readers), self.project, file.folder, loading)

    def _link_to(self, file: tracked.File) -> Path | None:
        """A CLAUDE.md may be a link to a file elsewhere. What it imports may then stand beside either."""
        homes = () if self.project else (home.folder for home in self.settings.homes)
        for folder in [self.project.root / (file.folder or "")] if self.project else homes:
            with suppress(OSError), os.scandir(folder) as entries:
                for link in sorted(Path(entry.path) for entry in entries if entry.is_symlink()):
                    if agent_of(link) and os.path.realpath(link) == file.path:
                        return link
        return None


def subjects(known: Whereabouts, memories: Iterable[Memory]) -> list[Subject]:
    """A memory whose project is not on this machine is in none."""
    found: dict[tuple[str, Project | None], Subject] = {}
    settings = AgentSettings()

    def subject(scope: str, project: Project | None) -> Subject:
        return found.setdefault((scope, project), Subject(scope, project, settings=settings))

    by_folder: dict[tuple[Path, str | None, str], Project | None] = {}
    for file in known.files:
        if (place := (Path(file.path).parent, file.root, file.scope)) not in by_folder:
            by_folder[place] = _project_of_file(file, known, settings)
        subject(file.scope, by_folder[place]).files.append(file)
    homes = {
        scope: subject(scope, project).memories
        for scope in sorted({*known.roots, *known.checkouts})
        if (project := _repository_of_scope(scope, known))
    }
    for memory in memories if homes else ():
        if not memory.tracking and memory.scope in homes:
            homes[memory.scope].append(memory)
    return [each for each in found.values() if each.files or each.memories]


def _project_of_file(file: tracked.File, known: Whereabouts, settings: AgentSettings) -> Project | None:
    """The store has a file's real path. If it was found through a link, only its scope tells whose it is."""
    root = Path(str(file.root))
    project = describe(Path(file.path), root if root.is_dir() else None, settings).project
    if known.given_scopes.get(str(root)) == file.scope:
        return project
    if file.scope == GLOBAL:
        return None
    identity = known.roots.get(file.scope)
    if identity is None or (project and str(project.identity) == identity):
        return project
    return project_of(Path(identity))


def _repository_of_scope(scope: str, known: Whereabouts) -> Project | None:
    """Two repositories of one name share a scope until either is tracked. Then neither is guessed at."""
    folders = [known.roots[scope]] if scope in known.roots else known.checkouts[scope]
    here = [folder for folder in folders if os.path.exists(f"{folder}/.git")]  # noqa: PTH110 (it never raises)
    project = project_of(Path(here[0])) if len(here) == 1 else None
    return project if project and project.in_git else None
