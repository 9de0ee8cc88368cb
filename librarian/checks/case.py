"""What a rule is given, and what it gives back."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from librarian.checks.claims import Claims
from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.checks.page import Page
from librarian.domain.flaws import Addition, Move
from librarian.repository.facts import Repository
from librarian.repository.history import Commit


@dataclass(frozen=True, slots=True)
class Disproof:
    mention: Mention  # the wrong words
    why: str
    replacement: str | None = None  # only where there is one sure candidate
    commit: Commit | None = None  # the one that `why` ends on
    sure: bool = True
    group: str | None = None  # by default, the replacement's
    addition: Addition | None = None
    move: Move | None = None
    claim: str | None = None  # what a "no" is about, where that is not the wrong words
    only_advice: bool = False
    # Too weak even for a doubt: it counts only if another line shows the same name dead.
    is_hint: bool = False


class Case:
    """One page against one repository."""

    def __init__(self, claims: Claims, repository: Repository | None, *, at_night: bool = False) -> None:
        self.at_night = at_night  # its findings go to the queue, so they need not be faults
        self.claims = claims
        self.page: Page = claims.page
        self.has_repository = repository is not None
        self._repository = repository

    @property
    def repository(self) -> Repository:
        """For the rules that are registered as needing one."""
        assert self._repository is not None
        return self._repository

    def words(self, line: int, start: int = 0, end: int | None = None) -> Mention:
        """Part of a line, for a rule that reads the page by itself."""
        text = self.page.lines[line - 1] if self.page.lines else ""
        return Mention(Passage(Form.PARAGRAPH, line, text), start, len(text) if end is None else end)

    def inside(self, path: Path) -> str | None:
        """The path from the repository's root, if it lies there."""
        if self._repository is None or not path.is_relative_to(self._repository.root):
            return None
        return path.relative_to(self._repository.root).as_posix() if path != self._repository.root else ""

    def exists(self, path: Path) -> bool:
        inner = self.inside(path)
        return path.exists() if inner is None else self.repository.may_have(inner)

    @cached_property
    def own_path(self) -> str | None:
        return self.inside(self.page.file.path) if self.page.file else None

    @cached_property
    def homes(self) -> list[str]:
        """The folders that the page's paths may start from, the nearest first and the root last."""
        file = self.page.file
        folders = [file.path.parent, file.found_as.parent.resolve()] if file else []
        inner = [*map(self.inside, folders), ((file and file.folder) or "").strip("/"), ""]
        return list(dict.fromkeys(folder for folder in inner if folder is not None))

    def when_written(self, mention: Mention) -> Repository | None:
        """The repository as it was when the line was committed. None if it is not known when that was."""
        commit = self._authors.get(self.page.lines[mention.line - 1].strip())
        return self.repository.at(commit) if commit else None

    @cached_property
    def _authors(self) -> dict[str, str]:
        return self.repository.history.authors(self.own_path) if self.own_path else {}

    def pasts(self, mention: Mention, *, roughly: bool = False) -> Iterator[Repository]:
        """States of the repository that the line may have been true of, the likeliest first.

        Each costs a search of its own. `roughly` makes do with the one in which most of the page was written.
        """
        if roughly and self._authors:
            yield self.repository.at(Counter(self._authors.values()).most_common(1)[0][0])
        elif written := self.when_written(mention):
            yield written
        else:
            yield from map(self.repository.at, self.repository.history.samples)
