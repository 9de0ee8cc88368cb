import os
import shutil
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from librarian.checks.page import Page
from librarian.checks.run import check_for_the_night, check_pages
from librarian.domain.memory import Memory

NOTES = "- Seed with `bin/seed.sh`.\n- Round with `to_cents()`."
CODE = {"bin/seed.sh": "seed", "money.py": "def to_cents(x):\n    return x * 100"}
RENAMED = {"bin/seed.sh": None, "bin/fill.sh": "seed", "money.py": "def quantize(x):\n    return x * 100"}


def claims(checked):
    return [flaw.claim for flaw in checked.flaws]


def test_the_night_believes_only_what_the_default_branch_shows_too(project):
    project.commit(CODE | {"CLAUDE.md": NOTES})
    project.git("switch", "-c", "feature")
    project.commit(RENAMED)
    assert claims(check_pages([project.page()])) == ["bin/seed.sh", "to_cents"]
    assert claims(check_for_the_night([project.page()])) == []
    project.git("branch", "-f", "main")
    assert claims(check_for_the_night([project.page()])) == ["bin/seed.sh", "to_cents"]
    project.commit({"bin/seed.sh": "again"})
    assert claims(check_for_the_night([project.page()])) == ["to_cents"]


def test_a_memory_in_no_file_is_held_to_the_projects_history(project):
    project.commit(CODE)
    project.commit(RENAMED)
    memory = Memory(id="m1", text="Round with `to_cents()`.")
    (flaw,) = check_pages([Page.of_memory(memory, project.root)]).flaws
    assert (flaw.source, flaw.fix) == ("m1", "Round with `quantize()`.")


def test_a_log_is_never_made_false(project):
    project.commit(CODE | dict.fromkeys(["notes/2026-01-01.md", "notes/history.md", "notes/stack.md"], NOTES))
    project.commit(RENAMED)
    found = {name: len(project.flaws(f"notes/{name}.md")) for name in ("2026-01-01", "history", "stack")}
    assert found == {"2026-01-01": 0, "history": 0, "stack": 2}


def test_a_comment_above_a_fence_silences_all_of_it(project):
    fence = "<!-- librarian: ignore dead-reference -->\n"
    fence += "```sh\n./bin/a.sh\n./bin/b.sh\n```\n\n```sh\n./bin/c.sh\n```"
    project.commit(CODE | {"CLAUDE.md": fence})
    checked = check_pages([project.page()])
    assert (claims(checked), len(checked.silenced)) == (["./bin/c.sh"], 2)


def test_a_sparse_checkout_still_has_what_it_leaves_off_the_disk(project):
    project.commit(
        {"CLAUDE.md": "Round with `to_cents()` in `lib/money.py`.", "lib/money.py": CODE["money.py"]}
    )
    project.git("sparse-checkout", "set", "docs")
    assert not (project.root / "lib").exists()
    assert project.flaws() == []


def test_a_shallow_clone_is_checked_without_its_history(project, tmp_path):
    project.commit(CODE | {"CLAUDE.md": NOTES})
    project.commit(RENAMED)
    project.git("clone", "--depth=1", project.root.as_uri(), tmp_path / "shallow")
    project.root = tmp_path / "shallow"
    assert [flaw.why for flaw in project.flaws()] == ["the repository has no `bin/seed.sh`"]


def test_no_program_that_the_repository_names_is_run(project, tmp_path):
    project.commit(CODE | {"CLAUDE.md": NOTES + "\n- Run `make fill`.", "Makefile": "fill:"})
    project.commit(
        RENAMED | {".gitattributes": "* filter=spy diff=spy", "Makefile": "$(shell touch ran)\nx:"}
    )
    spy = f"touch {tmp_path}/ran; cat"
    for setting in (
        "filter.spy.clean",
        "filter.spy.smudge",
        "diff.spy.textconv",
        "diff.external",
        "core.fsmonitor",
    ):
        project.git("config", setting, spy)
    project.write({"money.py": "def quantize(x):\n    return x * 1000"})
    assert len(check_for_the_night([project.page()]).flaws) == 3
    assert not list(tmp_path.rglob("ran"))
    subprocess.run(["git", "diff"], cwd=project.root, capture_output=True, check=False)
    assert (tmp_path / "ran").exists()


def test_without_git_the_check_says_that_it_is_incomplete(project, monkeypatch):
    project.commit(CODE | {"CLAUDE.md": NOTES})
    monkeypatch.setenv("PATH", os.devnull)
    assert shutil.which("git") is None
    (skipped,) = check_pages([project.page()]).skipped
    assert skipped.why == "git is missing, or cannot read the repository"


def test_a_rule_that_fails_is_reported_and_the_others_still_run(project, monkeypatch):
    project.commit(CODE | {"CLAUDE.md": NOTES})
    project.commit(RENAMED)
    monkeypatch.setattr("librarian.checks.rules.code.symbols.check", lambda case: 1 / 0)
    checked = check_pages([project.page()])
    assert claims(checked) == ["bin/seed.sh"]
    assert [skip.why for skip in checked.skipped] == ["the rule symbols failed with ZeroDivisionError"]


def test_a_note_is_listed_through_a_hub_and_a_stray_one_gets_an_entry(project):
    notes = {"MEMORY.md": "- [Hub](hub.md)\n- Full notes: `lost.md`", "hub.md": "- [[tax]]", "tax.md": "VAT."}
    notes["stray.md"] = "---\nname: Plants\ndescription: who waters\n---\nFridays."
    project.commit({f"memory/{name}": text for name, text in notes.items()})
    dead, stray = check_pages([project.page(f"memory/{name}") for name in notes]).flaws
    assert (dead.kind, dead.claim) == ("dead_link", "lost.md")
    assert (stray.kind, stray.addition.text) == ("unlisted", "- [Plants](stray.md) — who waters")


PIECES = [
    *(
        "`",
        "```",
        "\n",
        "\n\n",
        "- ",
        "| ",
        "|---|\n",
        "# ",
        "> ",
        " ",
        "**",
        "(",
        ")",
        "[a](",
        "├── ",
        "<!--",
        "-->",
    ),
    *(
        "bin/seed.sh",
        "to_cents()",
        "bin/",
        "*",
        "..",
        "/",
        "@",
        ":12",
        "make ",
        "npm run ",
        "cd ",
        "--x",
        "3 tools",
    ),
    *("Python 3.1", "{a,b}", "money.py", "A.b_c", "MAX_X = 1", "é", "\x1b", "\t", "\\", "'", "%00", "\u2028"),
]


@pytest.fixture
def renamed(project):
    project.commit(CODE)
    project.commit(RENAMED | {"Makefile": "a:", "package.json": "[", "pyproject.toml": "tool = 1"})
    return project


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), min_size=20, max_size=120).map("".join))
@pytest.mark.long
def test_whatever_a_page_holds_each_flaw_points_at_its_own_words(renamed, text):
    renamed.write({"CLAUDE.md": text})
    page = renamed.page()
    checked = check_pages([page])
    assert checked.skipped == ()
    for flaw in checked.flaws:
        assert flaw.text == page.lines[flaw.line - 1]
        assert {flaw.text[span.start : span.end] for span in flaw.spans} == {flaw.claim}
