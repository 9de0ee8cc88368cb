"""A memory and a file's diff, put into words and pieces for the page to lay out."""

from collections.abc import Iterable
from dataclasses import dataclass

from librarian.domain.diff import against
from librarian.domain.phrases import describe_expiry, describe_state, describe_use, place
from librarian.domain.reviewing import numbered, said, short_path
from librarian.library import FileDiff, Memory

_MOST_DIFF_LINES = 2_000


@dataclass(frozen=True)
class Words:
    text: str
    changed: bool


@dataclass(frozen=True, kw_only=True)
class Card:
    memory: Memory
    words: list[Words]  # the text, with what the memory that it is set against does not say
    said: str
    use: str
    source: str
    standing: str


@dataclass(frozen=True)
class FileLine:
    number: int
    sign: str
    text: str


@dataclass(frozen=True, kw_only=True)
class FileEdit:
    path: str
    deleted: bool
    lines: list[FileLine]
    more: int


def card(memory: Memory, other: Memory | None = None) -> Card:
    other = other or memory
    return Card(
        memory=memory,
        words=[Words(*piece) for piece in against(memory.text, other.text) if piece.text],
        said=said(memory, other),
        use=" · ".join(filter(None, (describe_expiry(memory), describe_use(memory)))),
        source=place(memory.source and short_path(memory.source), memory.line),
        standing=describe_state(memory),
    )


def file_edits(diffs: Iterable[FileDiff]) -> list[FileEdit]:
    edits = []
    for diff in diffs:
        lines = [FileLine(*line) for line in numbered(diff)]
        shown = lines[:_MOST_DIFF_LINES]
        edits.append(
            FileEdit(path=diff.path, deleted=diff.deleted, lines=shown, more=len(lines) - len(shown))
        )
    return edits
