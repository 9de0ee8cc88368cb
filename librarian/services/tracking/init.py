"""`init`: finding this machine's agent memory, and tracking what is new of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from librarian.agent_files.find import find_agent_files
from librarian.agent_files.machine import places
from librarian.domain.loads import TEAM
from librarian.domain.memory import Skipped
from librarian.services.context import Context
from librarian.services.tracking.catch_up import roots_and_files


@dataclass(frozen=True, kw_only=True)
class FoundFile:
    path: str
    agents: tuple[str, ...]
    project: str | None  # its folder; None for a file that holds in every project
    state: Literal["new", "tracked", "untracked"]  # `untracked`: the operator has said to leave it alone
    source: str  # what to track for it: its folder, so that later files are found too, or else itself
    moved: bool = False  # by a setting, such as `autoMemoryDirectory`


def find_on_machine(context: Context, here: Path) -> tuple[list[FoundFile], list[Skipped]]:
    is_new = context.database.path and not context.database.path.exists()  # looking must make no store
    tracked_roots, known = ([], {}) if is_new else roots_and_files(context)
    roots = {root.path for root in tracked_roots}
    found: dict[str, FoundFile] = {}
    skipped = []
    for place in places(here):
        files = []
        for file in find_agent_files([place.path]):
            if isinstance(file, Skipped):
                skipped.append(file)
            elif str(file.path) not in found:
                files.append(file)
        # Tracking the folder would take back its untracked files, and reset the options of the others.
        whole = not any(str(file.path) in known for file in files)
        for file in files:
            path, project = str(file.path), place.project if place.agent else file.project
            tracking = bool(known[path].root) if path in known else str(place.path) in roots
            found[path] = FoundFile(
                path=path,
                agents=(place.agent,) if place.agent else tuple(sorted(file.readers - {TEAM})),
                project=str(project.identity) if project else None,
                state="tracked" if tracking else "untracked" if path in known else "new",
                source=str(place.path if whole else file.found_as),
                moved=place.moved,
            )
    return list(found.values()), skipped
