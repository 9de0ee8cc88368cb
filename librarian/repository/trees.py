"""A repository's files at one moment: as they lie on the disk, or as a commit has them."""

import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from librarian.repository.blobs import MAX_FILE_BYTES, Blobs
from librarian.repository.git import commit_named, fields

_LINK, _SUBMODULE = "120000", "160000"


class Tree(ABC):
    """Paths are relative to the root, with forward slashes."""

    root: Path
    commit: str | None  # where its history ends; None before the first commit
    contents: Blobs  # of any commit
    files: set[str]
    opaque: set[str]  # the links and submodules among the files: what lies behind them is not known here

    @abstractmethod
    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Each path with its bytes, less those that are missing, opaque or too large."""

    def text(self, path: str) -> str:
        """Empty if it cannot be read."""
        return next((decoded(data) for _, data in self.read([path])), "")


def decoded(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class WorkTree(Tree):
    """The tracked files that are on the disk, and the new ones that git does not ignore."""

    def __init__(self, root: Path) -> None:
        self.root, self.commit, self.contents = root, commit_named(root, "HEAD"), Blobs(root)
        staged = [entry.partition("\t") for entry in fields(root, "ls-files", "-z", "--stage")]
        new = fields(root, "ls-files", "-z", "--others", "--exclude-standard")
        self.files = {path for _, _, path in staged} | {path.rstrip("/") for path in new}
        self.opaque = {path for about, _, path in staged if about.startswith((_LINK, _SUBMODULE))}
        self.opaque |= {path.rstrip("/") for path in new if path.endswith("/") or (root / path).is_symlink()}
        self.files -= set(fields(root, "ls-files", "-z", "--deleted")) - self.opaque

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            if path in self.files and (data := _regular_file(f"{self.root}/{path}")) is not None:
                yield path, data


def _regular_file(name: str) -> bytes | None:
    with suppress(OSError):
        handle = os.open(name, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            status = os.fstat(handle)
            if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_FILE_BYTES:
                return os.read(handle, status.st_size)
        finally:
            os.close(handle)
    return None


class CommitTree(Tree):
    def __init__(self, root: Path, commit: str, contents: Blobs | None = None) -> None:
        self.root, self.commit, self.contents = root, commit, contents or Blobs(root)
        self.blobs: dict[str, str] = {}  # by path, the id of each regular file's content
        self.opaque = set()
        for entry in fields(root, "ls-tree", "-r", "-z", "--full-tree", commit):
            about, _, path = entry.partition("\t")
            mode, _, blob = about.split()
            if mode in (_LINK, _SUBMODULE):
                self.opaque.add(path)
            else:
                self.blobs[path] = blob
        self.files = self.blobs.keys() | self.opaque

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        for path in paths:
            if path in self.blobs and (data := self.contents.read(self.blobs[path])) is not None:
                yield path, data
