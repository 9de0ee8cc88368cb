"""Reads an agent's file. `check` and the night both load through here, so they see the same lines."""

from contextlib import suppress
from datetime import datetime
from functools import cached_property

from librarian.agent_files.blame import committed_at, committed_times
from librarian.agent_files.edit import atomic
from librarian.agent_files.kinds import AgentFile
from librarian.agent_files.parse.document import Document, Line
from librarian.domain.errors import BadInput
from librarian.formats.dates import parse_time
from librarian.formats.folders import why_unreadable
from librarian.formats.markdown.records import DATED_NAME
from librarian.repository.git import git


class Loaded:
    """Raises `BadInput` for bytes that are no text, are past the limits, or hold an unresolved merge."""

    def __init__(self, file: AgentFile, data: bytes, *, keeps_details: bool = False) -> None:
        self.file = file
        self.document = Document(file.path, data, file.folder, keeps_details=keeps_details)
        if marker := self.document.conflict_marker() or _unmerged_at(self.document):
            raise BadInput(f"line {marker} begins a merge conflict; it is not read until that is resolved")

    @cached_property
    def commit_times(self) -> dict[int, datetime]:
        """By line number, for the lines of its memories. The first use runs `git blame`."""
        wanted = {n for line in self.document.lines for n in range(line.line, line.end_line + 1)}
        return committed_times(self.file.path, self.document.data, wanted)

    def said_at(self, line: Line, *, by_front_matter: bool = True) -> datetime | None:
        """From front matter, a dated name, git or a dated entry."""
        stated = self.document.stated_time if by_front_matter else None
        if known := stated or self.document.named_time:
            return known
        committed, day = committed_at(self.commit_times, line.line, line.end_line), _day_of(line)
        # A file's first commit only shows that its lines were said by then.
        is_a_bound = day and committed and committed == self._first_commit and day < committed
        return day if is_a_bound or not self.commit_times else committed

    @cached_property
    def _first_commit(self) -> datetime:
        return min(self.commit_times.values())


def _unmerged_at(document: Document) -> int | None:
    """Only git can tell a conflict inside a code fence from an example of one."""
    lines, path = document.text.lines, document.path
    marker = next((number for number, line in enumerate(lines, 1) if line.startswith("<<<")), None)
    is_unmerged = marker and git(path.parent, "ls-files", "--unmerged", "--", path.name)
    return marker if is_unmerged else None


def _day_of(line: Line) -> datetime | None:
    if line.entry and line.entry.is_dated and (day := DATED_NAME.search(line.entry.title)):
        with suppress(BadInput):
            return parse_time(day[0], "the entry's date")
    return None


def load(file: AgentFile) -> Loaded:
    """Raises `OSError` or `BadInput`, which `problem` puts into words."""
    if (data := atomic.read(file.path)) is None:
        raise BadInput("it is a link to nothing")
    return Loaded(file, data)


def problem(error: OSError | BadInput) -> str:
    return why_unreadable(error) if isinstance(error, OSError) else error.message


def project_key(file: AgentFile) -> str | None:
    """Files with the same key share a scope: a repository's worktrees do. None is `global`."""
    return str(file.project.identity) if file.project else None


def identity_of(file: AgentFile) -> str:
    """The same for this file in every worktree of its repository."""
    project = file.project
    inside = project and project.in_git and file.path.is_relative_to(project.root)
    return str(project.identity / file.path.relative_to(project.root) if project and inside else file.path)
