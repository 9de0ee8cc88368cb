"""Which files an import of some paths means."""

import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from librarian.domain.memory import Skipped
from librarian.formats.which_format import SUFFIXES

# Other people's files and tools' output. Hidden folders in general stay in: agents keep memories there.
NOT_ENTERED = frozenset(
    {".git", ".hg", ".svn", "node_modules", "site-packages", "__pycache__", "__MACOSX", ".venv", "venv"}
    | {".tox", ".nox", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".idea", ".vscode"}
    | {".obsidian", ".trash"}
)
SHADOW_PREFIXES = ("._", "~$", ".#")  # macOS resource forks, and Office's and Emacs's lock files


def find_files(paths: Iterable[Path]) -> Iterator[Path | Skipped]:
    """Files as given, and the files of known kinds under folders, in sorted order and each once."""
    seen: set[tuple[int, int]] = set()
    for given in paths:
        waiting = [given]
        found = 0
        while waiting:
            path = waiting.pop()
            try:
                status = path.stat()
                is_folder = stat.S_ISDIR(status.st_mode)
                found += not is_folder
                if (identity := (status.st_dev, status.st_ino)) in seen:
                    found += is_folder
                    continue
                seen.add(identity)
                if is_folder:
                    waiting += sorted(filter(_wanted, path.iterdir()), reverse=True)
                else:
                    yield path
            except OSError as error:
                found += 1
                yield Skipped(str(path), why_unreadable(error))
        if not found:
            yield Skipped(str(given), "the folder holds no JSONL, JSON, CSV, Markdown or SQLite file")


def why_unreadable(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file or folder"
    return f"it cannot be read: {(error.strerror or str(error)).lower()}"


def _wanted(path: Path) -> bool:
    if path.is_dir():
        return path.name not in NOT_ENTERED and not path.is_symlink()
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(SHADOW_PREFIXES) and path.is_file()
