import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

RULE = "- Squash commits when merging."
CRONTAB = """#!/bin/sh
if [ -e "$HOME/refuse" ]; then echo "you are not allowed to use this program" >&2; exit 1; fi
if [ "$1" = - ]; then exec /bin/cat > "$HOME/crontab"; fi
if [ -e "$HOME/crontab" ]; then exec /bin/cat "$HOME/crontab"; fi
echo "no crontab for you" >&2; exit 1
"""


@pytest.fixture(autouse=True)
def account(user_home, tmp_path, shop, monkeypatch):
    """Its PATH holds git and a stand-in for crontab, so that no real schedule can be touched."""
    (tools := tmp_path / "bin").mkdir()
    (tools / "crontab").write_text(CRONTAB)
    (tools / "crontab").chmod(0o700)
    (tools / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tools))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(user_home / ".config"))
    monkeypatch.setattr("librarian.cli.machine.init.default_schedule", lambda: "cron")
    monkeypatch.chdir(shop)


def encoded(path):
    return re.sub(r"[^A-Za-z0-9]", "-", str(path))


def tracked(cli):
    return {
        file["path"]: file["scope"] for source in cli("sources", "--json").json for file in source["files"]
    }


def test_every_agents_memory_is_found_and_nothing_else(cli, user_home, shop, tmp_path, write, commit):
    blog, notes = tmp_path / "blog", tmp_path / "notes"
    everywhere = [".claude/CLAUDE.md", ".claude/rules/a.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"]
    everywhere += [".copilot/copilot-instructions.md", ".claude/skills/a/SKILL.md", ".roo/rules/a.md"]
    everywhere += [".claude/agent-memory/tester/MEMORY.md", "Documents/Cline/Rules/a.md"]
    private = [".openclaw/workspace/MEMORY.md", ".openclaw/workspace/memory/2026-01-01.md"]
    local = ["CLAUDE.md", "api/AGENTS.md", ".cursor/rules/a.mdc", ".github/copilot-instructions.md"]
    local += [
        ".claude/skills/a/SKILL.md",
        ".claude/commands/a.md",
        ".serena/memories/a.md",
        "memory-bank/a.md",
        ".clinerules",
    ]
    wanted = {write(user_home / name, RULE): "global" for name in everywhere}
    wanted |= {write(user_home / name, RULE): "client:openclaw" for name in private}
    wanted[write(user_home / ".codex/memories/MEMORY.md", RULE)] = "client:codex"
    wanted |= {write(shop / name, RULE): "project:shop" for name in local}
    wanted[write(user_home / f".claude/projects/{encoded(blog)}/memory/a.md", RULE)] = "project:blog"
    wanted |= {
        write(blog / "GEMINI.md", RULE): "project:blog",
        write(notes / "CLAUDE.md", RULE): "project:notes",
    }
    for path in (
        shop / "README.md",
        user_home / "diary.md",
        user_home / ".claude/plans/a.md",
        notes / "a.md",
        user_home / ".codex/memories/rollout_summaries/a.md",
        shop / ".claude/skills/a/reference.md",
        shop / ".claude/skills/a/AGENTS.md",
    ):
        write(path, RULE)
    write(user_home / "code/unvisited/CLAUDE.md", RULE)
    visited = {str(path): {} for path in (notes, user_home, tmp_path / "gone")}
    write(user_home / ".claude.json", json.dumps({"projects": visited}))
    commit(shop)
    run = cli("init", "--yes", "--json")
    assert (run.code, run.json["schedule"], run.json["warnings"]) == (0, "cron", [])
    assert tracked(cli) == {str(path): scope for path, scope in wanted.items()}


def test_moved_folders_are_followed(cli, tmp_path, shop, write, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    for settings, folder in (("claude/settings.json", "all"), ("shop/.claude/settings.local.json", "own")):
        write(tmp_path / settings, json.dumps({"autoMemoryDirectory": str(tmp_path / folder)}))
    names = ["claude/CLAUDE.md", "claude/rules/a.md", "codex/AGENTS.md", "all/MEMORY.md", "all/a.md"]
    wanted = {str(write(tmp_path / name, RULE)): "global" for name in names}
    wanted[str(write(tmp_path / "own/MEMORY.md", RULE))] = "project:shop"
    write(tmp_path / "claude/.claude.json", "{broken")
    cli("init", "--yes", "--no-schedule")
    assert tracked(cli) == wanted


@pytest.mark.sqlite_only("a look at a server's store makes the home")
def test_without_a_terminal_or_a_yes_it_only_shows(cli, shop, write, home, user_home):
    write(shop / "CLAUDE.md", RULE)
    run = cli("init")
    assert run.code == 0
    assert str(shop / "CLAUDE.md") in run.out
    assert "librarian init --yes" in run.out
    assert not home.exists()
    assert not (user_home / "crontab").exists()


def test_running_it_again_is_harmless_and_leaves_an_untracked_file_alone(cli, shop, write, commit, user_home):
    kept, left = write(shop / "CLAUDE.md", RULE), write(shop / "AGENTS.md", RULE)
    commit(shop)
    cli("init", "--yes")
    cli("untrack", left)
    before = cli("log", "--json").json, (user_home / "crontab").read_text()
    assert "left alone" in cli("init", "--yes").out
    assert (cli("log", "--json").json, (user_home / "crontab").read_text()) == before
    assert list(tracked(cli)) == [str(kept)]


def test_a_schedule_that_cannot_be_installed_is_a_warning(cli, shop, write, user_home):
    write(shop / "CLAUDE.md", RULE)
    (user_home / "refuse").touch()
    run = cli("init", "--yes")
    assert run.code == 0
    assert "not allowed" in run.err
    assert "librarian daemon" in run.err
    assert len(tracked(cli)) == 1


def test_the_claude_code_guide_leads_to_an_accepted_fix(cli, shop, user_home, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs" / "start.md").read_text(encoding="utf-8")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    states = {}
    for line in "".join(re.findall(r"```sh\n(.*?)```", guide.partition("## 2")[2], re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "cd":
            monkeypatch.chdir(arguments[0])
        elif program == "librarian":
            run = cli(*arguments, *["--yes"] * (arguments == ["init"]))
            assert (run.code, run.err) == (arguments == ["check"], ""), line
            states[arguments[0]] = Path("CLAUDE.md").read_text()
        else:
            subprocess.run(line, shell=True, check=True, capture_output=True)
    assert states["accept"] == re.sub(r".*8080.*\n", "", states["check"]) != states["check"]
    assert states["rollback"] == states["init"] == states["check"]
    assert (user_home / "crontab").exists()


def test_it_dreams_once_and_ends_on_what_it_found(cli, renamed, write):
    write(renamed / "CLAUDE.md", "- Fill the database with `scripts/seed.sh`.")
    *_, finding, last = cli("init", "--yes").out.splitlines()
    assert "CLAUDE.md:1" in finding and last == "1 proposal waits for you: librarian review"
    assert cli("init", "--yes", "--json").json["dream"] is None


def test_the_dream_and_the_hooks_can_be_left_out(cli, shop, user_home, write):
    write(shop / "CLAUDE.md", RULE)
    (user_home / ".claude").mkdir()
    assert cli("init", "--yes", "--no-hooks", "--no-dream").code == 0
    assert (cli("status", "--json").json["last_dream"], list((user_home / ".claude").iterdir())) == (None, [])


def test_uninstall_takes_back_all_that_init_installed(cli, shop, user_home, write, home):
    write(shop / "CLAUDE.md", RULE)
    own = [
        write(user_home / ".claude/settings.json", '{"model": "opus"}'),
        write(user_home / ".codex/config.toml", 'model = "o3"'),
        write(user_home / "crontab", "0 9 * * * tea"),
    ]
    before = [path.read_bytes() for path in own]
    assert cli("init", "--yes", "--json").json["hooks"] == ["claude-code", "codex"]
    assert all(path.read_bytes() != was for path, was in zip(own, before, strict=True))
    assert "Nothing was changed" not in cli("init").out  # the skill that it installed is nobody's memory

    assert cli("uninstall").code == 1  # it has no terminal to ask on
    run = cli("uninstall", "--yes")
    assert (run.code, run.err) == (0, "") and str(home) in run.out
    assert [path.read_bytes() for path in own] == before
    left = [path for path in user_home.rglob("*") if path.is_file() and "backup" not in path.name]
    assert sorted(left) == sorted(own)
    assert len(tracked(cli)) == 1
    assert "No schedule, hook or MCP entry" in cli("uninstall").out


def test_one_agents_broken_file_stops_neither_init_nor_uninstall(cli, shop, user_home, write):
    write(shop / "CLAUDE.md", RULE)
    write(user_home / ".claude/settings.json", "{broken")
    (user_home / ".codex").mkdir()
    run = cli("init", "--yes", "--json")
    assert run.json["hooks"] == ["codex"] and "settings.json" in run.err
    run = cli("uninstall", "--yes", "--json")
    assert (run.code, run.json["schedules"]) == (1, ["cron"]) and "settings.json" in run.err
    assert not (user_home / ".codex/hooks.json").exists()
