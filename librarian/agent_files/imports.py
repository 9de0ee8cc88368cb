"""Claude Code's `@path` imports: where a file has them, and which of them may be followed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from librarian.agent_files.kinds import MARKDOWN
from librarian.formats.markdown.front_matter import front_matter_length

MAX_HOPS = 4  # as Claude Code documents
_TEXT = (*MARKDOWN, ".txt")
_FENCE = re.compile(r"(?:[\s>]|[-*+] |\d+[.)] )*+(```++(?!.*`)|~~~++)")
# A code span may wrap, but ends with its paragraph.
_CODE_OR_COMMENT = re.compile(
    r"(?<!`)(`++)(?:(?!\n[ \t]*+\n).){1,2000}?(?<!`)\1(?!`)|<!--(?:(?!<!--).)*?-->", re.DOTALL
)
_IMPORT = re.compile(r"(?<![^\s*\[(])@((?:\\ |[^\s\\#*\[\]()\0])++)")


@dataclass(frozen=True, slots=True)
class Import:
    line: int  # counted from 1
    start: int  # line[start:end] is the path as it is written, without the `@`
    end: int
    target: str


def imports_in(lines: Sequence[str]) -> Iterator[Import]:
    """Each `@path` outside front matter, code and comments. The lines have no endings."""
    if not any("@" in line for line in lines):
        return
    prose = _CODE_OR_COMMENT.sub(lambda code: re.sub(r"[^\n]", "\0", code[0]), "\n".join(_unfenced(lines)))
    for number, line in enumerate(prose.split("\n"), 1):
        for match in _IMPORT.finditer(line):
            if written := match[1].rstrip(".,;:!?"):
                start = match.start(1)
                yield Import(number, start, start + len(written), written.replace("\\ ", " "))


def _unfenced(lines: Sequence[str]) -> Iterator[str]:
    """The lines, with those of front matter and fences emptied."""
    top, opening = front_matter_length(lines), ""
    for place, line in enumerate(lines):
        fence = _FENCE.match(line)
        yield "" if place < top or opening or fence else line
        if fence and not opening:
            opening = fence[1]
        elif fence and fence[1].startswith(opening) and not line[fence.end() :].strip():
            opening = ""


def imported_file(importer: Path, target: str, within: Path | None) -> Path | None:
    """The text file that an import names, with links resolved, unless it lies outside `within`."""
    with suppress(OSError, ValueError, RuntimeError):
        named = Path(target).expanduser() if target.startswith("~/") else Path(target)
        path = (importer.parent / named).resolve()
        is_text = path.suffix.lower() in _TEXT or path.name == "README"
        is_inside = within is None or path.is_relative_to(within)
        if is_text and is_inside and ".git" not in path.parts and path.is_file():
            return path
    return None
