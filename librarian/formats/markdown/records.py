"""Markdown: one list item, paragraph or table row a memory."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from librarian.domain.errors import BadInput
from librarian.domain.fields import check_scope
from librarian.domain.memory import MemoryType
from librarian.formats.dates import parse_expiry, parse_time
from librarian.formats.markdown.front_matter import front_matter
from librarian.formats.markdown.statements import parse_statements
from librarian.formats.rows import EXPIRY_KEYS, Problem, Row, field_key, type_if_known
from librarian.formats.spellings import is_blank, parse_flag, parse_list
from librarian.limits import MAX_NESTING

# Markdown is parsed whole. This is the size past which Claude Code will not load a file either.
MAX_MARKDOWN_CHARS = 4 * 1024**2
MAX_MARKDOWN_LINES = 200_000  # parsing takes a few KB a line, however short the line is

DATE_KEYS = ("modified", "updated", "updatedat", "date", "created", "createdat")  # the latest first
DATED_NAME = re.compile(r"(?<!\d)\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?!\d)")


def read(chunks: Iterable[str], file_name: str) -> Iterator[Row | Problem]:
    text = ""
    for chunk in chunks:
        text += chunk
        if len(text) > MAX_MARKDOWN_CHARS:
            limit = MAX_MARKDOWN_CHARS // 1024**2
            yield Problem(None, f"the limit for a Markdown file is {limit} MB; split it, or use JSONL")
            return
    lines = re.split(r"\r\n?|\n", text.rstrip())
    if len(lines) > MAX_MARKDOWN_LINES:
        yield Problem(
            None, f"the limit for a Markdown file is {MAX_MARKDOWN_LINES:,} lines; split it, or use JSONL"
        )
        return
    settings = {field_key(name): value for name, value in front_matter(lines).items()}
    shared = shared_fields(settings)
    dated = DATED_NAME.search(file_name)
    date = next(filter(None, map(settings.get, DATE_KEYS)), dated[0] if dated else None)
    try:
        shared["created_at"] = date and parse_time(date, "the file's date")
    except BadInput as error:
        yield Problem(1, f"{error.message}; its memories were read without a time")
    try:
        expiry = next((value for value in map(settings.get, EXPIRY_KEYS) if not is_blank(value)), None)
        shared["expires_at"] = expiry and parse_expiry(expiry, "the file's expiry")
    except BadInput as error:
        yield Problem(1, f"{error.message}; its memories were read without one")
    for statement in parse_statements(text):
        if statement.too_deep:
            span = f"lines {statement.line} to {statement.end_line} were skipped"
            yield Problem(statement.line, f"it is nested more than {MAX_NESTING} levels deep; {span}")
            continue
        fields = {**shared, "text": statement.text}
        if statement.done is not None:
            fields["type"] = MemoryType.TASK
        if statement.done:
            fields["tags"] = [*parse_list(shared["tags"], "tags"), "done"]
        # With its lead-ins, an item under "Do:" is no copy of the same item under "Don't:".
        heading = " > ".join(statement.headings + statement.lead_ins)
        yield Row(statement.line, fields, heading, statement.end_line)


def shared_fields(settings: dict[str, str]) -> dict[str, object]:
    """Other tools use these names in their own ways, so a value that means nothing here is passed over."""
    shared: dict[str, object] = {"type": type_if_known(settings.get("type")), "tags": []}
    readers: dict[str, Callable[[str], object]] = {
        "scope": check_scope,
        "pinned": lambda value: parse_flag(value, "pinned"),
        "tags": lambda value: parse_list(value, "tags"),
    }
    for name in readers.keys() & settings.keys():
        with suppress(BadInput):
            shared[name] = readers[name](settings[name])
    return shared
