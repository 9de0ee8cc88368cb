"""What has reached the default branch: its commits, and the branches and tags that it has taken in."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from librarian.repository.facts import Repository
from librarian.repository.file_kinds import DOCUMENTS, suffix_of
from librarian.repository.git import fields, git
from librarian.repository.state import references
from librarian.repository.trees import CommitTree, decoded
from librarian.repository.words import Vocabulary

MAX_COMMITS = 5_000  # the latest; older ones are not read

# As git, GitHub and Bitbucket word a merge, and as the reflog words one that left no commit.
_MERGED = re.compile(
    r"Merge (?:remote-tracking )?branch '(?:origin/)?([^']+)'|Merge pull request #\d+ from [^/\s]+/(\S+)"
    r"|Merged in (\S+)|merge (?:origin/)?(\S+): Fast-forward"
)
_CHANGED_PATHS = ("diff-tree", "-r", "-z", "--name-only", "--no-commit-id")
_REVERTED = re.compile(r"This reverts commit ([0-9a-f]{40,64})")


@dataclass(frozen=True, slots=True)
class Landing:
    """A commit of the default branch."""

    id: str
    parents: tuple[str, ...]
    written_at: datetime
    landed_at: datetime
    subject: str
    body: str


class Landed:
    """Each question is put to git when first asked. Only the words of `texts` can be looked for in code."""

    def __init__(self, root: Path, tip: str, texts: list[str]) -> None:
        self._root, self._tip, self._texts = root, tip, texts

    @cached_property
    def _log(self) -> dict[str, Landing]:
        layout = "--format=%H%x01%P%x01%at%x01%ct%x01%s%x01%b"
        printed = decoded(git(self._root, "log", "-z", f"-{MAX_COMMITS}", layout, self._tip, "--") or b"")
        found = {}
        for entry in printed.split("\0"):
            parts = entry.split("\x01", 5)
            if len(parts) == 6 and all(re.fullmatch(r"\d{1,11}", seconds) for seconds in parts[2:4]):
                written, landed = (datetime.fromtimestamp(int(seconds), UTC) for seconds in parts[2:4])
                found[parts[0]] = Landing(parts[0], tuple(parts[1].split()), written, landed, *parts[4:])
        return found

    @cached_property
    def commits(self) -> list[Landing]:
        """The earliest first, less those that were reverted and those that revert."""
        undone: set[str] = set()
        for commit in self._log.values():
            if commit.id not in undone and (reverted := _REVERTED.findall(commit.body)):
                undone.update([commit.id, *reverted])
        return [commit for commit in reversed(self._log.values()) if commit.id not in undone]

    @cached_property
    def main_line(self) -> list[Landing]:
        """The latest first. A merged branch is only its merge here."""
        line, commit = [], self._log.get(self._tip)
        while commit:
            line.append(commit)
            commit = self._log.get(commit.parents[0]) if commit.parents else None
        return line

    @cached_property
    def merges(self) -> dict[str, Landing]:
        """By the branch's name, the commit that last brought it in.

        A branch that still exists counts only if all of it is in. One that merely starts from the default
        branch has merged nothing.
        """
        standing = {commit.id: commit for commit in self.commits}
        said = [(commit.id, commit.subject) for commit in self.commits]
        reflog = fields(self._root, "log", "-g", "-z", f"-{MAX_COMMITS}", "--format=%H %gs", "HEAD", "--")
        said += [(id, words) for id, _, words in (entry.partition(" ") for entry in reversed(reflog))]
        found = {
            next(filter(None, match.groups())): standing[id]
            for id, words in said
            if id in standing and (match := _MERGED.match(words))
        }
        brought = {parent: commit for commit in self.commits for parent in commit.parents[1:]}
        for line in references(self._root).splitlines():
            id, _, name = line.partition(" ")
            if branch := re.fullmatch(r"refs/(?:heads|remotes/origin)/(.+)", name):
                if id in brought:
                    found.setdefault(branch[1], brought[id])
                elif id not in self._log:
                    found.pop(branch[1], None)
        return found

    @cached_property
    def tags(self) -> list[str]:
        listed = git(self._root, "for-each-ref", f"--merged={self._tip}", "--format=%(refname)", "refs/tags")
        return [name.removeprefix("refs/tags/") for name in decoded(listed or b"").splitlines()]

    def changes_code(self, commit: Landing) -> bool:
        """Whether it touches anything but documents."""
        against = (commit.parents[0], commit.id) if commit.parents else ("--root", commit.id)
        paths = fields(self._root, *_CHANGED_PATHS, *against, "--")
        return any(suffix_of(path) not in DOCUMENTS for path in paths)

    @cached_property
    def now(self) -> Repository:
        return Repository(CommitTree(self._root, self._tip), Vocabulary(self._texts))

    def as_of(self, moment: datetime) -> Repository | None:
        """None if the history does not reach back so far."""
        commit = next((commit for commit in self.main_line if commit.landed_at <= moment), None)
        return self.now.at(commit.id) if commit else None
