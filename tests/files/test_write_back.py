import codecs

import pytest

from librarian.agent_files.edit.memory_edits import sentences
from librarian.library import NeedsEdit, QueueFilter, Refused

OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
TABS, LINT = "- Indent Go files with tabs.", "- Run the linter before each commit."


@pytest.fixture
def stale(library, shop, write, clock):
    """Tracks a file, lets the new port appear at its end, and gives the file and the proposal."""

    def prepare(*lines, new=NEW, **saved_as):
        library.sources.track([write(shop / "CLAUDE.md", *lines, **saved_as)])
        clock.advance(days=9)
        file = write(shop / "CLAUDE.md", *lines, new, **saved_as)
        (proposal,) = library.dream().proposed
        return file, proposal

    return prepare


@pytest.mark.parametrize(
    ("ending", "encoding"),
    [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\r", "utf-8"), ("\r\n", "cp1252")],
)
def test_the_stale_line_goes_and_no_other_byte_moves(library, stale, ending, encoding):
    top = [
        "---",
        "owner:   [web",
        "---",
        "<!-- keep -->",
        "- Café menus  ",
        "\t- are cached",
        OLD,
        TABS + " ",
    ]
    file, proposal = stale(*top, ending=ending, encoding=encoding)
    file.chmod(0o640)
    before = file.read_bytes()
    line = (OLD + ending).encode(encoding).removeprefix(codecs.BOM_UTF8).removeprefix(codecs.BOM_UTF16)
    (diff,) = library.queue.file_changes(proposal)
    assert [row for row in diff.lines if row[0] in "+-"] == [f"-{OLD}"]
    change = library.queue.accept(proposal.id)
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (before.replace(line, b""), 0o640)
    assert library.history.file_changes(change) == [diff]
    assert library.dream().read == ()
    library.history.rollback(change.id)
    assert (file.read_bytes(), library.upkeep.verify()) == (before, [])
    assert [path.name for path in file.parent.iterdir()] == ["CLAUDE.md"]


def test_a_symlink_stays_a_symlink_and_is_one_file(library, shop, write):
    real = write(shop / "AGENTS.md", TABS, TABS)
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    library.sources.track([shop])
    library.queue.accept(library.dream().proposed[0].id)
    assert ((shop / "CLAUDE.md").is_symlink(), real.read_text()) == (True, TABS + "\n")
    assert library.memories.find()[0].tracking.readers == ("claude", "codex", "team")


def test_a_comment_on_the_stale_line_survives(library, stale):
    file, proposal = stale(TABS, f"{OLD} <!-- from the runbook -->")
    library.queue.accept(proposal.id)
    assert file.read_text().splitlines() == [TABS, "<!-- from the runbook -->", NEW]


def test_rollback_puts_the_line_back_in_its_place_and_keeps_later_edits(library, stale, write):
    file, proposal = stale("## API", TABS, OLD, LINT)
    library.queue.accept(proposal.id)
    write(
        file,
        "Read this first.",
        "",
        "## The API",
        TABS,
        "  - even in tests",
        LINT,
        NEW,
        "- Added later.",
        ending="\r\n",
    )
    library.history.rollback(proposal.id)
    lines = [
        "Read this first.",
        "",
        "## The API",
        TABS,
        "  - even in tests",
        OLD,
        LINT,
        NEW,
        "- Added later.",
        "",
    ]
    assert file.read_bytes().decode().split("\r\n") == lines
    assert library.queue.ids() == [proposal.id]


def test_a_line_comes_back_under_its_heading_after_one_section_went_and_another_came(library, shop, write):
    setup = ["## Setup", "", "- Install with pnpm.", "- Copy the env file.", "- Start the database.", ""]
    never = ["## Never", "", "- Force-push to main.", "- Commit secrets.", ""]
    always = ["## Always", "", "- Run the tests.", ""]
    library.sources.track([file := write(shop / "CLAUDE.md", *setup, *never)])
    [archived] = library.memories.archive("m4").changes
    write(file, "## Never", "", "- Commit secrets.", "", *always)
    library.history.rollback(archived.id)
    assert file.read_text().splitlines() == [*never, *always]


def test_a_paragraph_comes_back_as_a_paragraph_after_its_gap_was_tidied(library, stale):
    file, proposal = stale(TABS[2:], "", OLD[2:], "", LINT[2:], "", new=NEW[2:])
    before = file.read_text()
    library.queue.accept(proposal.id)
    file.write_text(file.read_text().replace("\n\n\n", "\n\n"))
    library.history.rollback(proposal.id)
    assert file.read_text() == before


def test_a_file_that_changed_under_a_proposal_is_never_overwritten(library, stale, write):
    file, proposal = stale(TABS, OLD)
    edited = write(file, TABS, "- The admin API listens on port 8080.", NEW).read_bytes()
    with pytest.raises(Refused, match="outdated"):
        library.queue.accept(proposal.id)
    assert file.read_bytes() == edited
    write(file, LINT, TABS, OLD, NEW)
    library.queue.accept(proposal.id)
    assert file.read_text().splitlines() == [LINT, TABS, NEW]


def test_a_missing_file_refuses_the_accept(library, stale):
    file, proposal = stale(OLD)
    file.unlink()
    with pytest.raises(Refused, match="missing"):
        library.queue.accept(proposal.id)
    assert (file.exists(), library.queue.ids()) == (False, [proposal.id])


@pytest.mark.parametrize(
    ("lines", "named"),
    [
        ([OLD, "  - Health checks use it too."], "nested"),
        ([OLD, "  ```", "  curl localhost", "  ```"], "nested"),
        ([f"{OLD} Ask ops first."], "Ask ops first."),
    ],
)
def test_a_line_that_would_take_more_with_it_asks_for_an_edit(library, stale, lines, named):
    file, proposal = stale(*lines)
    before = file.read_bytes()
    for attempt in (lambda: library.queue.file_changes(proposal), lambda: library.queue.accept(proposal.id)):
        with pytest.raises(NeedsEdit, match=named) as refusal:
            attempt()
    assert (refusal.value.memory, file.read_bytes(), library.queue.count()) == ("m1", before, 1)


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        (
            ["3. [x] Wrap long lines at", "   80 columns. <!-- why -->"],
            "Wrap long lines at 100 columns.",
            ["3. [x] Wrap long lines at", "   100 columns. <!-- why -->"],
        ),
        (["> * Use tabs.", ">   * always"], "Prefer\nspaces.", ["> * Prefer spaces.", ">   * always"]),
        (
            ["| Port | Use |", "|--|--|", "| 8080 | API |"],
            "Port: 9090; Use: API",
            ["| Port | Use |", "|--|--|", "| 9090 | API |"],
        ),
    ],
)
def test_editing_a_memory_edits_its_line_and_can_be_undone(library, shop, write, before, text, after):
    library.sources.track([file := write(shop / "CLAUDE.md", *before)])
    edit = library.memories.edit("m1", text)
    assert file.read_text().splitlines() == after
    library.history.rollback(edit.id)
    assert (file.read_text().splitlines(), library.dream().read) == (before, ())


@pytest.mark.parametrize("text", ["# A heading", "```", "<!-- hidden -->"])
def test_an_edit_that_would_reshape_the_file_is_refused(library, shop, write, text):
    library.sources.track([file := write(shop / "CLAUDE.md", "Use tabs.", "", LINT)])
    with pytest.raises(Refused, match="read back"):
        library.memories.edit("m1", text)
    assert file.read_text().splitlines() == ["Use tabs.", "", LINT]


def test_a_line_that_a_person_deleted_can_be_put_back(library, shop, write):
    library.sources.track([file := write(shop / "CLAUDE.md", TABS, OLD, LINT, "- Deploy on Mondays.")])
    before = file.read_bytes()
    write(file, TABS, "- Deploy on Mondays.")
    library.history.rollback(library.dream().read[0].id)
    assert file.read_bytes() == before
    library.memories.archive("m2")
    assert OLD not in file.read_text()
    library.memories.unarchive("m2")
    assert file.read_bytes() == before


@pytest.fixture
def topics(library, shop, write):
    def topic(name, port, modified):
        top = [
            "---",
            f"name: {name}",
            "description: the port",
            "metadata:",
            "  type: project",
            f"modified: {modified}",
            "---",
        ]
        return write(
            shop / f"memory/{name}.md", *top, f"The API listens on port {port}.", "**Why:** ops asked for it."
        )

    files = [topic("old", 8080, "2026-01-01"), topic("new", 9090, "2026-06-01")]
    files.append(write(shop / "memory/MEMORY.md", "- [Old](old.md) — port", "- [New](./new.md) — port"))
    files[0].chmod(0o600)
    library.sources.track([shop / "memory"])
    return files


def test_retiring_a_topic_file_retires_its_index_line(library, topics):
    old, _, index = topics
    before = [(file.read_bytes(), file.stat().st_mode) for file in topics]
    (proposal,) = library.dream().proposed
    assert [diff.deleted for diff in library.queue.file_changes(proposal)] == [True, False]
    library.queue.accept(proposal.id)
    assert (old.exists(), index.read_text(), library.dream().warnings) == (
        False,
        "- [New](./new.md) — port\n",
        (),
    )
    undo = library.history.rollback(proposal.id)
    assert [(file.read_bytes(), file.stat().st_mode) for file in topics] == before
    library.history.rollback(undo.id)
    assert (old.exists(), "old.md" in index.read_text()) == (False, False)


def test_a_topic_file_that_another_tool_deleted_can_be_brought_back(library, topics, write):
    old, _, index = topics
    before = old.read_bytes()
    old.unlink()
    assert (len(library.dream().warnings), library.memories.count()) == (1, 2)
    write(index, "- [New](./new.md) — port")
    library.history.rollback(library.dream().read[0].id)
    assert old.read_bytes() == before


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (0, 2, 1)])
@pytest.mark.parametrize("saved_as", [{}, {"ending": "\r\n", "encoding": "utf-16"}])
@pytest.mark.parametrize("gap", [[], [""]], ids=["items", "paragraphs"])
@pytest.mark.long
def test_neighbouring_lines_come_back_exactly_in_any_order(library, shop, write, order, saved_as, gap):
    texts = [("" if gap else "- ") + text for text in ("Use tabs.", "Use tags.", "Use yarn.", "Ship weekly.")]
    library.sources.track(
        [file := write(shop / "CLAUDE.md", *(x for t in texts for x in (t, *gap)), **saved_as)]
    )
    before = file.read_bytes()
    changes = library.memories.archive("m1", "m2", "m3").changes
    assert not library.history.rollback_each([changes[n].id for n in order]).refused
    assert file.read_bytes() == before


def test_a_file_that_has_become_a_link_is_followed_and_the_link_survives(library, stale, shop):
    file, proposal = stale(TABS, OLD)
    file.rename(shop / "AGENTS.md")
    file.symlink_to("AGENTS.md")
    with pytest.raises(Refused, match="link"):
        library.queue.accept(proposal.id)
    assert (library.dream().warnings, library.memories.count()) == ((), 3)
    library.queue.accept(proposal.id)
    assert (file.is_symlink(), file.read_text().splitlines()) == (True, [TABS, NEW])


def test_lines_that_are_moved_apart_outdate_their_proposal(library, stale, write):
    file, proposal = stale("## Backend", OLD)
    write(file, "## Backend", OLD, "## Frontend", NEW)
    with pytest.raises(Refused, match="outdated"):
        library.queue.accept(proposal.id)


def test_an_edit_is_not_undone_behind_an_untracked_files_back(library, stale):
    file, proposal = stale(TABS, OLD)
    library.queue.accept(proposal.id)
    library.sources.untrack([file])
    with pytest.raises(Refused, match="no longer tracked"):
        library.history.rollback(proposal.id)
    library.sources.track([file])
    library.history.rollback(proposal.id)
    assert OLD in file.read_text()


@pytest.mark.parametrize(
    ("which", "old", "new"),
    [
        (0, "8080.", "8080. Never deploy on a Friday."),
        (2, "(old.md)", "(old.md), [Other](other.md)"),
        (2, "— port\n- [New]", "— port\n  - more on that\n- [New]"),
    ],
)
def test_a_topic_file_or_index_line_that_holds_more_does_not_just_go(library, topics, which, old, new):
    topics[which].write_text(topics[which].read_text().replace(old, new))
    before = [file.read_bytes() for file in topics]
    library.dream()
    (pair,) = (proposal for proposal in library.queue.pending(QueueFilter(tier=None)) if proposal.label)
    with pytest.raises(Refused, match=r"may still be true|lists more"):
        library.queue.accept(pair.id, keep="m1")
    assert [file.read_bytes() for file in topics] == before


def test_a_topic_file_with_other_sections_is_a_list_of_facts(library, topics):
    topics[0].write_text(topics[0].read_text() + "\n## Other\n\n- Never deploy on a Friday.\n")
    library.dream()
    assert "Never deploy on a Friday." in [memory.text for memory in library.memories.find()]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The loop waits in tokio::select! with a short sleep.", 1),
        ("Tokio::select! Overhead", 1),
        ("Call valid? before the import.", 1),
        ("Never push to main! Open a pull request.", 2),
        ("Is it slow? `make fast` skips the browser.", 2),
        ("Use pnpm! npm breaks the lock file.", 2),
    ],
)
def test_a_name_that_ends_in_a_mark_ends_no_sentence(text, count):
    assert len(sentences(text)) == count
