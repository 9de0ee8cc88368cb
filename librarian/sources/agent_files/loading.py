"""What an agent never gets to read: files that the index misses, and text past the size that is loaded."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from librarian.sources.agent_files.document import Document
from librarian.sources.agent_files.flaws import FindingKind, Flaw
from librarian.sources.agent_files.kinds import INDEX, AgentFile, agent_of
from librarian.sources.agent_files.text import bare
from librarian.sources.front_matter import front_matter_length
from librarian.sources.statements import parse_statements

# Claude Code documents "25KB". Of its two readings this is the larger, so a finding holds under either.
_INDEX_LINES, _INDEX_BYTES = 200, 25 * 1024
_CODEX_BYTES = 32 * 1024  # the default of `project_doc_max_bytes`, for all of a folder's files together
_CODEX_FILES = ("AGENTS.override.md", "AGENTS.md")
_CODE_OR_LINK = re.compile(
    r"`++[^`]*+`*+|\]\(<?(?!\w++:|[/~])([^()<>#]+?\.md)>?(?:[#\s][^()]{0,200}+)?\)", re.I
)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_NO_MEMORIES = (INDEX, "README.md", "DREAMS.md")


def dead_links(document: Document) -> Iterator[Flaw]:
    for statement in parse_statements("".join(document.text.lines)) if document.path.name == INDEX else ():
        for target in filter(None, _CODE_OR_LINK.findall(statement.text)):
            if not any(os.path.exists(document.path.parent / name) for name in (target, unquote(target))):  # noqa: PTH110
                why = f"the index links to {target}, which is not there"
                yield Flaw(FindingKind.DEAD_LINK, statement.line, statement.text, why)


def unlisted(file: AgentFile, index: Document) -> list[Path]:
    """The memory files beside an index that it does not name. Elsewhere, a MEMORY.md is only notes."""
    folder = index.path.parent
    own_folder = folder.name == "memory" or (index.index and not (folder / ".git").exists())
    if index.path.name != INDEX or not own_folder or _is_openclaw(file):
        return []
    text = unquote("".join(index.text.lines))
    named = {word.rstrip(".-") for word in re.findall(r"[\w.-]+", text)}
    return [
        path
        for path in sorted(folder.glob("*.md"))
        if path.name not in _NO_MEMORIES and not path.name.startswith(".") and not agent_of(Path(path.name))
        if path.name not in named and f"[[{path.stem}]]" not in text
        if re.fullmatch(r"[\w.-]+", path.name) or path.name not in text
    ]


def _is_openclaw(file: AgentFile) -> bool:
    """Its MEMORY.md is content, with the daily logs in a folder beside it."""
    return "openclaw" in file.readers or file.path.with_name("memory").is_dir()


def past_the_limit(file: AgentFile, document: Document) -> Iterator[Flaw]:
    lines = document.text.lines
    if file.path.name == INDEX and file.readers <= {"claude"} and not _is_openclaw(file):
        limit = f"Claude Code loads the first {_INDEX_LINES} lines or 25 KB of {INDEX}"
        yield from _cut(document, _counted_in_index(lines), _INDEX_BYTES, limit, _INDEX_LINES)
    if "codex" in file.readers:
        above = _loaded_before(file)
        limit = "Codex loads 32 KiB of AGENTS.md" + f", and the files above this one take {above:,} bytes" * (
            above > 0
        )
        yield from _cut(document, list(enumerate(lines, 1)), _CODEX_BYTES - above, limit, len(lines))


def _counted_in_index(lines: tuple[str, ...]) -> list[tuple[int, str]]:
    """Front matter, comments and the empty lines at the top are not counted."""
    start = front_matter_length([bare(line) for line in lines])
    text = "".join(f"{bare(line)}\n" for line in lines[start:])
    stripped = _COMMENT.sub(lambda comment: "\0" + "\n\0" * comment[0].count("\n"), text).split("\n")
    counted = [
        (number, line.replace("\0", "") + "\n")
        for number, line in enumerate(stripped, start + 1)
        if "\0" not in line or line.strip("\0 \t")
    ]
    return counted[next((at for at, (_, line) in enumerate(counted) if line.strip()), 0) :]


def _loaded_before(file: AgentFile) -> int:
    total = 0
    for folder in file.found_as.parent.resolve().parents:
        if file.project and file.project.in_git and folder.is_relative_to(file.project.root):
            with suppress(OSError):
                sizes = ((folder / name).stat().st_size for name in _CODEX_FILES if (folder / name).is_file())
                total += next(filter(None, sizes), 0)
    return total


def _cut(
    document: Document, lines: list[tuple[int, str]], room: int, limit: str, most: int
) -> Iterator[Flaw]:
    for count, (number, line) in enumerate(lines, 1):
        if (count > most or len(bare(line).encode()) > room) and line.strip():
            why = f"{limit}: from this line on, nothing is read"
            yield Flaw(FindingKind.TOO_LONG, number, bare(document.text.lines[number - 1]), why)
            return
        room -= len(line.encode())
