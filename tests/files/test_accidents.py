"""What happens to files between two nights: merges, renames, slips in an editor. None of it loses a line."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.agent_files.parse.document import Document
from librarian.formats.markdown import statements
from librarian.library import Refused

OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
TABS, CENTS = "- Indent with tabs.", "- Money is kept in cents."


def texts(library):
    return sorted(memory.text for memory in library.memories.find())


@pytest.fixture
def merging(library, shop, write, git, commit):
    """Tracks our side of a file, and leaves its merge with theirs in conflict."""

    def conflict(version):
        write(shop / "CLAUDE.md", *version("base"))
        commit(shop)
        git(shop, "switch", "-c", "theirs")
        write(shop / "CLAUDE.md", *version("theirs"))
        commit(shop)
        git(shop, "switch", "main")
        write(shop / "CLAUDE.md", *version("ours"))
        commit(shop)
        library.sources.track([shop])
        with pytest.raises(subprocess.CalledProcessError):
            git(shop, "merge", "theirs")

    return conflict


@pytest.mark.parametrize("is_staged", [False, True])
@pytest.mark.parametrize(
    "version",
    [
        lambda side: ["```sh", f"make {side}", "```", f"- Ask {side} first.", "", TABS, CENTS],
        lambda side: ["```make test``` runs the tests.", "", TABS, CENTS, f"- Ask {side} first."],
        lambda side: ["~~~", "```", "~~~", TABS, CENTS, f"- Ask {side} first."],
    ],
)
@pytest.mark.long
def test_a_conflict_is_seen_wherever_it_begins(library, shop, git, merging, version, is_staged):
    merging(version)
    if is_staged:  # git then has no conflict to tell of, and the markers alone must do
        git(shop, "add", "-A")
    before, data = texts(library), (shop / "CLAUDE.md").read_bytes()
    assert any("merge conflict" in warning for warning in library.dream().warnings)
    assert library.memories.archive(library.memories.find()[0].id).refused
    assert (texts(library), (shop / "CLAUDE.md").read_bytes()) == (before, data)


def test_git_tells_a_conflict_within_one_fence_from_an_example_of_one(library, shop, commit, merging):
    merging(lambda side: ["```sh", f"make {side}", "```", "", TABS])
    assert any("merge conflict" in warning for warning in library.dream().warnings)
    commit(shop)
    assert library.dream().warnings == ()


@pytest.mark.parametrize("below", [[], ["```sh", "make", "```"], ["```", "make", "```"]])
@pytest.mark.parametrize("slip", ["```", "~~~sh", "<!-- a note", "<pre>"])
@pytest.mark.long
def test_a_block_left_open_archives_nothing_and_is_named(library, shop, write, slip, below):
    library.sources.track([path := write(shop / "CLAUDE.md", TABS, "", CENTS, "", *below)])
    before = texts(library)
    write(path, TABS, "", slip, CENTS, "", *below)
    (warning,) = library.dream().warnings
    assert "never closed" in warning and texts(library) == before


def test_lines_put_in_a_fence_on_purpose_are_archived(library, shop, write):
    library.sources.track([path := write(shop / "CLAUDE.md", TABS, CENTS)])
    write(path, TABS, "", "```", CENTS, "```")
    assert (library.dream().warnings, texts(library)) == ((), [TABS[2:]])


def test_a_file_that_comes_with_an_open_fence_is_read_with_a_warning(library, shop, write):
    (skipped,) = library.sources.track([write(shop / "CLAUDE.md", TABS, "", "```", CENTS)]).skipped
    assert skipped.where.endswith("CLAUDE.md:3") and texts(library) == [TABS[2:]]


@pytest.mark.parametrize("how", ["edit", "supersede"])
def test_an_edit_does_not_overwrite_one_made_in_an_editor(cli, library, shop, write, how):
    library.sources.track([path := write(shop / "CLAUDE.md", OLD)])
    write(path, NEW)
    refused = cli(how, "m1", "The API listens on port 7070.")
    assert refused.code == 1 and "9090" in refused.err and path.read_text() == f"{NEW}\n"
    assert cli(how, "m1", "The API listens on port 7070.").code == 0
    assert "7070" in path.read_text()


@pytest.mark.parametrize("left_behind", [None, "@AGENTS.md"])
@pytest.mark.long
def test_a_rollback_follows_its_file_through_a_rename(library, shop, write, commit, left_behind):
    path = write(shop / "CLAUDE.md", TABS, OLD, CENTS, NEW)
    commit(shop)
    before = path.read_bytes()
    library.sources.track([shop])
    (proposal,) = library.dream().proposed
    library.queue.accept(proposal.id, keep="m4")
    after, renamed = path.read_bytes(), path.rename(shop / "AGENTS.md")
    if left_behind:
        write(path, left_behind)
    library.dream()

    undoing = library.history.rollback(proposal.id)
    assert renamed.read_bytes() == before
    assert {memory.source for memory in library.memories.find()} == {str(renamed)}
    library.history.rollback(undoing.id)
    assert renamed.read_bytes() == after and library.dream().read == ()


def test_a_rollback_puts_no_line_in_a_twin_of_a_missing_file(library, shop, write):
    path, twin = (write(shop / name, TABS, OLD, CENTS) for name in ("AGENTS.md", "CLAUDE.md"))
    library.sources.track([shop])
    (change,) = library.memories.archive("m2").changes
    path.unlink()
    library.dream()
    with pytest.raises(Refused, match="is missing"):
        library.history.rollback(change.id)
    assert twin.read_text().count(OLD) == 1


def test_a_deleted_topic_comes_back_with_its_index_line(library, shop, write):
    entries = [f"- [{name}]({name}.md) — all about {name}" for name in ("tabs", "cents", "ports")]
    index = write(shop / "memory/MEMORY.md", *entries)
    for name, line in {"tabs": TABS, "cents": CENTS, "ports": OLD}.items():
        write(shop / f"memory/{name}.md", "---", "type: project", "---", line[2:])
    before = {path: path.read_bytes() for path in index.parent.iterdir()}
    library.sources.track([index.parent])
    (index.parent / "tabs.md").unlink()
    (index.parent / "cents.md").unlink()
    write(index, entries[2])
    changes = library.dream().read
    assert library.history.rollback_each([change.id for change in changes]).refused == []
    assert {path: path.read_bytes() for path in index.parent.iterdir()} == before


SHAPES = [
    "# A",
    "## B",
    "## ",
    "- item",
    "  - under",
    "Steps:",
    "text",
    "",
    "```",
    "  ```",
    "~~~",
    "<!--",
    "-->",
]
SHAPES += ["<div>", "<pre>", "</pre>", "| a | b |", "|---|---|", "> quote", "===", "    code", "[x]:"]


@given(st.lists(st.sampled_from(SHAPES), max_size=25).map("\n".join))
def test_a_text_reads_the_same_section_by_section_as_whole(text):
    in_sections = statements.parse(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(statements, "_sections", lambda lines: [(0, statements._section("\n".join(lines)))])
        whole = statements.parse(text)
    assert (whole.statements(), whole.verbatim) == (in_sections.statements(), in_sections.verbatim)


@given(
    st.lists(st.sampled_from([*SHAPES, "## 2026-01-02", "**Owner:** Neo", "- [a](a.md)"]), max_size=20),
    st.sampled_from(["CLAUDE.md", "memory/MEMORY.md"]),
)
def test_the_quick_reading_of_a_document_agrees_with_the_full_one(shapes, name):
    document = Document(Path(name), "\n".join(shapes).encode())
    assert list(zip(document.texts, document.headings, strict=True)) == [
        (x.text, x.heading) for x in document.lines
    ]
    for place, line in enumerate(document.lines):
        assert replace(document.line_at(place), role=line.role, entry=line.entry) == line
