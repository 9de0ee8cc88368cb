"""Finds the lines of a file that hold a purged text, and blanks them in our copies of it. Pure."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from librarian.agent_files.parse.document import Document
from librarian.agent_files.parse.text import ending_of
from librarian.domain.memory import PURGED


def lines_holding(document: Document, is_unwanted: Callable[[str], bool]) -> list[int]:
    """By number: each line that is unwanted itself, and all the lines of a statement that is."""
    numbers = {
        n for n, line in enumerate(document.text.lines, 1) if line.strip() and is_unwanted(line.strip())
    }
    for line in document.lines:
        if is_unwanted(line.text):
            numbers.update(range(line.line, line.end_line + 1))
    return sorted(numbers)


def scrubbed(path: str, data: bytes, is_unwanted: Callable[[str], bool]) -> bytes:
    document = Document(Path(path), data, keeps_details=True)
    lines = list(document.text.lines)
    for number in lines_holding(document, is_unwanted):
        lines[number - 1] = PURGED + ending_of(lines[number - 1])
    return replace(document.text, lines=tuple(lines)).encoded()
