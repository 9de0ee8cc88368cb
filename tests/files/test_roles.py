from pathlib import Path

import pytest

from librarian.agent_files.parse.document import Document
from librarian.domain.files import Entry, Role

DECISIONS = (
    "# Decisions",
    "",
    "### 2026-03-02: Keep the queue in Postgres",
    "",
    "**Owner:** Neo  ",
    "**Status:** Decided",
    "",
    "**Decision:** Jobs stay in Postgres, and Redis is not added.",
    "",
    "**Next steps:** Add an index on `run_at`.",
)


def read(name, *lines):
    return Document(Path("/shop") / name, "\n".join(lines).encode())


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("CLAUDE.md", Role.INSTRUCTIONS),
        ("logs/CLAUDE.md", Role.INSTRUCTIONS),
        (".claude/rules/history.md", Role.INSTRUCTIONS),
        (".claude/commands/plan.md", Role.INSTRUCTIONS),
        ("docs/conventions.md", Role.INSTRUCTIONS),
        ("memory/MEMORY.md", Role.INSTRUCTIONS),
        (".serena/memories/code_style.md", Role.TOPIC),
        ("memory-bank/techContext.md", Role.TOPIC),
        ("memory-bank/activeContext.md", Role.STATUS),
        (".serena/memories/known_issues.md", Role.STATUS),
        ("memory/2026-03-04.md", Role.LOG),
        (".squad/agents/neo/history.md", Role.LOG),
    ],
)
def test_a_files_name_and_place_give_its_lines_their_role(name, role):
    assert [line.role for line in read(name, "- The API listens on port 8080.").lines] == [role]


@pytest.mark.parametrize(
    ("headings", "role"),
    [
        (["Known issues (2026-02-07 review)"], Role.STATUS),
        (["Known issues", "Critical"], Role.STATUS),
        (["Next steps"], Role.STATUS),
        (["Session 12 — search"], Role.LOG),
        (["2026-03-04: search", "Result"], Role.LOG),
        (["Session 12", "Next session"], Role.STATUS),
        (["Recent changes"], Role.LOG),
        (["Architecture (reviewed 2026-02-07)"], Role.INSTRUCTIONS),
        (["Git history"], Role.INSTRUCTIONS),
        (["Status codes"], Role.INSTRUCTIONS),
        (["Next.js"], Role.INSTRUCTIONS),
    ],
)
def test_a_section_may_have_a_role_of_its_own(headings, role):
    titles = [f"{'#' * level} {heading}" for level, heading in enumerate(headings, 2)]
    document = read("CLAUDE.md", *titles, "- Search is slow.", "## Style", "- Use tabs.")
    assert [line.role for line in document.lines] == [role, Role.INSTRUCTIONS]


def test_a_generated_block_is_a_log_and_an_index_points():
    block = read("CLAUDE.md", "<claude-mem-context>", "", "- Fixed search.", "", "</claude-mem-context>")
    assert [line.role for line in block.lines] == [Role.LOG]
    index = read("memory/MEMORY.md", "- [A](a.md)", "- [B](b.md)", "- Ports are in ports.md", "- Use tabs.")
    assert index.role is Role.INDEX
    assert [line.role for line in index.lines] == [Role.INDEX, Role.INSTRUCTIONS]


def test_an_entrys_parts_belong_to_it_and_its_bookkeeping_is_no_memory():
    entry = Entry(title="2026-03-02: Keep the queue in Postgres", line=3, is_dated=True)
    assert [(line.line, line.role, line.entry) for line in read("notes.md", *DECISIONS).lines] == [
        (8, Role.LOG, entry),
        (10, Role.STATUS, entry),
    ]


def test_an_owner_that_is_the_point_of_its_section_is_a_memory():
    (line,) = read("CLAUDE.md", "## Billing service", "- **Owner:** Priya").lines
    assert line.entry == Entry(title="Billing service", line=1)


def test_roles_reach_the_store_and_follow_the_file(library, shop, write):
    library.sources.track([write(shop / "notes.md", *DECISIONS)])
    write(shop / "notes.md", "Read this first.", "", *DECISIONS)
    library.dream()
    found = {memory.line: memory.tracking for memory in library.memories.find()}
    assert {line: (each.role, each.entry and each.entry.line) for line, each in found.items()} == {
        1: (Role.INSTRUCTIONS, None),
        10: (Role.LOG, 5),
        12: (Role.STATUS, 5),
    }
