import json
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from librarian.library import Library

OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
COPY = "- Squash commits when merging."
DOUBTFUL = "- Deploys go out on Fridays.", "- We ship every Monday morning."
IGNORE = "<!-- librarian: ignore -->"
ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_the_shop(shop, monkeypatch):
    monkeypatch.chdir(shop)


@pytest.fixture
def found(library):
    def check(*paths, **options):
        report = library.check(paths or ["."], **options)
        assert report.skipped == ()
        return [(finding.kind, finding.where) for finding in report.findings]

    return check


def test_a_conflict_is_reported_with_both_places_and_nothing_is_written(cli, shop, write, tmp_path):
    write(shop / "CLAUDE.md", "# Shop", "", OLD, "- Money is kept in cents.", NEW)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    run = cli("check")
    assert run.code == 1
    assert all(part in run.out for part in ("CLAUDE.md:3: conflict", "CLAUDE.md:5", OLD[2:], NEW[2:]))
    (finding,) = cli("check", "--json").json
    assert finding.items() >= {"id": "f1", "action": "resolve", "label": "contested", "keep": None}.items()
    assert [(m["source"], m["line"]) for m in finding["memories"]] == [("CLAUDE.md", 3), ("CLAUDE.md", 5)]
    assert finding["evidence"][0].keys() == {"signal", "detail", "weight"}
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_a_sound_file_exits_0(cli, shop, write):
    write(shop / "CLAUDE.md", NEW, COPY)
    assert cli("check") == (0, "No findings in 2 statements of 1 file.\n", "")
    assert cli("check", "--json").json == []


@pytest.mark.parametrize("committed", [True, False])
def test_git_says_which_line_is_the_later(library, shop, write, commit, committed):
    write(shop / "CLAUDE.md", NEW)
    commit(shop, on="2026-01-01")
    write(shop / "CLAUDE.md", OLD, NEW)
    if committed:
        commit(shop, on="2026-06-01")
    (finding,) = library.check(["."]).findings
    assert (finding.action, finding.where) == ("supersede", "CLAUDE.md:2")


def test_headings_and_other_agents_files_are_context(found, shop, write):
    write(shop / "CLAUDE.md", "## Backend", COPY, "## Frontend", COPY, COPY, "## Ports", OLD)
    write(shop / "AGENTS.md", "## Backend", COPY, "## Ports", NEW)
    assert found() == [("duplicate", "CLAUDE.md:5"), ("conflict", "CLAUDE.md:7")]


def test_two_projects_of_one_name_are_apart_and_a_global_rule_is_a_notice(found, shop, write, user_home):
    first, second = write(shop / "a/app/CLAUDE.md", OLD), write(shop / "b/app/CLAUDE.md", NEW)
    assert found(first, second) == []
    assert found(first, write(user_home / ".claude/CLAUDE.md", NEW)) == [("notice", "a/app/CLAUDE.md:1")]


@pytest.mark.parametrize(
    ("lines", "silenced"),
    [
        ((f"{OLD} {IGNORE}", NEW), True),
        ((OLD, IGNORE, NEW), True),
        (("- The API listens", "  on port 8080. <!-- librarian: ignore conflict: both run -->", NEW), True),
        ((f"{OLD} <!-- librarian: ignore dead-reference -->", NEW), False),
        ((f"{COPY} {IGNORE}", OLD, NEW), False),
        ((OLD, "", f"`{IGNORE}`", "", NEW), False),
    ],
)
def test_a_comment_silences_its_own_finding_alone(library, shop, write, lines, silenced):
    report = library.check([write(shop / "CLAUDE.md", *lines)])
    assert (len(report.findings), report.silenced) == (not silenced, silenced)


def test_what_cannot_be_read_is_loud_and_the_rest_is_still_checked(cli, shop, write, monkeypatch):
    write(shop / "CLAUDE.md", COPY, COPY)
    (shop / "AGENTS.md").write_bytes(b"\x00\x01\x02\xff\x00\x00\x00")
    monkeypatch.setenv("LIBRARIAN_MODELS__EMBEDDER", str(shop / "no-model"))
    write(shop / "GEMINI.md", OLD, NEW)
    run = cli("check", ".", "gone.md", "--json")
    assert [finding["kind"] for finding in run.json] == ["duplicate"]
    assert all(part in run.err for part in ("AGENTS.md", "gone.md", "no-model"))
    assert cli("check", "gone.md").code == 1


def test_annotations_escape_what_would_end_them(cli, shop, write):
    write(shop / "a,b:c.md", *["- Keep 100% of \x1b[2J::error::this."] * 2)
    (line,) = cli("check", "a,b:c.md", "--format", "github").out.splitlines()
    assert line.startswith("::error file=a%2Cb%3Ac.md,line=2,title=duplicate::")
    assert r"Keep 100%25 of \x1b[2J" in line
    assert line.count("%0A") == 2


def test_an_index_with_a_dead_link_and_an_unlisted_file(found, shop, write):
    write(shop / "memory/MEMORY.md", "- [Money](my%20money.md) — cents", "- Ports: see [this](ports.md)")
    write(shop / "memory/my money.md", "Money is kept in cents.")
    write(shop / "memory/merging.md", COPY)
    assert found() == [("dead_link", "memory/MEMORY.md:2"), ("unlisted", "memory/merging.md:1")]


@pytest.mark.parametrize(
    ("name", "lines", "line"),
    [
        ("memory/MEMORY.md", ["# x"] * 200 + ["", ""], None),
        ("memory/MEMORY.md", ["# x"] * 201, 201),
        ("memory/MEMORY.md", ["---", "a: b", "---", "<!--", "note", "-->", *["# x"] * 201], 207),
        ("memory/MEMORY.md", ["# " + "é" * 5000] * 3, None),
        ("memory/MEMORY.md", ["# " + "é" * 9000] * 3, 3),
        ("memory/MEMORY.md", ["# " + "🙂" * 5000] * 3, 3),
        ("AGENTS.md", ["# " + "x" * 1021] * 32, None),
        ("AGENTS.md", ["# " + "x" * 1021] * 33, 33),
        ("CLAUDE.md", ["# " + "x" * 1021] * 300, None),
    ],
)
def test_text_past_what_the_agent_loads(found, shop, write, name, lines, line):
    write(shop / name, *lines)
    assert found() == [("too_long", f"{name}:{line}")] * bool(line)


def test_codex_counts_the_files_above_a_nested_one(found, shop, write, commit):
    for name in ("AGENTS.md", "api/AGENTS.md"):
        write(shop / name, *["# " + "x" * 1021] * 20)
    commit(shop)
    assert found() == [("too_long", "api/AGENTS.md:13")]


def test_openclaws_memory_file_is_no_index(found, user_home, write):
    write(user_home / ".openclaw/workspace/MEMORY.md", *["# x"] * 300)
    write(user_home / ".openclaw/workspace/memory/2026-01-01.md", COPY)
    assert found(user_home / ".openclaw") == []


def test_the_pre_commit_hook_checks_everything_on_every_commit():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [(hook["entry"], hook["always_run"], hook["pass_filenames"]) for hook in hooks] == [
        ("packaging/slim/run check", True, False),
        ("librarian check", True, False),
    ]


def test_what_could_not_be_checked_is_the_first_annotation(cli, shop, write):
    write(shop / "CLAUDE.md", COPY, COPY)
    first, second = cli("check", ".", "gone.md", "--format", "github").out.splitlines()
    assert first.startswith("::error title=could not check::gone.md")
    assert "title=duplicate" in second


def test_a_false_line_is_shown_with_its_proof_and_its_fix(cli, renamed, write, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_NOW", "2026-02-13T13:00:00Z")
    write(renamed / "CLAUDE.md", "- Fill the database with `scripts/seed.sh`.")
    proof, line, fix = cli("check").out.splitlines()[:3]
    assert all(part in proof for part in ("CLAUDE.md:1: dead reference: ", "tools/seed.sh", "12 days ago"))
    assert line == "  line: - Fill the database with `scripts/seed.sh`."
    assert fix == "  fix:  - Fill the database with `tools/seed.sh`."
    (finding,) = cli("check", "--json").json
    assert (
        finding.items() >= {"label": None, "action": "edit", "where": "CLAUDE.md:1", "fix": fix[8:]}.items()
    )
    assert proof.endswith(finding["evidence"][0]["detail"])
    assert finding["memories"][0]["text"] == "Fill the database with `scripts/seed.sh`."


def test_a_projects_own_file_excludes_kinds_and_paths_which_are_then_not_read(found, shop, write, commit):
    write(shop / "CLAUDE.md", COPY, COPY, OLD, NEW, "", "@samples/notes.md")
    write(shop / "samples/notes.md", "- The API listens on port 7070.")
    (shop / "samples/AGENTS.md").write_bytes(b"\x00\x01\x02\xff\x00\x00\x00")
    write(shop / ".librarian.toml", "[check]", 'exclude = ["samples/"]', 'ignore = ["conflict"]')
    commit(shop)
    assert found() == [("duplicate", "CLAUDE.md:2")]
    assert found("samples/AGENTS.md") == []


def test_a_faulty_project_file_is_an_error(cli, shop, write):
    write(shop / "CLAUDE.md", COPY)
    write(shop / ".librarian.toml", "[check]", 'ignore = ["conflcit"]')
    run = cli("check")
    assert (run.code, run.out) == (1, "")
    assert ".librarian.toml cannot be read: there is no kind 'conflcit'" in run.err


@pytest.mark.sqlite_only("a database URL in the environment loads the settings library")
def test_a_check_imports_neither_torch_nor_the_store(with_nli, found, shop, write, monkeypatch):
    monkeypatch.delenv("LIBRARIAN_NOTIFY__DESKTOP")  # as for somebody who has set nothing
    write(shop / "CLAUDE.md", OLD, NEW, *DOUBTFUL)
    found()  # the model is in the cache from here on
    script = (
        "import atexit, json, sys\n"
        "atexit.register(lambda: print(json.dumps([*sys.modules]), file=sys.stderr))\n"
        "from librarian.cli import main; main()"
    )
    run = subprocess.run([sys.executable, "-c", script, "check"], capture_output=True, text=True)
    assert "CLAUDE.md:1: conflict" in run.stdout
    heavy = {"torch", "sqlalchemy", "huggingface_hub", "pydantic_settings", "librarian.store"}
    assert heavy.isdisjoint(json.loads(run.stderr))


@pytest.mark.parametrize(("flags", "is_loaded"), [((), True), (("--nli",), True), (("--no-nli",), False)])
def test_an_nli_model_that_was_set_is_used_unless_refused(cli, shop, write, monkeypatch, flags, is_loaded):
    monkeypatch.setenv("LIBRARIAN_MODELS__NLI", str(shop / "no-model"))
    write(shop / "CLAUDE.md", *DOUBTFUL)
    assert ("no-model" in cli("check", *flags).err) == is_loaded


@pytest.mark.parametrize(("nli", "is_asked"), [(True, True), (None, False)])
def test_the_dreams_nli_model_reads_only_when_asked(with_nli, shop, write, nli, is_asked):
    stages = []

    def progress(stage, *_):
        stages.append(stage)
        if stage == "reading doubtful pairs":
            raise KeyboardInterrupt  # before the ten seconds that loading it takes

    with suppress(KeyboardInterrupt):
        Library().check([write(shop / "CLAUDE.md", *DOUBTFUL)], nli=nli, progress=progress)
    assert ("reading doubtful pairs" in stages) == is_asked


def test_a_document_is_judged_with_no_model(library, shop, write):
    dice = random.Random(0)
    words = ["".join(dice.choices("abcdefghiklmnoprstu", k=7)) for _ in range(600)]
    strangers = [f"- {' '.join(words[at : at + 4])}." for at in range(0, 600, 4)]
    path, stages = write(shop / "CLAUDE.md", "## Rules", OLD, *strangers, NEW), set()
    report = library.check([path], progress=lambda stage, *_: stages.add(stage))
    assert [finding.where for finding in report.findings] == ["CLAUDE.md:2"]
    assert "embedding" not in stages
