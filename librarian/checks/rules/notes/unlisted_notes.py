"""A note lies in a memory folder whose index does not lead to it, so an agent may never open it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, unquote

from librarian.agent_files.edit import atomic
from librarian.agent_files.kinds import INDEX, agent_of
from librarian.agent_files.parse.document import Document
from librarian.checks.case import Case, Disproof
from librarian.domain.errors import BadInput
from librarian.domain.flaws import Addition
from librarian.text.strings import one_line

_NO_NOTES = (INDEX, "README.md", "DREAMS.md")


def check(case: Case) -> Iterator[Disproof]:
    file, document = case.page.file, case.page.document
    if file is None or "openclaw" in file.readers or not _is_note(file.path):
        return
    index = file.path.with_name(INDEX)
    listing = _read(index)
    if listing is None or file.path.name in _words(_text(listing)) or not _is_index(listing):
        return
    if file.path.name in _reached(index.parent, _version(index.parent)):
        return
    title = one_line(document.settings.get("name") or file.path.stem).replace("[", "(").replace("]", ")")
    hook = one_line(document.settings.get("description", ""), 120)
    entry = f"- [{title}]({quote(file.path.name)})" + (f" — {hook}" if hook else "")
    line = document.lines[0].line if document.lines else 1
    why = f"{INDEX} does not list {file.path.name}, so an agent may never open it"
    yield Disproof(case.words(line, 0, 0), why, addition=Addition(str(index), entry))


def _is_note(path: Path) -> bool:
    is_plain = path.suffix == ".md" and not path.name.startswith(".")
    return is_plain and path.name not in _NO_NOTES and not agent_of(Path(path.name))


def _is_index(listing: Document) -> bool:
    """Elsewhere a MEMORY.md is only notes, as OpenClaw's is, with its daily logs in a folder beside it."""
    folder = listing.path.parent
    is_own_folder = folder.name == "memory" or (listing.index and not (folder / ".git").exists())
    return bool(is_own_folder) and not (folder / "memory").is_dir()


def _read(path: Path) -> Document | None:
    with suppress(OSError, BadInput):
        data = atomic.read(path)
        return None if data is None else Document(path, data)
    return None


def _text(document: Document) -> str:
    return unquote("".join(document.text.lines))


@lru_cache(8)
def _words(text: str) -> frozenset[str]:
    """Among them, the names of the files that it links to."""
    words = (word.rstrip(".-") for word in re.findall(r"[\w.-]+", text))
    return frozenset([*words, *(f"{name}.md" for name in re.findall(r"\[\[([^\[\]]++)\]\]", text))])


def _version(folder: Path) -> tuple[tuple[str, int, int], ...]:
    statuses = ((note.name, note.lstat()) for note in sorted(folder.glob("*.md")))
    return tuple((name, status.st_mtime_ns, status.st_size) for name, status in statuses)


@lru_cache(8)
def _reached(folder: Path, version: tuple[tuple[str, int, int], ...]) -> set[str]:
    """The notes that the index names, and those that they name in turn."""
    unreached = {name for name, _, _ in version} - {INDEX}
    reached, waiting = set(), [INDEX]
    while waiting and unreached:
        document = _read(folder / waiting.pop())
        text = _text(document) if document else ""
        words = _words(text)
        named = {name for name in unreached if name in words or (" " in name and name in text)}
        reached |= named
        unreached -= named
        waiting += named
    return reached
