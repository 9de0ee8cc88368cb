"""A repository's files at one moment: as they lie on the disk, or as a commit has them."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from librarian.repository.git import MAX_FILE_BYTES, KeptGit, commit_named, fields

_LINK, _SUBMODULE = "120000", "160000"


class Tree(ABC):
    """Paths are relative to the root, with forward slashes."""

    root: Path
    commit: str | None  # where its history ends; None before the first commit
    git: KeptGit  # shared by the trees of one repository
    files: set[str]
    opaque: set[str]  # the links and submodules among the files: what lies behind them is not known here

    @abstractmethod
    def _read(self, path: str) -> bytes | None: ...

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each path with its bytes, less those that are missing, opaque or too large."""
        for path in paths:
            if path in self.files and (data := self._read(path)) is not None:
                yield path, data

    def text(self, path: str) -> str:
        """Empty if it cannot be read."""
        return next((decoded(data) for _, data in self.read([path])), "")


def decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class WorkTree(Tree):
    """The tracked files that are on the disk, and the new ones that git does not ignore.

    A sparse or partial clone leaves tracked files off the disk, and the project still has those.
    """

    def __init__(self, root: Path) -> None:
        self.root, self.commit, self.git = root, commit_named(root, "HEAD"), KeptGit(root)
        self._staged, self.opaque = _listing(fields(root, "ls-files", "-z", "--stage"), id_at=1)
        new = fields(root, "ls-files", "-z", "--others", "--exclude-standard")
        self.opaque |= {path.rstrip("/") for path in new if path.endswith("/") or (root / path).is_symlink()}
        absent = self._staged.keys() & set(fields(root, "ls-files", "-z", "--deleted"))
        deleted = {path for path in absent if self.git.read(self._staged[path]) is not None}
        self.files = (self._staged.keys() - deleted) | self.opaque | {path.rstrip("/") for path in new}
        # Git still lists the files of a folder that has become a link, and they may now be anybody's.
        links = tuple(f"{path}/" for path in self.opaque.intersection(new))
        self.files -= {path for path in self._staged if path.startswith(links)} if links else set()

    def _read(self, path: str) -> bytes | None:
        try:
            handle = os.open(f"{self.root}/{path}", os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        except FileNotFoundError:
            return self.git.read(self._staged[path]) if path in self._staged else None
        except OSError:
            return None
        try:
            status = os.fstat(handle)
            is_readable = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES
            return os.read(handle, status.st_size) if is_readable else None
        finally:
            os.close(handle)


def _listing(entries: list[str], id_at: int) -> tuple[dict[str, str], set[str]]:
    """From git's lines of a mode, an id and a path: the regular files' ids by path, and the other paths."""
    blobs, opaque = {}, set()
    for entry in entries:
        about, _, path = entry.partition("\t")
        if about.startswith((_LINK, _SUBMODULE)):
            opaque.add(path)
        else:
            blobs[path] = about.split()[id_at]
    return blobs, opaque


class CommitTree(Tree):
    def __init__(self, root: Path, commit: str, git: KeptGit | None = None) -> None:
        self.root, self.commit, self.git = root, commit, git or KeptGit(root)
        self.blobs, self.opaque = _listing(fields(root, "ls-tree", "-rz", "--full-tree", commit), id_at=2)
        self.files = self.blobs.keys() | self.opaque

    def _read(self, path: str) -> bytes | None:
        return self.git.read(self.blobs[path]) if path in self.blobs else None
