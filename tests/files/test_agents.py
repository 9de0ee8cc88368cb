"""The table of agents: which files are found, when each loads, and what the user's settings change."""

import json
import re

import pytest

from librarian.agent_files.find import find_agent_files
from librarian.domain.loads import When

RULE = "- Squash commits when merging."
OLD, NEW = "- The API listens on port 8080.", "- The API listens on port 9090."
KILOBYTE = "# " + "x" * 1021


def loads(folder):
    """For each file under the folder, when each of its agents loads it."""
    return {
        str(file.path.relative_to(folder)): {load.agent: load.when for load in file.loading.loads}
        for file in find_agent_files([folder])
    }


def findings(library, *paths, **options):
    return [(f.kind, f.where.rpartition("/")[2]) for f in library.check(paths, **options).findings]


def auto_memory(user_home, project):
    return user_home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"


@pytest.mark.parametrize(
    ("name", "top", "agent", "when"),
    [
        (".claude/rules/a.md", None, "claude", When.START),
        (".claude/rules/a.md", "globs: src/*", "claude", When.START),
        (".claude/rules/a.md", "paths: src/*", "claude", When.GLOB),
        (".claude/rules/a.mdc", "alwaysApply: true", "claude", When.NEVER),
        (".claude/skills/a/SKILL.md", None, "claude", When.CALL),
        (".claude/commands/git/agents.md", None, "claude", When.CALL),
        (".claude/agents/a.md", None, "claude", When.CALL),
        (".claude/agent-memory/a/notes.md", None, "claude", When.DEMAND),
        (".agents/skills/a/SKILL.md", None, "codex", When.CALL),
        (".cursor/rules/a.mdc", "alwaysApply: true", "cursor", When.START),
        (".cursor/rules/a.mdc", "globs: **/*.ts", "cursor", When.GLOB),
        (".cursor/rules/a.mdc", "globs:", "cursor", When.CALL),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', "copilot", When.START),
        (".clinerules", None, "cline", When.START),
        (".clinerules/workflows/a.md", None, "cline", When.CALL),
        ("memory-bank/techContext.md", None, "cline", When.DEMAND),
        (".roo/rules/a.md", None, "roo", When.START),
        (".roorules-code", None, "roo", When.CALL),
        (".serena/memories/a.md", None, "serena", When.DEMAND),
    ],
)
def test_when_a_projects_file_loads(shop, write, name, top, agent, when):
    write(shop / "README.md", RULE)
    write(shop / name, *(("---", top, "---") if top else ()), RULE)
    assert loads(shop) == {name: {agent: when}}


def test_a_repository_that_is_named_like_an_agents_folder_is_not_one(tmp_path, write, commit):
    write(tmp_path / "memory-bank/README.md", RULE)
    commit(tmp_path / "memory-bank")
    assert loads(tmp_path / "memory-bank") == {}


def test_a_linked_folder_of_skills_is_followed_inside_the_project_only(shop, tmp_path, write, commit):
    write(shop / "skills/ours/SKILL.md", RULE)
    write(tmp_path / "elsewhere/SKILL.md", RULE)
    (shop / "skills/theirs").symlink_to(tmp_path / "elsewhere")
    (shop / ".claude").mkdir()
    (shop / ".claude/skills").symlink_to("../skills")
    commit(shop)
    assert loads(shop) == {"skills/ours/SKILL.md": {"claude": When.CALL}}


def test_codex_loads_one_file_of_a_folder_and_knows_the_users_names(shop, user_home, write, commit):
    write(user_home / ".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md", ".env", "../a.md"]')
    for name in ("AGENTS.md", "AGENTS.override.md", "TEAM.md", "api/TEAM.md", "web/.env"):
        write(shop / name, RULE)
    commit(shop)
    assert loads(shop) == {
        "AGENTS.md": {"codex": When.NEVER},
        "AGENTS.override.md": {"codex": When.START},
        "api/TEAM.md": {"codex": When.START},
    }


def test_claude_skips_what_the_user_excludes(shop, user_home, write, commit):
    write(user_home / ".claude/settings.json", json.dumps({"claudeMdExcludes": ["**/api/CLAUDE.md"]}))
    write(
        shop / ".claude/settings.local.json", json.dumps({"claudeMdExcludes": [f"{shop}/.claude/rules/**"]})
    )
    for name in ("CLAUDE.md", "api/CLAUDE.md", ".claude/rules/a.md"):
        write(shop / name, RULE)
    commit(shop)
    assert [name for name, when in loads(shop).items() if when["claude"] is When.START] == ["CLAUDE.md"]


@pytest.mark.parametrize(
    ("settings", "line"),
    [
        (None, 33),
        ("project_doc_max_bytes = 65536", None),
        ("project_doc_max_bytes = 4096", 5),
        ('project_doc_max_bytes = "a lot"', 33),
        ("[broken", 33),
    ],
)
def test_codexs_limit_is_the_users(library, shop, user_home, write, settings, line):
    write(user_home / ".codex/config.toml", settings or "")
    write(user_home / ".codex/AGENTS.md", *[KILOBYTE] * 40)  # it has no limit
    write(shop / "AGENTS.md", *[KILOBYTE] * 40)
    assert findings(library, shop, user_home / ".codex") == [("too_long", f"AGENTS.md:{line}")] * bool(line)


def test_openclaws_workspace_and_limit_are_read_from_its_json5(library, user_home, tmp_path, write):
    memory = write(tmp_path / "clawd/MEMORY.md", *[KILOBYTE] * 15)
    settings = "{{ // mine\n agents: {{ defaults: {{ workspace: '{}', {} }} }}, }}"
    write(user_home / ".openclaw/openclaw.json", settings.format(memory.parent, ""))
    assert findings(library, memory.parent) == [("too_long", "MEMORY.md:9")]  # it cuts the middle
    write(user_home / ".openclaw/openclaw.json", settings.format(memory.parent, "bootstrapMaxChars: 20000"))
    assert findings(library, memory.parent) == []


def test_a_changed_limit_reaches_the_next_night(library, shop, user_home, write):
    library.sources.track([write(shop / "AGENTS.md", *[KILOBYTE] * 40)])
    assert [proposal.kind for proposal in library.dream().proposed] == ["too_long"]
    write(user_home / ".codex/config.toml", "project_doc_max_bytes = 65536")
    library.dream()
    assert library.queue.pending() == []


def test_a_parent_folders_file_is_held_against_the_projects(library, tmp_path, write, commit):
    parent, shop = write(tmp_path / "code/CLAUDE.md", OLD, "", "@gone.md"), tmp_path / "code/shop"
    write(tmp_path / "code/AGENTS.md", OLD)  # Codex stops at the repository's root
    write(shop / "CLAUDE.md", NEW)
    commit(shop)
    (finding,) = library.check([shop]).findings
    report = library.sources.track([shop], auto=True)
    assert {file.path: file.scope for file in report.files} == {
        str(parent): "project:code",
        f"{shop}/CLAUDE.md": "project:shop",
    }
    assert [source.auto for source in library.sources.list()] == [False, True]
    (proposal,) = (proposal for proposal in library.dream().proposed if not proposal.flaw)
    for found in (finding, proposal):
        assert (found.action, [m.text for m in found.memories]) == ("notice", [NEW[2:], OLD[2:]])


def test_in_a_skill_only_what_is_surely_about_this_repository_is_reported(library, renamed, write):
    steps = ["- Run `scripts/seed.sh`.", "- Run `tools/deploy.sh`.", "- Load @tools/wipe.sh and @README.md."]
    steps += ["- See `docs/scenarios/compatibility.md`.", "- Read @notes/design.md."]
    write(renamed / "README.md", "A shop.")
    write(renamed / "docs/index.md", "A shop.")
    write(renamed / ".claude/skills/seed/SKILL.md", *steps)
    assert [where for _, where in findings(library, renamed)] == ["SKILL.md:1", "SKILL.md:2"]
    assert ("dead_reference", "SKILL.md:5") in findings(library, renamed, maybe=True)


def test_a_skill_conflicts_with_what_loads_with_it_and_wins_nothing_by_its_date(library, shop, write, commit):
    write(shop / "CLAUDE.md", OLD)
    write(shop / ".claude/skills/a/SKILL.md", "- Releases go out on Mondays.")
    commit(shop, on="2025-01-01")
    write(shop / ".claude/skills/b/SKILL.md", NEW, "- Releases go out on Fridays.")
    commit(shop, on="2026-01-01")
    (finding,) = library.check([shop]).findings
    assert (finding.action, {m.text for m in finding.memories}) == ("resolve", {OLD[2:], NEW[2:]})


@pytest.mark.parametrize(
    ("new", "note", "guess"),
    [
        ("code/store", "- Seed with `scripts/seed.sh`, and wipe with `scripts/wipe.sh`.", "probably"),
        ("work/shop", RULE, "probably"),
        ("code/store", RULE, "perhaps"),
    ],
)
@pytest.mark.long
def test_stranded_memory_is_noticed_with_its_likely_new_place(
    library, user_home, tmp_path, write, commit, new, note, guess
):
    old, new = tmp_path / "code/shop", tmp_path / new
    for project in (old, tmp_path / "code/blog"):
        write(auto_memory(user_home, project) / "MEMORY.md", note)
        write(project / "scripts/seed.sh", "echo")
        write(project / ("scripts/wipe.sh" if project == old else "a.txt"), "echo")
        commit(project)
    library.sources.track([user_home / ".claude"])
    assert not [proposal for proposal in library.dream().proposed if proposal.kind == "stranded"]
    new.parent.mkdir(exist_ok=True)
    old.rename(new)
    write(user_home / ".claude.json", json.dumps({"projects": {str(new): {}}}))
    night = library.dream()
    (proposal,) = (
        p for p in (night.proposed if guess == "probably" else night.doubtful) if p.kind == "stranded"
    )
    assert proposal.where == f"{auto_memory(user_home, old)}/MEMORY.md:1"
    assert f"{guess} {new} now" in proposal.flaw.why
    assert str(auto_memory(user_home, new)) in proposal.flaw.why
