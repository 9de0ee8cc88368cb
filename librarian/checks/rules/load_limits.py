"""A file is longer than its agent loads."""

import re
from collections.abc import Iterator
from contextlib import suppress

from librarian.checks.case import Case, Disproof
from librarian.sources.agent_files.kinds import INDEX, AgentFile
from librarian.sources.agent_files.text import bare
from librarian.sources.front_matter import front_matter_length

# Claude Code documents "25KB". Of its two readings this is the larger, so a finding holds under either.
_INDEX_LINES, _INDEX_BYTES = 200, 25 * 1024
_CODEX_BYTES = 32 * 1024  # the default of `project_doc_max_bytes`, for all of a folder's files together
_CODEX_FILES = ("AGENTS.override.md", "AGENTS.md")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


def check(case: Case) -> Iterator[Disproof]:
    file, lines = case.page.file, case.page.document.text.lines
    if file is None:
        return
    if file.path.name == INDEX and file.readers <= {"claude"} and not _is_openclaw(file):
        limit = f"Claude Code loads the first {_INDEX_LINES} lines or 25 KB of {INDEX}"
        yield from _cut(case, _counted_in_index(lines), _INDEX_BYTES, limit, _INDEX_LINES)
    if "codex" in file.readers:
        limit = "Codex loads 32 KiB of AGENTS.md"
        if above := _loaded_before(file):
            limit += f", and the files above this one take {above:,} bytes"
        yield from _cut(case, list(enumerate(lines, 1)), _CODEX_BYTES - above, limit, len(lines))


def _is_openclaw(file: AgentFile) -> bool:
    """Its MEMORY.md is content, with the daily logs in a folder beside it."""
    return "openclaw" in file.readers or file.path.with_name("memory").is_dir()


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


def _cut(case: Case, lines: list[tuple[int, str]], room: int, limit: str, most: int) -> Iterator[Disproof]:
    for count, (number, line) in enumerate(lines, 1):
        if (count > most or len(bare(line).encode()) > room) and line.strip():
            yield Disproof(case.words(number, 0, 0), f"{limit}: from this line on, nothing is read")
            return
        room -= len(line.encode())
