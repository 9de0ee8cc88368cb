"""A text to check: an agent's file, or a memory that is in no file."""

from functools import cached_property
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.kinds import AgentFile
from librarian.agent_files.limits import Allowance, allowances
from librarian.agent_files.parse.document import Document
from librarian.checks.silences import Exclusions, Silences
from librarian.domain.memory import Memory


class Page:
    def __init__(self, name: str, document: Document, file: AgentFile | None, root: Path | None) -> None:
        self.name = name  # the `source` of its flaws
        self.document = document
        self.file = file
        self.root = root  # of the git repository that it speaks of

    @classmethod
    def of_file(cls, file: AgentFile, document: Document) -> "Page":
        root = file.project.root if file.project and file.project.in_git else None
        return cls(str(file.path), document, file, root)

    @classmethod
    def of_memory(cls, memory: Memory, root: Path) -> "Page":
        return cls(memory.id, Document(root / f"{memory.id}.md", memory.text.encode()), None, root)

    @cached_property
    def lines(self) -> list[str]:
        return self.document.text.bare_lines

    @cached_property
    def allowances(self) -> list[Allowance]:
        """How much of it each agent that has a limit loads."""
        return allowances(self.file, AgentSettings()) if self.file else []

    @cached_property
    def _silences(self) -> Silences:
        return Silences(self.document)

    @cached_property
    def exclusions(self) -> Exclusions:
        """Raises `BadInput` if the project's own file is faulty."""
        project = self.file.project.root if self.file and self.file.project else self.root
        return Exclusions.of(project)

    @property
    def is_excluded(self) -> bool:
        """Whether the project's own file says to leave it unchecked."""
        return self.file is not None and self.exclusions.covers(self.file.path)

    def silences(self, kind: str, line: int) -> bool:
        """Whether a comment, or the project's own file, excuses a finding of this kind on this line."""
        return self.is_excluded or kind in self.exclusions.kinds or self._silences.cover(kind, line)
