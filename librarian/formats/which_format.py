"""Which format a file is in, by its suffix and its first lines."""

import re

from librarian.domain.errors import BadInput
from librarian.formats.csv_table import find_header
from librarian.formats.rows import EXPORT_KEY

SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".json": "json",
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".md", ".mdc", ".markdown"), "markdown"),
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), "sqlite"),
}

_LINES_SEEN = 50
_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:[{"]|\]\s*$))')
_MARKDOWN_BLOCK = re.compile(r"\s*(?:#{1,6}\s|[-*+•]\s|\d+[.)]\s|>|```|~~~|---|===|\|)")
_BINARY = re.compile("[\x00-\x08\x0e-\x19]")
_OTHER_KINDS = {
    "PK\x03\x04": "it is a spreadsheet or a zip archive; save it as CSV, or unpack it",
    "\x1f": "it is compressed; unpack it first",
    "%PDF-": "it is a PDF; save its text as Markdown",
}


def sniff(head: str, suffix: str, asked: str | None) -> str:
    """A format that was asked for is believed, except that JSON and JSONL stand for each other."""
    for start, why in _OTHER_KINDS.items():
        if head.startswith(start):
            raise BadInput(why)
    sample = head[:1024]
    # A memory may hold control characters, and CSV has no way to escape them.
    if len(_BINARY.findall(sample)) > max(8, len(sample) // 20) and EXPORT_KEY not in sample:
        raise BadInput("it is not a text file or a SQLite database")
    named = asked or SUFFIXES.get(suffix.lower())
    lines = re.split(r"\r\n?|\n", head.strip(), maxsplit=_LINES_SEEN)[:_LINES_SEEN]
    if asked not in (None, "json", "jsonl"):
        return str(asked)
    if _STARTS_AS_JSON.match(head):
        return _kind_of_json(lines)
    header = find_header(lines)
    is_table = (
        header is not None and len(header.names) > 1 and not _MARKDOWN_BLOCK.match(lines[header.line - 1])
    )
    if named in ("json", "jsonl"):
        return "csv" if is_table and not asked and not any("{" in line for line in lines) else named
    if named == "sqlite":
        raise BadInput("it is not a SQLite database")
    if named:
        return named
    if header and (header.line == 1 or (is_table and not any(map(_MARKDOWN_BLOCK.match, lines)))):
        return "csv"
    if sum(map(_is_whole_object, lines)) * 2 >= len(lines):
        return "jsonl"
    return "markdown" if any(not line.strip() or _MARKDOWN_BLOCK.match(line) for line in lines) else "text"


def _kind_of_json(lines: list[str]) -> str:
    first, *others = (line.strip() for line in lines if line.strip())
    if not others:
        return "json"
    if first.startswith("["):
        return "jsonl" if first.endswith("]") and _is_whole_object(others[0]) else "json"
    if first.count("{") == first.count("}") and _is_whole_object(first):
        return "jsonl"
    # A first line that is broken, rather than the start of a document that goes on.
    return "jsonl" if _is_whole_object(others[0]) and first.count("[") <= first.count("]") else "json"


def _is_whole_object(line: str) -> bool:
    return line.lstrip().startswith("{") and line.rstrip(", \t").endswith("}")
