"""Keeping within what loads: moves to a topic file, a rule for the global file, and the cost of a start."""

import re
from datetime import date, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from librarian.agent_files.edit import moves
from librarian.agent_files.limits import Allowance
from librarian.agent_files.parse.document import Document
from librarian.agent_files.table import BY_NAME
from librarian.agent_files.table_types import Kind, Limit
from librarian.checks.overflow import choose_moves
from librarian.domain.errors import BadInput, Refused
from librarian.library import Library

RULE = "- Never force-push to the main branch."
WORDS = "almond basil cedar dahlia elm fennel ginger hazel iris juniper kale laurel".split()  # noqa: SIM905


def log(count, *, latest_first=False):
    days = [date(2026, 1, 1) + timedelta(days=n) for n in range(count)]
    entries = [(f"### {day}", "", f"- Shipped {WORDS[day.day % 12]} batch {day:%j}.", "") for day in days]
    return [
        "## Session log",
        "",
        *(line for entry in entries[:: -1 if latest_first else 1] for line in entry),
    ]


def table(title, rows):
    return [
        f"## {title}",
        "",
        "| Code | Means |",
        "| --- | --- |",
        *(f"| {title} {n} | {WORDS[n % 12]} |" for n in range(rows)),
        "",
    ]


@pytest.fixture
def memory(user_home, shop):
    return user_home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(shop)) / "memory"


@pytest.fixture
def codex_loads(user_home, write):
    return lambda size: write(user_home / ".codex/config.toml", f"project_doc_max_bytes = {size}")


def edits(found):
    """The judge's opinion of these look-alike lines is beside the point."""
    return [each for each in found if each.action == "edit"]


def proposed_moves(library, *paths):
    library.sources.track(paths)
    return edits(library.dream().proposed)


def places(library):
    return {m.id: (m.text, m.source.rpartition("/")[2]) for m in library.memories.find()}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("latest_first", [False, True])
def test_the_oldest_of_a_log_moves_and_comes_back_byte_for_byte(library, memory, write, latest_first):
    lines = ["# Memory", "", *log(55, latest_first=latest_first), "## Rules", "", RULE]
    index = write(memory / "MEMORY.md", *lines, ending="\r\n")
    (proposal,) = proposed_moves(library, memory)
    assert "only on demand" in proposal.flaw.why and "only on demand" in library.queue.preview(proposal)[0]
    before, was = contents(memory), places(library)
    assert len(library.queue.file_changes(proposal)) == 2 and contents(memory) == before

    library.queue.accept(proposal.id)
    (topic,) = set(memory.iterdir()) - {index}
    after, now = contents(memory), places(library)
    assert "2026-01-01" in topic.read_text() and "### 2026-02-24" in index.read_text()
    assert f"({topic.name})" in index.read_text() and len(index.read_text().splitlines()) < 160
    assert set(before["MEMORY.md"].splitlines(True)) <= set(b"".join(after.values()).splitlines(True))
    assert {id: text for id, (text, _) in now.items()} == {id: text for id, (text, _) in was.items()}
    assert {name for _, name in now.values()} == {index.name, topic.name}
    night = library.dream()
    assert (night.read, night.warnings) == ((), ())
    assert edits([*night.proposed, *library.check([memory]).findings]) == []

    undo = library.history.rollback(proposal.id)
    assert (contents(memory), places(library)) == (before, was)
    assert library.dream().warnings == () and [p.id for p in edits(library.queue.pending())] == [proposal.id]
    library.history.rollback(undo.id)
    assert (contents(memory), places(library)) == (after, now)
    assert library.upkeep.verify() == []


def test_a_session_moves_whole_with_its_next_steps_but_not_unseen(library, memory, write):
    session = ("## Session {}", "", "- Shipped a batch.", "", "### Next steps", "", "- Water the ferns.", "")
    index = write(memory / "MEMORY.md", *(line.format(n) for n in range(30, 0, -1) for line in session))
    (proposal,) = proposed_moves(library, memory)
    assert library.queue.needing_no_pick([proposal.id]) == []
    library.queue.accept(proposal.id)
    assert index.read_text().startswith("## Session 30\n") and "## Session 1\n" not in index.read_text()
    assert index.read_text().count("Shipped") == index.read_text().count("ferns")


def test_a_move_is_undone_around_a_later_edit_but_not_over_one(library, memory, write):
    index = write(memory / "MEMORY.md", RULE, "", *log(50))
    (proposal,) = proposed_moves(library, memory)
    before = index.read_text()
    library.queue.accept(proposal.id)
    (topic,) = set(memory.iterdir()) - {index}
    index.write_text("- Money is kept in cents.\n" + index.read_text())
    topic.write_text((moved := topic.read_text()) + "\n<!-- mine -->\n")
    with pytest.raises(Refused, match="has changed since"):
        library.history.rollback(proposal.id)
    topic.write_text(moved)
    library.history.rollback(proposal.id)
    assert contents(memory) == {"MEMORY.md": f"- Money is kept in cents.\n{before}".encode()}


def test_a_file_that_nears_its_limit_is_asked_about_once_and_costs_no_health(library, memory, write):
    index = write(memory / "MEMORY.md", *log(43))
    assert proposed_moves(library, memory) == []
    write(index, *log(46))
    (proposal,) = edits(library.dream().proposed)
    assert library.health().parts[0].cost == 0 and edits(library.check([memory]).findings) == []
    library.queue.reject(proposal.id)
    write(index, *log(48))
    assert edits(library.dream().proposed) == []


def test_reference_goes_before_rules_and_only_when_it_is_named(cli, library, shop, write, codex_loads):
    codex_loads(2000)
    rules = [f"- Never water the {word} at noon, whatever the weather has been." for word in WORDS]
    agents = write(shop / "AGENTS.md", "# Shop", "", *table("Errors", 55), "## Rules", "", *rules)
    (proposal,) = proposed_moves(library, agents)
    assert "changes when a rule loads" in cli("accept", "--all", "--action", "edit", "--yes").err
    assert list(contents(shop)) == ["AGENTS.md"]
    with pytest.raises(BadInput, match="keep its link"):
        library.queue.accept(proposal.id, text="See elsewhere.")
    library.queue.accept(proposal.id, text="[Error codes](AGENTS.errors.topic.md)")
    assert agents.read_text().splitlines() == [
        *(
            "# Shop",
            "",
            "## Errors",
            "",
            "- [Error codes](AGENTS.errors.topic.md)",
            "",
            "## Rules",
            "",
            *rules,
        )
    ]
    assert library.dream().read == ()
    row = next(m for m in library.memories.find() if m.source.endswith(".topic.md"))
    assert (row.tracking.readers, row.tracking.loading.when("codex")) == (("codex", "team"), "demand")


@pytest.mark.long
def test_an_index_of_too_many_links_gets_a_second_one(library, memory, write):
    write(memory / "MEMORY.md", *(f"- [Note {n}](n{n}.md) — about {n}" for n in range(210)))
    for n in range(210):
        (memory / f"n{n}.md").touch()
    (proposal,) = proposed_moves(library, memory)
    library.queue.accept(proposal.id)
    assert (library.check([memory]).findings, library.dream().proposed) == ((), ())


@pytest.mark.long
def test_long_entries_are_shortened_and_kept_in_full(library, memory, write):
    entries = [f"- [Note {n}](n{n}.md) — {' '.join(WORDS * 6)}" for n in range(60)]
    index = write(memory / "MEMORY.md", *entries)
    for n in range(60):
        (memory / f"n{n}.md").touch()
    (proposal,) = proposed_moves(library, memory)
    library.queue.accept(proposal.id)
    *short, pointer = index.read_text().splitlines()
    assert all(
        len(s) <= 150 and e.startswith(s.removesuffix("...")) for s, e in zip(short, entries, strict=True)
    )
    assert (memory / re.search(r"\((.*)\)", pointer)[1]).read_text().endswith("\n".join(entries) + "\n")
    library.history.rollback(proposal.id)
    assert index.read_text().splitlines() == entries


def test_a_file_that_is_only_advised_to_be_short_loses_nothing_but_logs(library, shop, write):
    assert proposed_moves(library, write(shop / "CLAUDE.md", *table("Errors", 220))) == []
    write(shop / "CLAUDE.md", *table("Errors", 220), *log(20))
    assert [p.flaw.move.only_history for p in edits(library.dream().proposed)] == [True]


@pytest.mark.parametrize(
    ("name", "ignored", "count"),
    [("CLAUDE.local.md", "", 0), ("CLAUDE.md", "CLAUDE.md", 0), ("CLAUDE.local.md", "CLAUDE.local.*", 1)],
)
def test_personal_lines_move_only_to_a_file_that_git_ignores(
    library, shop, write, commit, name, ignored, count
):
    write(shop / ".gitignore", ignored)
    commit(shop)
    assert len(proposed_moves(library, write(shop / name, *log(55)))) == count


def test_a_move_is_not_undone_from_a_copy_that_a_purge_has_scrubbed(cli, library, memory, write):
    write(memory / "MEMORY.md", *log(50))
    (proposal,) = proposed_moves(library, memory)
    library.queue.accept(proposal.id)
    moved = next(m for m in library.memories.find() if m.source.endswith(".topic.md"))
    before = contents(memory)
    assert cli("purge", moved.id, "--yes").code == 0
    with pytest.raises(Refused):
        library.history.rollback(proposal.id)
    assert contents(memory) == before
    assert library.upkeep.verify() == []


@pytest.mark.parametrize("move_first", [True, False])
def test_a_move_and_a_merge_in_its_lines_are_accepted_together(library, shop, write, codex_loads, move_first):
    codex_loads(2000)
    lines = table("Errors", 90)
    agents = write(shop / "AGENTS.md", "## Rules", "", RULE, "", *lines[:10], *lines[9:])
    before = agents.read_bytes()
    (move,) = proposed_moves(library, shop)
    (merge,) = (proposal for proposal in library.queue.pending() if proposal.score == 1 and not proposal.flaw)
    outcome = library.queue.accept_each([move.id, merge.id][:: 1 if move_first else -1])
    assert outcome.refused == []
    assert (shop / "AGENTS.errors.topic.md").read_text().splitlines() == lines[:-1]
    assert library.history.rollback_each([change.id for change in outcome.changes[::-1]]).refused == []
    assert contents(shop) == {"AGENTS.md": before}


def test_a_move_overwrites_no_file(library, memory, write):
    write(memory / "MEMORY.md", *log(50))
    (proposal,) = proposed_moves(library, memory)
    mine = write(memory / proposal.flaw.move.path, "Mine.")
    with pytest.raises(Refused, match="exists already"):
        library.queue.accept(proposal.id)
    assert mine.read_text() == "Mine.\n"


BLOCKS = [
    "# Title",
    "## Notes",
    "### 2026-01-02",
    "## History",
    "- An item.",
    "  - A nested item.",
    "1. A step.",
]
BLOCKS += [
    "Some prose",
    "Run these:",
    "```\ncode\n\n# more\n```",
    "| a |\n| - |\n| b |",
    "",
    "",
    "    indented",
]
BLOCKS += ["<details>", "</details>", "> A quotation.", "@docs/a.md", "- [Link](a.md) " + "word " * 40, "---"]


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from(BLOCKS), min_size=5, max_size=60), st.sampled_from(["MEMORY.md", "AGENTS.md"])
)
def test_no_move_loses_a_line_or_takes_an_import(tmp_path, blocks, name):
    document = Document(tmp_path / name, "\n".join(blocks).encode())
    allowance = Allowance(BY_NAME["codex"], Kind(name, imports=True), Limit(size=len(document.data)))
    for line, move, *_ in choose_moves(document, allowance):
        rest, topic = ("".join(text.lines).split("\n") for text in moves.moved(document, line, move))
        old = document.data.decode().split("\n")
        block = old[line - 1 : line - 1 + move.lines]
        assert "\n".join(topic).rstrip("\n").endswith("\n".join(block))
        assert rest[: line - 1] == old[: line - 1]
        assert "\n".join(rest).endswith("\n".join(old[line - 1 + move.lines :]))
        assert "@docs/a.md" not in block and move.pointer in rest


@pytest.fixture
def projects(library, tmp_path, user_home, write):
    """Tracks a file in each of three projects, and gives the night's proposals."""
    (user_home / ".claude").mkdir()

    def dream(*texts, name="CLAUDE.md"):
        paths = [write(tmp_path / project / name, text) for project, text in zip("abcd", texts, strict=False)]
        library.sources.track([path.parent for path in paths])
        return [proposal for proposal in library.dream().proposed if proposal.kind == "shared_rule"]

    return dream


@pytest.mark.parametrize("state", ["missing", "tracked", "not tracked", "tracked afterwards"])
def test_a_rule_in_three_projects_is_added_to_the_global_file(library, projects, user_home, tmp_path, state):
    own, before = user_home / ".claude/CLAUDE.md", None if state == "missing" else b"## Python\n\n- Use uv."
    if before:
        own.write_bytes(before)
    if state == "tracked":
        library.sources.track([own])
    (proposal,) = projects(RULE, "* **Never** force-push to the main branch", f"## Git\n\n{RULE}")
    assert library.queue.needing_no_pick([proposal.id]) == []
    library.queue.accept(proposal.id)
    assert (
        own.read_text()
        == ("## Python\n\n- Use uv.\n\n## In every project\n\n" if before else "") + RULE + "\n"
    )
    assert all("force-push" in (tmp_path / project / "CLAUDE.md").read_text() for project in "abc")
    after = own.read_bytes()
    if state == "tracked afterwards":
        library.sources.track([own])
    night = library.dream()
    assert (night.read, night.proposed) == ((), ())

    def in_global():
        return [m.text for m in library.memories.find() if m.scope == "global"].count(RULE[2:])

    assert in_global() == state.startswith("tracked")
    undo = library.history.rollback(proposal.id)
    assert (own.read_bytes() if own.exists() else None, in_global()) == (before, 0)
    library.history.rollback(undo.id)
    assert (own.read_bytes(), in_global()) == (after, state.startswith("tracked"))
    assert library.upkeep.verify() == []


@pytest.mark.parametrize(
    "text",
    [
        "This file provides guidance to Claude Code when working with code in this repository.",
        "- The database is PostgreSQL.",
        "- Always update `docs/changes.md` first.",
        "## Don't\n\n- Use tabs for indentation.",
        "1. Run the tests first.\n2. Push the branch afterwards.",
        f"---\npaths: src/*\n---\n{RULE}",
        f"{RULE} <!-- librarian: ignore shared-rule -->",
        "\n".join(f"- Never water the {word} at noon." for word in WORDS),  # three clones of one project
    ],
)
def test_what_is_no_rule_for_every_project_is_left(projects, text):
    assert projects(text, text, text) == []


def test_two_projects_are_too_few_and_an_agent_that_is_not_installed_gets_nothing(projects):
    assert projects(RULE, RULE, "- Use uv for packages.") == []
    assert projects(RULE, RULE, RULE, name="AGENTS.md") == []


@pytest.mark.parametrize("decision", ["reject", "reword"])
def test_a_shared_rule_is_asked_about_once(library, projects, decision):
    other = "- Use uv for packages."
    (proposal,) = projects(other, RULE, RULE, RULE)
    if decision == "reject":
        library.queue.reject(proposal.id)
    else:
        library.queue.accept(proposal.id, text="No forced pushes, ever.")
    assert projects(RULE, "- Sign every release.", RULE, RULE) == []


def test_a_personal_rule_does_not_go_to_a_global_file_that_another_agent_shares(projects, user_home, write):
    (user_home / ".claude/CLAUDE.md").symlink_to(write(user_home / ".codex/AGENTS.md", "- Use uv."))
    assert projects(RULE, RULE, RULE, name="CLAUDE.local.md") == []


def test_health_counts_what_each_agent_loads_at_a_start(cli, shop, memory, user_home, write, commit):
    hundred = "x" * 399  # with its line's end, a hundred tokens
    write(user_home / ".claude/CLAUDE.md", hundred, "<!-- the model never sees this -->")
    write(shop / "CLAUDE.md", "@AGENTS.md" + " " * 29)
    write(shop / "AGENTS.md", hundred, "", hundred)
    write(memory / "MEMORY.md", *["# x"] * 230)
    write(shop / ".claude/skills/a/SKILL.md", "---", "description: >", f"  {'y' * 38}", "---", hundred)
    for later in (memory / "topic.md", shop / "api/CLAUDE.md", shop / ".claude/rules/a.mdc"):
        write(later, hundred)
    commit(shop)
    Library().sources.track([shop])
    costs = cli("health", "--json").json["tokens_at_start"]
    assert [(c["agent"], c["scope"], c["tokens"], c["tokens_cut"]) for c in costs] == [
        ("claude", "project:shop", 100 + 10 + 201 + 200 + 10, 30),
        ("codex", "project:shop", 201, 0),
        ("claude", None, 100, 0),
    ]
    assert re.search(r"Claude Code +project:shop +521 .* 30 more are cut", cli("health").out)
