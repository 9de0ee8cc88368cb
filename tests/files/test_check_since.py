"""`check --since REF` reports what the branch broke, and nothing that it inherited."""

import pytest

STALE = "- Fill the database with `scripts/seed.sh`."
SOUND = "- Empty it with `tools/wipe.sh`."
OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
INHERITED = STALE, SOUND, OLD, NEW


@pytest.fixture(autouse=True)
def on_a_branch(renamed, write, commit, git, monkeypatch):
    write(renamed / "CLAUDE.md", *INHERITED)
    commit(renamed, on="2026-03-01")
    git(renamed, "switch", "-c", "work")
    monkeypatch.chdir(renamed)


@pytest.fixture
def broken(library):
    def check(*paths):
        report = library.check(paths or ["."], since="main")
        assert report.skipped == ()
        return [(finding.kind, finding.where) for finding in report.findings]

    return check


def test_inherited_findings_pass_wherever_their_lines_move(cli, shop, write):
    write(shop / "CLAUDE.md", "# Shop", "", NEW, OLD, SOUND, "- First fill the database: `scripts/seed.sh`.")
    assert len(cli("check", "--json").json) == 2
    assert cli("check", "--since", "main") == (0, "No findings since main in 4 statements of 1 file.\n", "")


@pytest.mark.parametrize("committed", [True, False])
def test_a_change_to_the_code_alone_breaks_a_line(broken, shop, commit, committed):
    (shop / "tools/wipe.sh").unlink()
    if committed:
        commit(shop, on="2026-04-01")
    assert broken() == [("dead_reference", "CLAUDE.md:2")]


def test_of_two_lines_with_one_claim_the_new_one_is_reported(broken, shop, write):
    write(shop / "CLAUDE.md", "- The nightly job calls `scripts/seed.sh` as root.", *INHERITED)
    assert broken() == [("dead_reference", "CLAUDE.md:1")]


def test_a_pair_is_reported_if_one_of_its_lines_is_new(broken, shop, write):
    write(shop / "CLAUDE.md", *INHERITED, SOUND)
    assert [kind for kind, _ in broken()] == ["duplicate"]


def test_what_the_other_branch_did_since_is_left_out(broken, shop, write, commit, git):
    git(shop, "switch", "main")
    write(shop / "CLAUDE.md", SOUND, NEW)
    commit(shop, on="2026-04-01")
    git(shop, "switch", "work")
    assert broken() == []


@pytest.mark.parametrize("left", ["nothing", "link", "import"])
def test_a_renamed_file_keeps_its_past(broken, shop, write, left):
    (shop / "CLAUDE.md").unlink()
    write(shop / "AGENTS.md", *INHERITED, "- Reset a branch's data with `scripts/wipe.sh`.")
    if left == "link":
        (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    elif left == "import":
        write(shop / "CLAUDE.md", "@AGENTS.md")
    assert broken() == [("dead_reference", "AGENTS.md:5")]


def test_a_copy_of_a_false_line_in_a_new_file_is_new(broken, shop, write):
    write(shop / "AGENTS.md", STALE)
    assert broken() == [("dead_reference", "AGENTS.md:1")]


def test_a_file_outside_the_branch_is_broken_only_by_the_code(broken, shop, write, user_home):
    write(shop / ".gitignore", "CLAUDE.local.md")
    write(shop / "CLAUDE.local.md", "- I run `scripts/seed.sh` daily.", "- I prefer `tools/seed.sh` to SQL.")
    write(user_home / ".claude/CLAUDE.md", "- Be brief.", "- Be brief.")
    assert broken(".", user_home / ".claude") == []
    (shop / "tools/seed.sh").unlink()
    assert broken(".", user_home / ".claude") == [("dead_reference", "CLAUDE.local.md:2")]


@pytest.mark.parametrize("ref", ["mian", "", "--all"])
def test_a_ref_that_is_not_there_is_an_error(cli, ref):
    run = cli("check", f"--since={ref}")
    assert (run.code, run.out) == (1, "")
    assert f"no branch, tag or commit '{ref}'" in run.err


def test_it_needs_git_and_a_repository(cli, write, tmp_path, monkeypatch):
    loose = write(tmp_path / "loose/CLAUDE.md", OLD)
    assert "needs a git repository" in cli("check", loose, "--since", "main").err
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs git, which is not installed" in cli("check", "--since", "main").err


def test_a_shallow_clone_is_told_to_fetch_its_history(cli, shop, write, commit, git, tmp_path):
    write(shop / "README.md", "A shop.")
    commit(shop, on="2026-04-01")
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", shop.as_uri(), "shallow")
    run = cli("check", tmp_path / "shallow", "--since", "origin/main")
    assert run.code == 1
    assert all(part in run.err for part in ("shallow clone", "fetch-depth: 0"))
