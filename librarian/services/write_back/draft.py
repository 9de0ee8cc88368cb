"""A tracked file in the middle of a transaction."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from librarian.agent_files.parse.document import Document
from librarian.store.files import tracked


@dataclass(frozen=True)
class Draft:
    """A file as the edits so far leave it."""

    path: Path
    on_disk: bytes | None
    data: bytes | None
    mode: int
    file: tracked.File | None  # None for an index that is not tracked itself
    order: tuple[str, ...]  # the memory that each of its lines is
    read_as: Document | None = None  # spares parsing, if it is of this data

    @cached_property
    def document(self) -> Document:
        if self.read_as and self.read_as.data is self.data:
            return self.read_as
        folder, keeps_details = (self.file.folder, self.file.keeps_details) if self.file else (None, False)
        return Document(self.path, self.data or b"", folder, keeps_details=bool(keeps_details))

    @property
    def texts(self) -> list[str]:
        return self.document.texts

    @property
    def starts(self) -> list[int]:
        return [line.line for line in self.document.lines]
