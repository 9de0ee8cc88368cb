import json
import os
import shutil

import pytest

from librarian.repository import git


def claims(project):
    return [(flaw.claim, flaw.spans[0].replacement) for flaw in project.flaws()]


def test_a_tracked_folder_that_became_a_link_is_not_read_through(project, tmp_path):
    project.commit({"conf/limits.py": "MAX_ITEMS = 5", "CLAUDE.md": "`MAX_ITEMS` is 5."})
    shutil.move(project.root / "conf", tmp_path / "outside")
    (tmp_path / "outside/limits.py").write_text("MAX_ITEMS = 777\n")
    (project.root / "conf").symlink_to(tmp_path / "outside")
    assert not any("777" in flaw.why for flaw in project.flaws())


def test_a_drawing_that_leaves_the_repository_does_not_spoil_what_git_ignores(project):
    tree = "```\nsrc/\n├── a.py\n├── b.py\n├── c.py\n└── secrets.py\n../shared/\n```"
    project.expect({f"src/{n}.py": n for n in "abc"} | {".gitignore": "secrets.py"}, {}, {}, [tree])


def test_a_git_that_hangs_on_an_ignore_file_is_given_up_and_started_again(project, monkeypatch):
    project.commit({".gitignore": "*.log", "stalled/a.py": "a"})
    os.mkfifo(project.root / "stalled/.gitignore")
    kept = git.KeptGit(project.root)
    with monkeypatch.context() as impatient:
        impatient.setattr(git, "_TIMEOUT_SECONDS", 0.2)
        assert kept.ignore_rule("stalled/a.log") == ""
    assert kept.ignore_rule("a.log") == "*.log"


@pytest.mark.parametrize("folder", ["café", "my app", "-app"])
def test_a_manifests_past_is_read_in_a_folder_of_any_name(project, folder):
    def manifest(name):
        return {f"{folder}/package.json": json.dumps({"scripts": {name: "node seed.js"}}, indent=1)}

    project.expect(manifest("seed"), manifest("fill"), {"Run `npm run seed`.": ("seed", "fill")})


@pytest.mark.parametrize("new", ["a\nb.py", "a`b.py", "a|b.py", "a b.py", "a;b.py", "$(a).py"])
def test_a_new_name_that_would_break_the_line_is_no_fix(project, new):
    project.expect(
        {"bin/seed.py": "one\ntwo"},
        {"bin/seed.py": None, f"bin/{new}": "one\ntwo"},
        {"| a |\n|-|\n| `python bin/seed.py` |": ("bin/seed.py", None)},
    )


def test_a_command_is_fixed_to_a_path_that_leads_there_from_where_it_runs(project):
    moves = {"seed.py": "tools/fill.py", "web/src/dump.js": "tools/dump.js"}
    project.expect(
        {old: old for old in moves} | {"web/index.js": "x"},
        dict.fromkeys(moves) | {new: old for old, new in moves.items()},
        {
            "Run `python seed.py`.": ("seed.py", "tools/fill.py"),
            "Run `cd web && node src/dump.js`.": ("src/dump.js", "../tools/dump.js"),
        },
    )


def test_a_repository_with_no_commit_is_checked(project):
    project.write({"src/a.py": "a", "Makefile": "all:", "CLAUDE.md": "Run `make lint` on `src/b.py`."})
    assert claims(project) == [("lint", None), ("src/b.py", None)]


def test_a_worktree_with_a_submodule_and_windows_line_ends_is_checked(project, tmp_path):
    page = "# Shop\r\n\r\n- `src/a.py` calls `lib/core/x.py`.\r\n- Run `make seed`.\r"
    project.commit({"src/a.py": "a", "Makefile": "seed:\r\n\tfill\r", "CLAUDE.md": page})
    project.commit({"src/a.py": None, "src/b.py": "a", "Makefile": "fill:\r\n\tfill\r"})
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    project.git("commit", "-m", "submodule")
    project.git("worktree", "add", str(tmp_path / "other"))
    project.root = tmp_path / "other"
    assert claims(project) == [("src/a.py", "src/b.py"), ("seed", "fill")]


def test_the_proof_does_not_depend_on_the_order_of_a_set(project):
    settings = {f"{name}/ruff.toml": "line-length = 100" for name in "abcdefgh"}
    project.commit(settings | {"CLAUDE.md": "Line length: 88"})
    assert project.flaws()[0].why == "`a/ruff.toml:1` says 100"
