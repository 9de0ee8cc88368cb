"""What people have excused: a line, by a comment, and whole paths or kinds, by a project's own file."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from librarian.agent_files.parse.document import Document
from librarian.checks.registry import ALL_KINDS, OF_THE_FILE
from librarian.domain.errors import BadInput

PROJECT_FILE = ".librarian.toml"
_CODE_OR_IGNORE = re.compile(
    r"`++[^`]*+`*+|<!--\s*+librarian\s*+[:-]?\s*+(ignore)\b([^<>]{0,500}?)-->", re.IGNORECASE
)
_FENCE = re.compile(r"[\s>]*+(```++|~~~++)[^`]*+$")


class Silences:
    """`<!-- librarian: ignore -->` in a statement, or on the line above it or its fence."""

    def __init__(self, document: Document) -> None:
        self._by_line: dict[int, set[str]] = {}
        self._in_file: set[str] = set()
        if not any("librarian" in raw.lower() for raw in document.text.lines):
            return  # as in most files, which then need not be parsed
        spans = {n: line for line in document.lines for n in range(line.line, line.end_line + 1)}
        waiting: set[str] = set()
        for number, raw in enumerate(document.text.lines, 1):
            kinds: set[str] = set()
            for comment in _CODE_OR_IGNORE.finditer(raw):
                if comment[1]:
                    words = re.findall(r"\w+", comment[2].partition(":")[0].lower().replace("-", "_"))
                    named = ALL_KINDS.intersection(words)
                    self._in_file |= named & OF_THE_FILE
                    kinds |= named or ALL_KINDS
            waiting |= kinds
            alone = kinds and raw.lstrip(" \t>").startswith("<!--") and raw.count("-->") == 1
            if waiting and raw.strip() and not (alone and raw.rstrip().endswith("-->")):
                span = spans.get(number)
                first, last = (span.line, span.end_line) if span else (number, _fence_end(document, number))
                for covered in range(first, last + 1):
                    self._by_line.setdefault(covered, set()).update(waiting)
                waiting = set()

    def cover(self, kind: str, line: int) -> bool:
        return kind in self._in_file or kind in self._by_line.get(line, ())


def _fence_end(document: Document, number: int) -> int:
    """The last line of the fence that this line opens, or else this line."""
    lines = document.text.lines
    if not (opening := _FENCE.match(lines[number - 1])):
        return number
    closing = (n for n in range(number, len(lines)) if lines[n].lstrip(" \t>").startswith(opening[1]))
    return next(closing, len(lines) - 1) + 1


@dataclass(frozen=True)
class Exclusions:
    """The `[check]` table of a project's `.librarian.toml`."""

    root: Path | None = None
    paths: GitIgnoreSpec | None = None
    kinds: frozenset[str] = frozenset()

    @classmethod
    def of(cls, root: Path | None) -> "Exclusions":
        if root is None or not (path := root / PROJECT_FILE).is_file():
            return cls()
        try:
            table = tomllib.loads(path.read_text("utf-8-sig"))
            paths, kinds = _lists(table)
            return cls(root, GitIgnoreSpec.from_lines(paths), frozenset(kinds))
        except (OSError, ValueError, RecursionError) as error:
            raise BadInput(
                f"{path} cannot be read: {error}", hint="docs/reference/check.md shows its form"
            ) from None

    def covers(self, path: Path) -> bool:
        if self.root is None or self.paths is None or not path.is_relative_to(self.root):
            return False
        return self.paths.match_file(path.relative_to(self.root))


def _lists(table: dict[str, object]) -> tuple[list[str], list[str]]:
    check = table.get("check", {})
    if table.keys() - {"check"} or not isinstance(check, dict) or check.keys() - {"exclude", "ignore"}:
        raise ValueError("it may hold only a [check] table, with `exclude` and `ignore`")
    for name, values in check.items():
        if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
            raise ValueError(f"check.{name} must be a list of strings")
    kinds = [kind.lower().replace("-", "_") for kind in check.get("ignore", [])]
    if unknown := sorted(set(kinds) - ALL_KINDS):
        raise ValueError(f"there is no kind '{unknown[0]}'; there are {', '.join(sorted(ALL_KINDS))}")
    return check.get("exclude", []), kinds
