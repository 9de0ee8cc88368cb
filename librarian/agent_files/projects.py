"""Which project a folder belongs to."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

_TRANSCRIPT_LINES = 50  # the working folder is on the first message, after a few other records
_LINE_BYTES = 1024**2


@dataclass(frozen=True)
class Project:
    root: Path
    identity: Path  # the same for every worktree of a repository: the main one's folder
    in_git: bool = False


def repository_of(folder: Path) -> Project | None:
    """A repository of dotfiles in the home folder does not make one project of everything under it."""
    for root in (folder, *folder.parents):
        with suppress(OSError, ValueError):
            marker = root / ".git"
            if root == Path.home().resolve() or not marker.exists():
                continue
            shared = _common_folder(marker)
            return Project(root, shared.parent if shared.name == ".git" else shared, in_git=True)
    return None


def _common_folder(marker: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that points to the real thing."""
    if marker.is_dir():
        return marker
    own = (marker.parent / marker.read_text().removeprefix("gitdir:").strip()).resolve()
    pointer = own / "commondir"
    return (own / pointer.read_text().strip()).resolve() if pointer.is_file() else own


def project_of(folder: Path) -> Project:
    folder = folder.resolve()
    return repository_of(folder) or Project(folder, folder)


def behind_auto_memory(folder: Path) -> Project | None:
    """The project of one of Claude Code's `projects/<encoded path>` folders."""
    with suppress(OSError):
        if found := _from_transcripts(folder) or _decoded(Path("/"), folder.name):
            return project_of(found)
    return None


def encoded(path: Path) -> str:
    """As Claude Code names a project's folder under `projects/`."""
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def _from_transcripts(folder: Path) -> Path | None:
    for transcript in sorted(folder.glob("*.jsonl")):
        with transcript.open("rb") as stream:
            for line in islice(iter(lambda: stream.readline(_LINE_BYTES), b""), _TRANSCRIPT_LINES):
                with suppress(ValueError, TypeError, KeyError, RecursionError):
                    working = Path(json.loads(line)["cwd"])
                    if working.is_absolute():
                        named = (path for path in working.parents if encoded(path) == folder.name)
                        return next(named, working)
    return None


def _decoded(start: Path, name: str) -> Path | None:
    """The encoding cannot be reversed, but the folders that exist can be encoded and compared."""
    with suppress(OSError):
        for entry in sorted(start.iterdir()):
            own = encoded(entry)
            on_the_way = (name + "-").startswith(own + "-") and entry.is_dir()
            if on_the_way and (found := entry if own == name else _decoded(entry, name)):
                return found
    return None
