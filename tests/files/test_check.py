import re
from pathlib import Path

import pytest

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Tier
from librarian.domain.proposal import Action, Proposal
from librarian.library.tempering import tempered

OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
COPY = "- Squash commits when merging."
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
        ("memory/MEMORY.md", ["# " + "é" * 5000] * 3, 3),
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


@pytest.mark.parametrize(
    ("a", "b", "score", "tier"),
    [
        ("Indent with tabs.", "Use two spaces.", 0.55, Tier.LIKELY),
        ("`a`: keeps logs for 7 days", "`b`: keeps logs for 7 days", 0.55, Tier.LIKELY),
        ("`--fast`: skips the cache", "`--safe`: checks the cache", 0.95, Tier.MAYBE),
        ("Job: Test the Python code; Skill: py", "Job: Test the Go code; Skill: go", 0.95, Tier.MAYBE),
        ("Job: Test the Python code; Skill: py", "Job: Test the Python code; Skill: go", 0.6, Tier.LIKELY),
        ("**Before a release:**", "Tag each release.", 0.95, Tier.MAYBE),
        ("Deploys " + "need care " * 15, "Deploys " + "take time " * 15, 0.65, Tier.MAYBE),
    ],
)
def test_a_files_own_lists_and_elaborations_are_only_maybes(a, b, score, tier):
    memories = tuple(Memory(id=text, text=text, source="CLAUDE.md") for text in (a, b))
    fields = {"action": Action.RESOLVE, "label": Label.CONTESTED, "keep": None, "evidence": ()}
    assert tempered(Proposal(score=score, memories=memories, operations=(), **fields)).tier is tier


def test_the_pre_commit_hook_runs_for_agents_files_alone():
    pattern = re.search(r"files: '(.*)'", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    names = ["CLAUDE.md", "api/AGENTS.md", ".cursor/rules/a.mdc", "Makefile", "README.md", "src/agents.py"]
    assert [name for name in names if re.search(pattern, name)] == names[:4]
