"""The lines that people have excused from the night's pairs, as they have from `check`'s."""

import os
from collections.abc import Iterator, Mapping, Sequence

from librarian.checks.page import Page
from librarian.checks.registry import PAIR_KINDS
from librarian.checks.silences import PROJECT_FILE, Silences
from librarian.domain.errors import BadInput
from librarian.domain.memory import Memory
from librarian.services.night.subjects import Subject
from librarian.sources.agent_files.document import Document
from librarian.sources.agent_files.text import Text


def excused_lines(
    subject: Subject, contents: Mapping[str, bytes], lines: Mapping[str | None, Sequence[Memory]]
) -> Iterator[tuple[str, str]]:
    """Each kind of pair, with a memory that is left out of it. `lines` are the memories by file."""
    has_own_file = subject.project and os.path.exists(subject.project.root / PROJECT_FILE)  # noqa: PTH110
    for file in (file for file in subject.files if file.path in contents):
        text = "".join(Text.of(contents[file.path]).lines).lower()
        if not (has_own_file or ("librarian" in text and "<!--" in text)):  # spares most files the parsing
            continue
        found = subject.agent_file(file)
        page = Page.of_file(found, Document(found.path, contents[file.path], found.folder))
        own = [(kind, memory) for kind in PAIR_KINDS for memory in lines.get(file.path, ())]
        try:
            own = [(kind, memory) for kind, memory in own if page.silences(kind, memory.line or 0)]
        except BadInput:  # the rules warn of the project's faulty file, and the comments still hold
            comments = Silences(page.document)
            own = [(kind, memory) for kind, memory in own if comments.cover(kind, memory.line or 0)]
        yield from ((kind, memory.id) for kind, memory in own)
