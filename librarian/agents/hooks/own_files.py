"""What an agent has from its own files in one session, so that a hook neither repeats nor withholds it."""

from dataclasses import dataclass
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.projects import Project
from librarian.agent_files.startup import files_at_start
from librarian.agent_files.table import BY_NAME
from librarian.store.search import hook_queries
from librarian.store.search.plain_connection import Sql


@dataclass(frozen=True)
class OwnFiles:
    files: set[int]  # the tracked ones that it has loaded
    digests: set[str]  # of their lines, less those past its limit
    withheld: set[int]  # the memories that are not for it: a skill's steps, and another agent's private notes


def own_files(connection: Sql, scope: str, agent: str, project: Project, folder: Path) -> OwnFiles:
    """`folder` is where the session runs."""
    if not (tracked := hook_queries.tracked_files(connection, scope)):
        return OwnFiles(set(), set(), set())
    # The store knows nothing of an importer that is not tracked, nor of a file that is only borrowed.
    on_disk = {}
    for found in files_at_start(BY_NAME[agent], folder, AgentSettings()):
        inside = found.path.is_relative_to(project.root)
        path = project.identity / found.path.relative_to(project.root) if inside else found.path
        on_disk[str(path)] = found.loading
    loaded, hidden = {}, set()
    for file in tracked:
        is_reader = any(load.agent == agent for load in file.loading.loads)
        is_here = file.folder is None or folder.is_relative_to(project.root / file.folder)
        if file.identity in on_disk or (is_here and file.loading.at_start(agent)):
            loaded[file.id] = on_disk.get(file.identity, file.loading)
        elif file.loading.is_procedure or (file.loading.private and not is_reader):
            hidden.add(file.id)
    lines = hook_queries.lines_of(connection, {*loaded, *hidden})
    return OwnFiles(
        set(loaded),
        {digest for file, line, _, digest in lines if file in loaded and loaded[file].at_start(agent, line)},
        {number for file, _, number, _ in lines if file in hidden},
    )
