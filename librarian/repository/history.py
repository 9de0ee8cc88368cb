"""What happened in the commits that lead up to a tree. Each question is put to git once, when first asked."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from librarian.repository.file_kinds import PROGRAMS, suffix_of
from librarian.repository.git import PLAIN_DIFF, fields, git, printed
from librarian.repository.paths import Paths
from librarian.repository.trees import Tree, WorkTree, decoded

MAX_COMMITS = 20_000  # of those that deleted a file, or changed a manifest; older ones are not read
_SAMPLES = (0, 1, 8, 64, 512, 4096)  # commits back
_MAX_RENAMES = 10  # of one file, followed one after another
_LOG = ("log", "--first-parent", "-m", "--no-renames", "--format=%x01%H %ct", *PLAIN_DIFF)
_BLAME_HEADER = re.compile(r"[0-9a-f]{40,64}(?= \d+ \d+)")


@dataclass(frozen=True, slots=True)
class Commit:
    id: str  # empty for what is not committed yet
    at: datetime | None

    @property
    def named(self) -> str:
        return self.id[:7] or "a change that is not committed yet"

    @classmethod
    def of(cls, header: str) -> "Commit":
        id, seconds = header.removeprefix("\x01").split()[:2]
        return cls(id, datetime.fromtimestamp(int(seconds), UTC) if len(seconds) < 12 else None)


UNCOMMITTED = Commit("", None)


class History:
    """Only the main line is read, so a merged branch counts as its merge commit."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._root, self._tip = tree, tree.root, tree.commit
        self._renames: dict[Commit, dict[str, str]] = {}
        self._removed: dict[tuple[str, ...], list[tuple[Commit, str, str]]] = {}
        self._blames: dict[str, dict[str, str]] = {}

    @cached_property
    def deletions(self) -> dict[str, Commit]:
        """The files that are gone, the latest first, each with the commit that took it."""
        if self._tip is None:
            return {}
        found: dict[str, Commit] = {}
        if isinstance(self._tree, WorkTree):
            found = dict.fromkeys(fields(self._root, "ls-tree", "-rz", "--name-only", self._tip), UNCOMMITTED)
        commit = UNCOMMITTED
        options = ("-z", "--name-only", "--diff-filter=D", f"-{MAX_COMMITS}")
        for field in fields(self._root, *_LOG, *options, self._tip, "--"):
            if field.startswith("\x01"):
                commit = Commit.of(field)
            else:
                found.setdefault(field, commit)
        return {path: commit for path, commit in found.items() if path not in self._tree.files}

    @cached_property
    def former(self) -> Paths:
        return Paths(self.deletions)

    def deletion_of(self, *paths: str) -> Commit:
        """The commit that took the last of these former files, or the last file of these former folders."""
        files = {file for path in paths for file in (path, *self.former.under(path))}
        return next(commit for gone, commit in self.deletions.items() if gone in files)

    def names_of(self, path: str) -> list[str]:
        """A file's path, and each that it was renamed to in turn."""
        names = [path]
        while path in self.deletions and len(names) <= _MAX_RENAMES:
            path = self._renames_in(self.deletions[path]).get(path, "")
            names += [path] if path else []
        return names

    def renamed(self, path: str) -> str | None:
        """Where a former file or folder is today, if git can follow it there."""
        if path not in self.deletions:
            return self._renamed_folder(path) if path in self.former else None
        last = self.names_of(path)[-1]
        return last if last in self._tree.files else None

    def _renamed_folder(self, folder: str) -> str | None:
        """Most of the files that it last held must have gone to one place."""
        last = self.deletion_of(folder)
        files = [path for path in self.former.under(folder) if self.deletions[path] == last]
        places: Counter[str] = Counter()
        for old in files:
            inner = old.removeprefix(folder)
            if (new := self.renamed(old)) and new.endswith(inner):
                places[new.removesuffix(inner)] += 1
        return next((place for place, count in places.items() if count > len(files) / 2), None)

    def _renames_in(self, commit: Commit) -> dict[str, str]:
        if commit not in self._renames:
            between = ("diff-tree", "-r", f"{commit.id}^", commit.id)
            command = between if commit.id else ("diff-index", "--cached", str(self._tip))
            listed = fields(self._root, *command, "-z", "-M", "--name-status", *PLAIN_DIFF)
            self._renames[commit] = self._moves(iter(listed))
        return self._renames[commit]

    def _moves(self, listed: Iterator[str]) -> dict[str, str]:
        """Git's renames, and the files that changed too much for it but kept a name that no other has."""
        moves: dict[str, str] = {}
        by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for status in listed:
            path = next(listed, "")
            if status.startswith("R"):
                moves[path] = next(listed, "")
            by_name[posixpath.basename(path)].append((status, path))
        for name, changes in by_name.items():
            paths = dict(changes)
            if len(changes) == 2 and paths.keys() == {"A", "D"} and self._names[name] == 1:
                moves[paths["D"]] = paths["A"]
        return moves

    @cached_property
    def _names(self) -> Counter[str]:
        """How many of today's programs have each name."""
        return Counter(posixpath.basename(path) for path in self._tree.files if suffix_of(path) in PROGRAMS)

    def authors(self, path: str) -> dict[str, str]:
        """The commit that wrote each line of a file, by the line's stripped text."""
        if path not in self._blames:
            # A commit is blamed, never the file on the disk, which git would first pass through filters.
            options = ("--porcelain", "-w", "--no-textconv", "--ignore-revs-file=", self._tip or "HEAD")
            found: dict[str, str] = {}
            commit = ""
            for row in decoded(git(self._root, "blame", *options, "--", path) or b"").split("\n"):
                if row.startswith("\t"):
                    found.setdefault(row.strip().removeprefix("\ufeff"), commit)
                elif header := _BLAME_HEADER.match(row):
                    commit = header[0]
            self._blames[path] = found
        return self._blames[path]

    @cached_property
    def samples(self) -> list[str]:
        """A few commits, ever further back, for a text whose own age is not known."""
        if self._tip is None:
            return []
        commits = printed(self._root, "rev-list", "--first-parent", f"-{_SAMPLES[-1] + 1}", self._tip).split()
        return [commits[step] for step in _SAMPLES if step < len(commits)]

    def touching(self, words: str, path: str) -> Iterator[Commit]:
        """The commits that changed a line of the file with these words in it, the latest first.

        Some others come before them, which cost nothing to try.
        """
        yield UNCOMMITTED
        if path not in self._tree.files and path in self.deletions:
            yield self.deletions[path]
        if self._tip:
            pattern = re.sub(r"[^\w/-]", ".", words)
            log = printed(self._root, *_LOG, "-s", "-20", f"-G{pattern}", self._tip, "--", path)
            yield from map(Commit.of, log.split("\x01")[1:])

    def around(self, commit: Commit, path: str) -> tuple[str, str]:
        """A file's text just before a commit, and just after."""
        if not commit.id:
            return self._text_at(str(self._tip), path), self._tree.text(path)
        after = self._text_at(commit.id, path)
        after = after or self._text_at(commit.id, self._renames_in(commit).get(path, path))
        return self._text_at(f"{commit.id}^", path), after

    def _text_at(self, commit: str, path: str) -> str:
        return decoded(self._tree.git.read(f"{commit}:{path}") or b"")

    def removed_lines(self, paths: tuple[str, ...]) -> list[tuple[Commit, str, str]]:
        """What each commit took out of each of these files, the latest first."""
        if paths not in self._removed:
            self._removed[paths] = list(self._read_removed(paths))
        return self._removed[paths]

    def _read_removed(self, paths: Sequence[str]) -> Iterator[tuple[Commit, str, str]]:
        if self._tip is None or not paths:
            return
        log = printed(
            self._root, *_LOG, f"-{MAX_COMMITS}", "-p", "-U0", "--no-prefix", self._tip, "--", *paths
        )
        for entry in log.split("\x01")[1:]:
            header, *diffs = entry.split("\ndiff --git ")
            for diff in diffs if re.match(r"[0-9a-f]{40,64} \d+\s", header + "\n") else ():
                path, _, hunks = diff.partition("\n--- ")[2].partition("\n")
                if lines := [line[1:] for line in hunks.split("\n") if line.startswith("-")]:
                    yield Commit.of(header), path.rstrip("\t"), "\n".join(lines)
