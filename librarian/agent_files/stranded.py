"""Auto memory whose project has been renamed or moved, so that Claude Code no longer finds it."""

import os
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.machine import visited_folders
from librarian.agent_files.projects import behind_auto_memory, encoded, project_of
from librarian.agent_files.readers import lines_of

_LONGEST_NAME = 200  # Claude Code cuts a longer one and adds a hash, so nothing can be read from it
_MOST_NEIGHBOURS, _MOST_NOTES, _MOST_PATHS = 500, 100, 200
_PATH = re.compile(r"(?<![\w/.~-])(?:[\w.-]++/)++[\w.-]*\w")
_TELLING = 2  # one path in common, such as `src/index.ts`, is chance


class Stranded(NamedTuple):
    old: Path | None  # the project's folder as it was, if a transcript names it
    new: Path | None  # where it has probably gone
    why: str = ""  # that is thought so
    is_likely: bool = False

    def memory_folder(self, stranded: Path) -> Path | None:
        """Where Claude Code looks for the memory of the new place."""
        return self.new and stranded.parents[1] / encoded(self.new) / stranded.name


def stranded(memory: Path) -> Stranded | None:
    """`memory` is a `projects/<encoded path>/memory` folder. None if its project is where it was."""
    name, project = memory.parent.name, behind_auto_memory(memory.parent)
    if os.path.isdir(project.root) if project else len(name) >= _LONGEST_NAME:  # noqa: PTH112
        return None
    old = project.root if project else None
    parent = old.parent if old else _nearest_folder(Path("/"), name)
    neighbours = _repositories_in(parent)
    known = (folder for folder in visited_folders(AgentSettings()) if folder.is_absolute())
    others = {project_of(folder).identity for folder in known if os.path.isdir(folder)}  # noqa: PTH112
    places = sorted({*neighbours, *others})

    named = _paths_in(memory)
    held = {place: sum(os.path.exists(place / path) for path in named) for place in places}  # noqa: PTH110
    best = [place for place in places if held[place] == max(held.values())]
    if len(best) == 1 and held[best[0]] >= max(_TELLING, len(named) / 2):
        why = f"it has {held[best[0]]} of the {len(named)} paths that the notes name"
        return Stranded(old, best[0], why, is_likely=True)
    # Without a transcript, "shop" cannot be told from the end of "my-shop".
    namesakes = [
        p for p in places if (p.name == old.name if old else name.endswith(encoded(Path("/", p.name))))
    ]
    if len(namesakes) == 1:
        return Stranded(old, namesakes[0], "it has the same name", is_likely=True)
    unused = [p for p in neighbours if not any((memory.parents[1] / encoded(p) / memory.name).glob("*.md"))]
    if len(unused) == 1:
        return Stranded(old, unused[0], "it is the only repository beside the old place that has no memory")
    return Stranded(old, None)


def _nearest_folder(start: Path, name: str) -> Path:
    """The deepest folder that still exists on the way to an encoded path."""
    with suppress(OSError):
        ways = (way for way in start.iterdir() if name.startswith(f"{encoded(way)}-") and way.is_dir())
        ends = (_nearest_folder(way, name) for way in ways)
        return max(ends, key=lambda path: len(str(path)), default=start)
    return start


def _repositories_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        entries = islice(sorted(folder.iterdir()), _MOST_NEIGHBOURS)
        return [entry for entry in entries if os.path.isdir(entry / ".git")]  # noqa: PTH112
    return []


def _paths_in(memory: Path) -> list[str]:
    notes = sorted(memory.glob("*.md"))[:_MOST_NOTES]
    paths = {path for note in notes for line in lines_of(note) for path in _PATH.findall(line)}
    # "and/or" is no path.
    return sorted(path for path in paths if "." in path.rpartition("/")[2] and ".." not in path)[:_MOST_PATHS]
