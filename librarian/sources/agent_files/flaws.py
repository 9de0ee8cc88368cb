"""What can be wrong with a file, other than two of its lines disagreeing, and the comment that excuses it."""

import re
from dataclasses import dataclass
from enum import StrEnum

from librarian.sources.agent_files.document import Document


class FindingKind(StrEnum):
    CONFLICT = "conflict"
    DUPLICATE = "duplicate"
    NOTICE = "notice"  # a project's line against a global one
    DEAD_REFERENCE = "dead_reference"
    DEAD_LINK = "dead_link"
    UNLISTED = "unlisted"
    TOO_LONG = "too_long"


@dataclass(frozen=True, slots=True)
class Flaw:
    kind: FindingKind
    line: int
    text: str
    why: str
    sure: bool = True


_CODE_OR_IGNORE = re.compile(
    r"`++[^`]*+`*+|<!--\s*+librarian\s*+[:-]?\s*+(ignore)\b([^<>]{0,500}?)-->", re.IGNORECASE
)
_OF_THE_FILE = (FindingKind.UNLISTED, FindingKind.TOO_LONG)


class Silences:
    """`<!-- librarian: ignore -->` in a statement, or on the line above it. It may name kinds."""

    def __init__(self, document: Document) -> None:
        self._by_line: dict[int, set[FindingKind]] = {}
        self._in_file: set[FindingKind] = set()
        spans = {n: line for line in document.lines for n in range(line.line, line.end_line + 1)}
        waiting: set[FindingKind] = set()
        for number, raw in enumerate(document.text.lines, 1):
            kinds: set[FindingKind] = set()
            for comment in _CODE_OR_IGNORE.finditer(raw):
                if comment[1]:
                    words = re.findall(r"\w+", comment[2].partition(":")[0].lower().replace("-", "_"))
                    named = {kind for kind in FindingKind if kind in words}
                    self._in_file |= named.intersection(_OF_THE_FILE)
                    kinds |= named or set(FindingKind)
            waiting |= kinds
            alone = kinds and raw.lstrip(" \t>").startswith("<!--") and raw.count("-->") == 1
            if waiting and raw.strip() and not (alone and raw.rstrip().endswith("-->")):
                span = spans.get(number)
                for covered in range(span.line, span.end_line + 1) if span else [number]:
                    self._by_line.setdefault(covered, set()).update(waiting)
                waiting = set()

    def cover(self, kind: FindingKind, line: int) -> bool:
        return kind in self._in_file or kind in self._by_line.get(line, ())
