"""`check` and the night read the same files in the same way, and run nothing of a repository's."""

import pytest

from librarian.agent_files.find import find_agent_files
from librarian.agent_files.imports import imports_in

OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
COPY = "- Squash commits when merging."


def names(*paths):
    return [file.path.name for file in find_agent_files(paths)]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("See @docs/a.md, **@b.md** and (@~/c.md#top).", ["docs/a.md", "b.md", "~/c.md"]),
        (r"- @my\ notes.md", ["my notes.md"]),
        ("Mail me@example.md, not `x @a.md` or ``a ` @b.md``", []),
        ("<!--\n@a.md\n--> @b.md", ["b.md"]),
        ("````md\n```\n@a.md\n```\n````\n@b.md", ["b.md"]),
        ("A stray `\n\n@a.md and `code`", ["a.md"]),
        ("---\nowner: @a.md\n---\n@b.md", ["b.md"]),
    ],
)
def test_an_import_stands_outside_code_and_comments(text, targets):
    lines = text.split("\n")
    found = list(imports_in(lines))
    assert [each.target for each in found] == targets
    assert [lines[each.line - 1][each.start : each.end].replace("\\", "") for each in found] == targets


def test_imports_start_at_their_own_file_and_end_after_four_hops_or_a_cycle(shop, write):
    write(shop / "CLAUDE.md", "@docs/1.md")
    for hop in range(1, 6):
        write(shop / f"docs/{hop}.md", f"@{hop + 1}.md @../CLAUDE.md @1.md")
    assert names(shop / "CLAUDE.md") == ["CLAUDE.md", "1.md", "2.md", "3.md", "4.md"]


def test_an_imported_file_has_its_importers_readers_project_and_folder(shop, write, commit):
    write(shop / "api/CLAUDE.md", "@../docs/api.md @../AGENTS.md")
    write(shop / "docs/api.md", COPY)
    write(shop / "AGENTS.md", COPY)
    write(shop / "GEMINI.md", "@docs/unread.md")
    write(shop / "docs/unread.md", COPY)
    commit(shop)
    files = {file.path.name: file for file in find_agent_files([shop])}
    assert files.keys() == {"CLAUDE.md", "api.md", "AGENTS.md", "GEMINI.md"}
    importer, imported = files["CLAUDE.md"], files["api.md"]
    assert (imported.readers, imported.project, imported.folder) == (
        importer.readers,
        importer.project,
        "api/",
    )
    assert "claude" not in files["AGENTS.md"].readers  # outside api/, Claude does not load it


def test_a_repository_imports_only_its_own_text_files(shop, write, commit, user_home):
    diary = write(user_home / "diary.md", "A private thought.")
    write(shop / "CLAUDE.md", f"@{diary} @~/diary.md @../user/diary.md @link.md @.env @.git/a.md @a.json")
    for name in (".env", "a.json"):
        write(shop / name, "TOKEN=private")
    (shop / "link.md").symlink_to(diary)
    commit(shop)
    write(shop / ".git/a.md", "A private thought.")
    assert names(shop) == ["CLAUDE.md"]
    own = write(user_home / ".claude/CLAUDE.md", f"@~/diary.md @{write(shop / 'b.md', '@~/other.md')}")
    write(user_home / "other.md", "Another private thought.")
    assert names(own) == ["CLAUDE.md", "diary.md", "b.md"]


@pytest.mark.parametrize("tracked", ["", "CLAUDE.md"])
def test_the_night_follows_an_import_that_is_added_later(library, shop, write, tracked):
    write(shop / "CLAUDE.md", OLD)
    library.sources.track([shop / tracked])
    write(shop / "CLAUDE.md", OLD, "", "@docs/ports.md")
    write(shop / "docs/ports.md", NEW)
    (proposal,) = library.dream().proposed
    assert {memory.source for memory in proposal.memories} == {f"{shop}/CLAUDE.md", f"{shop}/docs/ports.md"}


def test_a_line_gives_way_to_an_imported_copy_only_while_the_import_stands(library, shop, write):
    write(shop / "AGENTS.md", COPY)
    write(shop / "CLAUDE.md", COPY)
    library.sources.track([shop])
    for imports, proposals in (((), 0), (("", "@AGENTS.md"), 1), ((), 0)):
        write(shop / "CLAUDE.md", COPY, *imports)
        assert len(library.dream(dry_run=True).proposed) == len(library.check([shop]).findings) == proposals
        if not proposals:
            library.dream()


@pytest.mark.parametrize("trouble", ["link", "unreadable"])
def test_an_imported_file_keeps_its_readers_if_its_importer_cannot_be_followed(library, shop, write, trouble):
    write(shop / "docs/merging.md", COPY)
    (shop / "CLAUDE.md").symlink_to(write(shop / "AGENTS.md", "@docs/merging.md"))
    library.sources.track(
        [shop / "CLAUDE.md" if trouble == "link" else shop, write(shop / "GEMINI.md", COPY)]
    )
    if trouble == "unreadable":
        (shop / "AGENTS.md").write_bytes(b"\x00\x01\x02\xff\x00\x00\x00")
    assert list(library.dream().proposed) == []  # or Claude would lose the rule to a file that Gemini reads


@pytest.mark.parametrize(("is_committed", "action"), [(True, "supersede"), (False, "resolve")])
def test_both_give_the_same_scope_and_direction(
    library, shop, write, commit, git, tmp_path, is_committed, action
):
    """Of a file that git has never seen, nothing shows when its lines were said."""
    write(shop / "CLAUDE.md", OLD)
    commit(shop, on="2025-01-01")
    git(shop, "worktree", "add", worktree := tmp_path / "feature")
    write(worktree / "CLAUDE.local.md", NEW)
    if is_committed:
        commit(worktree, on="2025-06-01")
    (finding,) = library.check([worktree]).findings
    library.sources.track([worktree])
    (proposal,) = library.dream().proposed
    for found in (finding, proposal):
        assert found.action == action
        assert {(m.scope, m.text) for m in found.memories} == {("project:shop", t[2:]) for t in (OLD, NEW)}
        assert [m.text for m in found.memories if m.id == found.keep] == [NEW[2:]] * is_committed


def test_neither_reads_a_file_in_mid_merge(library, shop, write):
    write(shop / "CLAUDE.md", "<<<<<<< ours", OLD, "=======", NEW, ">>>>>>> theirs")
    report = library.check([shop])
    assert report.findings == ()
    for skipped in (report.skipped, library.sources.track([shop]).skipped):
        assert ["begins a merge conflict" in skip.why for skip in skipped] == [True]


@pytest.mark.parametrize("name", ["spy", "Spy.v2", "a=b"])
@pytest.mark.parametrize("program", ["clean", "process"])
@pytest.mark.long
def test_no_program_that_a_repository_configures_is_run(library, shop, write, commit, git, name, program):
    write(shop / ".gitattributes", f"* filter={name} diff=spy")
    write(shop / "scripts/seed.sh", "echo seed")
    write(shop / "CLAUDE.md", OLD, "- Run `scripts/seed.sh` first.")
    commit(shop, on="2025-01-01")
    git(shop, "mv", "scripts", "tools")
    commit(shop, on="2025-02-01")
    write(shop / "CLAUDE.md", OLD, "- Run `scripts/seed.sh` first.", NEW)
    spy = write(shop.parent / "spy", "#!/bin/sh", f"touch '{shop.parent}/ran'")
    spy.chmod(0o755)
    keys = f"filter.{name}.{program} filter.{name}.smudge diff.spy.textconv diff.spy.command diff.external"
    for key in (*keys.split(), "core.fsmonitor", "core.pager"):
        git(shop, "config", key, spy)
    git(shop, "config", f"filter.{name}.required", "true")

    conflict, _ = library.check([shop], since="HEAD~1").findings
    library.sources.track([shop])
    library.dream()
    assert not (shop.parent / "ran").exists()
    assert conflict.action == ("resolve" if "=" in name else "supersede")
