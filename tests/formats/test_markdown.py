import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.domain.memory import Record
from librarian.formats.markdown.statements import parse_statements
from librarian.formats.read import read_records

NOTES = """\
---
globs: **/*.ts
---
# Shop

The shop is a monorepo,
built with `make`.

## Testing
Do:
- Run **all** tests
  before a push.
  - Unit tests first

- Seed the database:
  ```sh
  # not a heading
  - not an item
  ```

<!-- a note to self
- not an item either -->

    indented code

Style
-----
<rules>
1. Use tabs <!-- for now -->
</rules>

> [!NOTE]
> Never force-push.

| Tool | Use |
| --- | --- |
| bun | installs |

![diagram](a.png)

@docs/more.md
"""


def test_each_item_paragraph_and_row_is_a_memory_with_its_heading_and_lines(clean):
    assert [(r.text, r.heading, r.line, r.end_line) for r in clean("CLAUDE.md", NOTES)] == [
        ("The shop is a monorepo, built with `make`.", "Shop", 6, 7),
        ("Run **all** tests before a push.", "Shop > Testing > Do", 11, 12),
        ("Unit tests first", "Shop > Testing > Do > Run all tests before a push.", 13, 13),
        ("Seed the database:", "Shop > Testing > Do", 15, 15),
        ("Use tabs", "Shop > Style", 29, 29),
        ("Never force-push.", "Shop > Style", 32, 33),
        ("Tool: bun; Use: installs", "Shop > Style", 37, 37),
    ]


def test_a_statement_says_whether_anything_hangs_from_it():
    parents = [s.text for s in parse_statements(NOTES) if s.has_children]
    assert parents == ["Run **all** tests before a push.", "Seed the database:"]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_spans_are_the_same_with_any_line_ending(ending):
    assert parse_statements("\ufeff" + NOTES.replace("\n", ending)) == parse_statements(NOTES)


def test_only_a_line_ending_starts_a_line():
    assert [s.line for s in parse_statements("- a\u2028b\x0cc\x85d\n- e")] == [1, 2]


PIECES = [
    "- ",
    "1. ",
    "> ",
    "  ",
    "    ",
    "# ",
    "```",
    "---",
    "<a>",
    "<div>",
    "<!--",
    "-->",
    "\n",
    "\n",
    "\n\n",
]


@given(st.lists(st.sampled_from([*PIECES, "WORD ", "WORD\n"]), max_size=40))
def test_a_span_holds_its_statements_words_and_overlaps_no_other(pieces):
    text = "".join(piece.replace("WORD", f"w{n}w") for n, piece in enumerate(pieces))
    lines, taken = text.split("\n"), []
    for statement in parse_statements(text):
        span = lines[statement.line - 1 : statement.end_line]
        assert set(re.findall(r"w\d+w", statement.text)) <= set(re.findall(r"w\d+w", " ".join(span)))
        assert span[0].strip()
        assert span[-1].strip()
        taken += range(statement.line, statement.end_line + 1)
    assert taken == sorted(set(taken))


def test_an_item_under_do_is_no_copy_of_one_under_dont(clean):
    records = clean("a.md", "**Do:**\n- Use mocks\n\n**Don't:**\n• Use mocks\n")
    assert [(r.text, r.heading) for r in records] == [("Use mocks", "Do"), ("Use mocks", "Don't")]


def test_a_task_box_makes_a_task(clean):
    records = clean("a.md", "- [ ] Ship it\n- [x] Test it\n")
    assert [(r.text, r.type, r.tags) for r in records] == [
        ("Ship it", "task", ()),
        ("Test it", "task", ("done",)),
    ]


@pytest.mark.parametrize(
    "typed", ["type: feedback\npinned: true", "metadata:\n  type: feedback\n  pinned: true"]
)
def test_front_matter_gives_type_pin_tags_and_time(clean, typed):
    text = f"---\nname: x\ntags:\n  - a\n  - b\nmodified: '2026-03-14T12:30:00Z'\n{typed}\n---\nUse tabs.\n"
    [record] = clean("2020-01-01.md", text)
    assert (record.type, record.pinned, record.tags) == ("preference", True, ("a", "b"))
    assert record.created_at.isoformat() == "2026-03-14T12:30:00+00:00"


def test_the_time_comes_from_a_dated_name_and_never_from_the_file_system(clean):
    assert clean("2026-03-14.md", "- a")[0].created_at.isoformat() == "2026-03-14T00:00:00+00:00"
    assert clean("notes.md", "- a")[0].created_at is None


def test_a_date_that_is_no_date_is_reported_and_the_memories_are_read(read):
    records, skipped = read("a.md", "---\ndate: soon\n---\n- a\n")
    assert [r.text for r in records] == ["a"]
    assert "read without a time" in skipped["a.md:1"]


def test_a_file_that_starts_with_a_rule_has_no_front_matter(clean):
    assert [r.text for r in clean("a.md", "---\n\nUse tabs.\n\n---\n\nUse bun.\n")] == [
        "Use tabs.",
        "Use bun.",
    ]


def test_a_nul_is_reported_and_not_replaced(read):
    records, skipped = read("a.md", "- The first rule stands.\n- The second\x00 is damaged.\n")
    assert [r.text for r in records] == ["The first rule stands."]
    assert "NUL" in skipped["a.md:2"]


def test_real_files_lose_no_item_and_give_no_heading_or_code(shared_data):
    paths = sorted((shared_data / "files").glob("*.md"))
    assert paths
    for path in paths:
        lines = path.read_text().split("\n")
        records = list(read_records(path))
        assert all(isinstance(record, Record) for record in records)
        taken = [n for record in records for n in range(record.line, record.end_line + 1)]
        assert taken == sorted(set(taken)), "spans overlap"
        fenced = False
        for number, line in enumerate(lines, 1):
            is_fence = bool(re.match(r"[\s>]*```", line))
            fenced ^= is_fence
            if fenced or is_fence or re.match(r"#+ ", line):
                assert number not in taken, f"{path.name}:{number}"
            elif re.match(r"\s*(?:[-*]|\d+\.) .*\w[.`]?$", line):
                assert number in taken, f"{path.name}:{number}"
        for record in records:
            span = lines[record.line - 1 : record.end_line]
            if not span[0].lstrip().startswith("|"):
                assert record.text.split()[0] in " ".join(span[:2])
                assert record.text.split()[-1] in span[-1]
