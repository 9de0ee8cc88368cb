import json
import os

import pytest

from librarian.library import Library, MemoryFilter, NotFound, QueueFilter, Refused

OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
TABS, LINT = "- Indent Go files with tabs.", "- Run the linter before each commit."


def lines(library):
    return {m.id: (m.text, m.heading, m.line) for m in library.memories.find()}


def said(library):
    return [m.created_at and f"{m.created_at:%Y-%m-%d}" for m in library.memories.find()]


def test_an_edited_moved_or_deleted_line_is_audited_and_keeps_its_identity(library, shop, write):
    file = write(shop / "CLAUDE.md", "# Shop", "## API", OLD, TABS, LINT, "- Deploy on Mondays.", "## Style")
    library.sources.track([file])
    write(file, "# Shop", "## API", "- Invoices are PDFs.", NEW, "- Deploy on Mondays.", "## Style", TABS)
    read = library.dream().read
    assert [(change.action, change.actor, change.memories) for change in read] == [
        ("move", "file", ("m2",)),
        ("edit", "file", ("m1",)),
        ("archive", "file", ("m3",)),
        ("add", "file", ("m5",)),
    ]
    assert lines(library) == {
        "m1": (NEW[2:], "API", 4),
        "m2": (TABS[2:], "Style", 7),
        "m4": ("Deploy on Mondays.", "API", 5),
        "m5": ("Invoices are PDFs.", "API", 3),
    }
    assert (library.dream().read, library.upkeep.verify()) == ((), [])


def test_a_line_keeps_its_identity_from_one_file_to_another_and_through_a_rename(library, shop, write):
    main = write(shop / "CLAUDE.md", TABS, LINT)
    library.sources.track([shop])
    write(main, TABS)
    rule = write(shop / ".claude/rules/lint.md", LINT)
    library.dream()
    rule.rename(rule.with_name("checks.md"))
    assert library.dream().warnings == ()
    assert [(m.id, m.source.rpartition("/")[2]) for m in library.memories.find(MemoryFilter(state=None))] == [
        ("m1", "CLAUDE.md"),
        ("m2", "checks.md"),
    ]


def test_a_line_that_comes_back_after_a_branch_switch_is_the_memory_it_was(library, shop, write, git, commit):
    file = write(shop / "CLAUDE.md", OLD, TABS, LINT)
    commit(shop)
    library.sources.track([shop])
    before = lines(library), said(library)
    git(shop, "switch", "-c", "other")
    write(file, NEW, TABS)
    commit(shop, on="2026-05-05")
    library.dream()
    assert said(library) == ["2026-05-05", "2026-01-01"]
    git(shop, "switch", "main")
    library.dream()
    assert (lines(library), said(library)) == before


def test_the_time_said_is_never_the_modification_time(library, shop, write, commit, tmp_path):
    files = [
        write(tmp_path / "a/stated.md", "---", "modified: 2026-02-02", "---", TABS),
        write(tmp_path / "b/memory/2026-03-03.md", TABS),
        write(shop / "CLAUDE.md", TABS),
        write(tmp_path / "c/CLAUDE.md", TABS),
    ]
    commit(shop, on="2026-04-04")
    write(shop / "CLAUDE.md", TABS, LINT)
    for file in files:
        os.utime(file, (0, 0))
        library.sources.track([file])
    assert said(library) == ["2026-02-02", "2026-03-03", "2026-04-04", "2026-12-01", None]


def test_worktrees_share_a_scope_and_namesakes_do_not(library, shop, write, git, commit, tmp_path):
    write(shop / "CLAUDE.md", TABS)
    commit(shop)
    git(shop, "worktree", "add", str(tmp_path / "hotfix"))
    write(tmp_path / "hotfix/CLAUDE.local.md", LINT)
    write(tmp_path / "client/shop/CLAUDE.md", TABS)
    report = library.sources.track([shop, tmp_path / "hotfix", tmp_path / "client/shop"])
    assert {file.path.removeprefix(str(tmp_path)): file.scope for file in report.files} == {
        "/shop/CLAUDE.md": "project:shop",
        "/hotfix/CLAUDE.local.md": "project:shop",
        "/client/shop/CLAUDE.md": "project:client/shop",
    }
    assert "another worktree" in report.skipped[0].why
    assert (library.dream().warnings, library.memories.count()) == ((), 3)


@pytest.mark.parametrize("with_transcript", [True, False])
def test_auto_memory_belongs_to_its_project_and_the_users_file_to_all(
    library, shop, write, user_home, with_transcript
):
    project = user_home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(shop))
    write(project / "memory/MEMORY.md", TABS)
    write(user_home / ".claude/CLAUDE.md", LINT)
    write(user_home / ".claude/plugins/other/CLAUDE.md", OLD)
    if with_transcript:
        write(project / "1.jsonl", "not json", json.dumps({"cwd": str(shop / "src")}))
    library.sources.track([user_home / ".claude"])
    assert {m.text: m.scope for m in library.memories.find()} == {
        TABS[2:]: "project:shop",
        LINT[2:]: "global",
    }


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda file: file.unlink(), "missing"),
        (lambda file: (file.unlink(), file.parent.rmdir()), "missing"),
        (lambda file: file.write_bytes(b"- one\n- t\x00wo and more words\n"), "line 2 holds a NUL"),
        (lambda file: file.write_bytes(b"x" * 5_000_000), "4 MB"),
        (lambda file: (file.unlink(), os.mkfifo(file)), "not a regular file"),
    ],
)
def test_a_missing_or_unreadable_source_is_a_warning_and_archives_nothing(library, shop, write, spoil, named):
    library.sources.track([write(shop / "CLAUDE.md", TABS, LINT)])
    spoil(shop / "CLAUDE.md")
    report = library.dream()
    assert (report.state, library.memories.count()) == ("done", 2)
    assert named in report.warnings[0] and named in library.status().warnings[0]
    assert named in library.sources.list()[0].files[0].problem


def test_a_dry_run_reads_the_file_and_keeps_nothing(library, shop, write, clock):
    library.sources.track([write(shop / "CLAUDE.md", OLD, TABS)], auto=True)
    file = write(shop / "CLAUDE.md", OLD, TABS, TABS, NEW)
    clock.advance(days=1)
    before = file.read_bytes()
    dry = library.dream(dry_run=True)
    assert (len(dry.read), len(dry.applied), len(dry.proposed)) == (1, 1, 1)
    assert (file.read_bytes(), library.memories.count(), len(library.history.log())) == (before, 2, 1)


def test_exact_copies_in_a_file_wait_unless_it_is_tracked_with_auto(library, shop, write):
    file = write(shop / "CLAUDE.md", TABS, LINT, TABS)
    before = file.read_bytes()
    library.sources.track([file])
    report = library.dream()
    assert (report.applied, len(report.proposed), file.read_bytes()) == ((), 1, before)
    library.sources.track([file], auto=True)
    night = library.dream()
    assert (file.read_text().splitlines(), library.queue.count()) == ([TABS, LINT], 0)
    library.history.rollback(night.id)
    assert (library.dream().applied, file.read_bytes()) == ((), before)


def test_headings_globs_folders_and_other_agents_files_make_no_duplicates(library, shop, write):
    write(shop / "CLAUDE.md", "## Backend", TABS, "## Frontend", TABS, "## All", LINT)
    write(shop / "AGENTS.md", "## All", LINT)
    write(shop / "api/CLAUDE.md", "## All", LINT)
    write(shop / ".cursor/rules/web.mdc", "---", "globs: **/*.ts", "---", OLD, TABS)
    write(shop / ".cursor/rules/api.mdc", "---", "globs: **/*.go", "---", NEW, TABS)
    library.sources.track([shop], auto=True)
    report = library.dream()
    assert (report.examined, report.applied, report.proposed) == (9, (), ())


def test_a_stale_line_is_stale_in_every_agents_file(library, shop, write, clock):
    files = [write(shop / name, OLD, TABS) for name in ("AGENTS.md", "CLAUDE.md")]
    library.sources.track([shop])
    clock.advance(days=9)
    write(files[1], OLD, TABS, NEW)
    library.dream()
    library.queue.accept_each(library.queue.ids())
    assert [file.read_text().splitlines() for file in files] == [[TABS], [TABS, NEW]]


def test_a_shared_line_never_gives_way_to_a_personal_or_stored_copy(library, shop, write):
    shared, personal = write(shop / "CLAUDE.md", TABS), write(shop / "CLAUDE.local.md", TABS)
    library.memories.add(TABS[2:], scope="project:shop")
    library.sources.track([shop], auto=True)
    library.dream()
    assert (shared.read_text(), personal.read_text(), library.memories.count()) == (TABS + "\n", "", 1)


def test_a_project_rule_against_a_global_one_is_only_a_notice(library, shop, write, user_home, clock):
    files = [
        write(user_home / ".claude/CLAUDE.md", OLD, TABS),
        write(shop / "CLAUDE.md", "## API", NEW, TABS),
    ]
    before = [file.read_bytes() for file in files]
    for file in files:
        library.sources.track([file])
        clock.advance(days=5)
    (notice,) = library.dream().proposed
    assert (notice.action, notice.keep, [m.scope for m in notice.memories]) == (
        "notice",
        None,
        ["project:shop", "global"],
    )
    assert library.dream().proposed == ()
    with pytest.raises(Refused, match="notice"):
        library.queue.accept(notice.id, keep=notice.memories[0].id)
    library.queue.accept(notice.id)
    library.upkeep.reindex()
    assert (library.dream().proposed, [file.read_bytes() for file in files]) == ((), before)


def test_a_line_of_a_file_never_fades(library, shop, write, clock):
    library.sources.track([write(shop / "CLAUDE.md", "- [ ] Finish the billing migration.", TABS)])
    for _ in range(40):
        clock.advance(days=1)
        library.memories.note_use("m2")
    assert (library.memories.get("m1").type, library.dream().applied) == ("task", ())


def test_an_untracked_file_is_left_alone_and_is_recognised_when_tracked_again(library, shop, write):
    file = write(shop / "CLAUDE.md", TABS, LINT)
    library.sources.track([shop])
    assert library.sources.untrack([file]) == (str(file),)
    library.memories.archive("m1")
    assert (library.dream().read, file.read_text().splitlines()) == ((), [TABS, LINT])
    with pytest.raises(NotFound):
        library.sources.untrack([file])
    library.sources.track([file])
    assert list(lines(library)) == ["m1", "m2"]


def test_tracking_takes_over_what_an_import_brought_and_undoing_it_spares_the_file(library, shop, write):
    file = write(shop / "CLAUDE.md", TABS)
    library.import_files([file])
    report = library.sources.track([write(file, TABS, LINT)])
    assert [(m.id, m.scope) for m in library.memories.find()] == [
        ("m1", "project:shop"),
        ("m2", "project:shop"),
    ]
    assert "tracked" in library.import_files([file]).skipped[0].why
    library.history.rollback(report.changes[-1].id)
    assert (file.read_text().splitlines(), library.sources.list(), library.dream().read) == (
        [TABS, LINT],
        (),
        (),
    )


def test_the_commands(cli, shop, write):
    file = write(shop / "CLAUDE.md", TABS, LINT, TABS)
    assert cli("track", shop / "absent.md").code == 1
    assert cli("track", shop, "--json").json["files"][0]["memories"] == 3
    assert "project:shop" in cli("sources").out
    cli("dream")
    assert f"-{TABS}" in cli("show", "p1").out
    assert f"Edited {file}" in cli("accept", "p1").out
    assert cli("untrack", shop, "--json").json == {"untracked": [str(file)]}
    assert cli("sources", "--json").json == []


def test_undoing_an_import_never_empties_the_file_that_it_came_from(library, shop, write):
    library.import_files([file := write(shop / "CLAUDE.md", TABS, LINT)])
    library.memories.add("Anchored, and no line of it.", source=str(file))
    library.sources.track([shop])
    with pytest.raises(Refused, match="lines of"):
        library.history.rollback("c1")
    library.sources.untrack([shop])
    library.history.rollback("c1")
    assert (file.read_text().splitlines(), list(lines(library))) == ([TABS, LINT], ["m3"])


def test_undoing_the_undoing_of_track_tracks_again(library, shop, write):
    file = write(shop / "CLAUDE.md", TABS, LINT)
    undo = library.history.rollback(library.sources.track([shop]).changes[0].id)
    assert library.sources.list() == ()
    library.history.rollback(undo.id)
    library.memories.archive("m1")
    assert file.read_text().splitlines() == [LINT]


def test_a_dry_run_under_the_real_clock_sees_new_lines(home, shop, write):
    library = Library(home)
    library.sources.track([write(shop / "CLAUDE.md", TABS)])
    write(shop / "CLAUDE.md", TABS, TABS)
    assert len(library.dream(dry_run=True).proposed) == 1


def test_a_file_in_a_merge_conflict_is_not_read(library, shop, write):
    library.sources.track([write(shop / "CLAUDE.md", OLD, "```", "<<<<<<< an example", "```")])
    write(shop / "CLAUDE.md", "<<<<<<< HEAD", OLD, "=======", NEW, ">>>>>>> other")
    report = library.dream()
    assert (report.read, "line 1 begins a merge conflict" in report.warnings[0]) == ((), True)


def test_a_line_said_again_is_dated_by_its_own_commit(library, shop, write, commit):
    for month, rows in enumerate([[OLD], [OLD, NEW], [OLD, NEW, OLD]], 1):
        write(shop / "CLAUDE.md", *rows)
        commit(shop, on=f"2026-0{month}-01")
    library.sources.track([shop])
    assert said(library) == ["2026-01-01", "2026-02-01", "2026-03-01"]


def test_a_proposal_that_a_fresh_look_no_longer_finds_is_withdrawn(library, shop, write):
    write(shop / "CLAUDE.md", "## API", OLD, "## Ports", NEW)
    library.sources.track([shop])
    library.dream()
    (waiting,) = library.queue.ids(QueueFilter(tier=None))
    write(shop / "CLAUDE.md", "## API", OLD)
    write(shop / ".claude/rules/legacy.md", "---", "paths: legacy/**", "---", NEW)
    library.dream()
    assert library.queue.get(waiting).state == "outdated"


@pytest.mark.parametrize(
    "rows", [["1. Run the tests.", "2. Bump it.", "3. Run the tests."], ["- [x] Tag it.", "- [ ] Tag it."]]
)
def test_auto_leaves_a_repeated_step_or_task_to_the_operator(library, shop, write, rows):
    library.sources.track([file := write(shop / "CLAUDE.md", *rows)], auto=True)
    assert (library.dream().applied, file.read_text().splitlines()) == ((), rows)


@pytest.mark.long
def test_thousands_of_edited_lines_keep_their_identities(library, shop, write):
    library.sources.track(
        [file := write(shop / "CLAUDE.md", *(f"- Shelf {n} holds maps" for n in range(4200)))]
    )
    write(file, *(f"- Shelf {n} holds maps{' too' * (n % 2)}" for n in range(4200)))
    library.memories.archive("m1")
    assert [(change.action, len(change.memories)) for change in library.history.log(limit=2)] == [
        ("archive", 1),
        ("edit", 2100),
    ]
