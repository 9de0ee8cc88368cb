"""The files that a check reads, with the name and the scope that each is reported under."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from librarian.agent_files.find import find_agent_files, parent_files
from librarian.agent_files.kinds import AgentFile
from librarian.checks.page import Page
from librarian.checks.silences import Exclusions
from librarian.domain.errors import BadInput
from librarian.domain.memory import Skipped
from librarian.phrases import place
from librarian.services.tracking.loader import Loaded, identity_of, load, problem, project_key
from librarian.text.scopes import free_scope


@dataclass(frozen=True, eq=False)
class CheckedFile:
    name: str
    scope: str
    loaded: Loaded
    page: Page
    is_inherited: bool  # from a folder above those named: only its pairs with their lines are reported


def read_files(paths: Sequence[Path]) -> tuple[list[CheckedFile], list[Skipped]]:
    """Also gives what could not be read. Raises `BadInput` if a project's `.librarian.toml` is faulty."""
    exclusions = cache(Exclusions.of)

    def is_excluded(file: AgentFile) -> bool:
        return exclusions(file.project.root if file.project else None).covers(file.path)

    files, skipped = [], []
    named, seen, scopes = {path.absolute() for path in paths}, set(), dict[str, str]()
    found = find_agent_files(paths, is_excluded)
    own = {file.path for file in found if isinstance(file, AgentFile)}
    above = find_agent_files(parent_files(paths), is_excluded)
    for file in (*found, *(file for file in above if isinstance(file, AgentFile) and file.path not in own)):
        if isinstance(file, Skipped):
            skipped.append(file)
            continue
        # The night tracks a file in one worktree only. Another's copy is checked if named, and apart.
        is_copy = identity_of(file) in seen
        if is_copy and file.found_as not in named:
            continue
        seen.add(identity_of(file))
        name, key = shown(file.path), str(file.path) if is_copy else project_key(file)
        if key and key not in scopes:
            scopes[key] = free_scope(key, scopes.values())
        try:
            loaded = load(file)
        except (OSError, BadInput) as error:
            skipped.append(Skipped(name, problem(error)))
            continue
        skipped += [Skipped(place(name, line), why) for line, why in loaded.document.problems()]
        page = Page.of_file(file, loaded.document)
        scope = scopes[key] if key else file.scope_without_project
        files.append(CheckedFile(name, scope, loaded, page, is_inherited=file.path not in own))
    return files, skipped


def shown(path: Path) -> str:
    """From the current folder if it lies under it, as editors and GitHub want it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
