import json
import re
import subprocess
import textwrap
import tomllib
from pathlib import Path

import pytest

from librarian.agents.mcp_tools import BASIC

THEIRS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}, "model": "é"}
TOML = '# mine\nmodel = "o3"  # why\n\n[mcp_servers.docs]\ncommand = "docs"\n\n'
TOML += "# tail\n[features]\nhooks = true\n"


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    (user := tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(user))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return user


def put(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def files(folder):
    return {
        path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and "backup" not in path.name
    }


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_setup_is_idempotent_and_remove_leaves_nothing(cli, user, agent):
    printed = cli("setup", agent, "--print")
    assert "hook SessionStart" in printed.out and not files(user)
    assert cli("setup", agent).code == 1 and not files(user)
    assert cli("setup", agent, "--yes").code == 0
    written = files(user)
    assert len(written) == 3
    assert cli("setup", agent, "--json").json["files"] == [] and files(user) == written
    assert cli("setup", agent, "--remove", "--yes").code == 0
    assert not files(user)


@pytest.mark.sqlite_only("the database's URL is one of the variables")
def test_the_written_command_runs_without_a_path_or_a_variable(cli, user, tmp_path, monkeypatch):
    monkeypatch.setenv("LIBRARIAN_HOME", str(tmp_path / "it's $here"))
    cli("add", "Sign every release.", "--pin")
    cli("setup", "claude-code", "--yes")
    (group,) = json.loads((user / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
    bare = {"PATH": "/usr/bin:/bin", "LIBRARIAN_HOOKS__SECONDS": "30"}
    done = subprocess.run(
        group["hooks"][0]["command"], shell=True, input=b"{}", capture_output=True, env=bare
    )
    assert b"Sign every release." in done.stdout
    server = json.loads((user / ".claude.json").read_text())["mcpServers"]["librarian"]
    assert server["command"].startswith("/") and server["env"] == {
        "LIBRARIAN_HOME": str(tmp_path / "it's $here")
    }


def test_others_settings_links_and_modes_stay_and_come_back_to_the_byte(cli, user):
    real = put(
        user / "dotfiles/settings.json", "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n")
    )
    real.chmod(0o640)
    (user / ".claude").mkdir()
    (link := user / ".claude/settings.json").symlink_to(real)
    put(
        user / ".claude.json", '{"mcpServers": {"x": {"env": {"API_KEY": "a1b2c3d4e5f6"}}}, "cut": "\\ud83d"}'
    )
    before = files(user)
    done = cli("setup", "claude-code", "--yes", "--json")
    assert "a1b2c3d4e5f6" not in done.out and len(done.json["backups"]) == 2
    now = json.loads(link.read_bytes())
    assert (now["hooks"]["Stop"], now["model"]) == (THEIRS["hooks"]["Stop"], "é")
    assert (
        link.is_symlink() and real.stat().st_mode & 0o777 == 0o640 and b'\r\n\t"hooks"' in real.read_bytes()
    )
    cli("setup", "claude-code", "--remove", "--yes")
    assert files(user) == before


def test_comments_and_later_edits_survive(cli, user):
    config = put(user / ".codex/config.toml", TOML)
    cli("setup", "codex", "--yes")
    text = config.read_text()
    assert set(TOML.splitlines()) <= set(text.splitlines())
    assert "PostToolUseFailure" not in (user / ".codex/hooks.json").read_text()
    config.write_text(text.replace('"mcp"]', '"mcp", "--tools", "all"]').replace('"o3"', '"o4"'))
    assert cli("setup", "codex", "--json").json["files"] == []
    cli("setup", "codex", "--remove", "--yes")
    assert tomllib.loads(config.read_text()) == tomllib.loads(TOML) | {"model": "o4"}
    assert all(comment in config.read_text() for comment in ("# mine", "# why", "# tail"))


def test_codex_waits_for_the_server_approves_its_default_tools_and_passes_the_models_folder(cli, user):
    released = '[mcp_servers.librarian]\ncommand = "/old/librarian"\nargs = ["mcp"]\n\n'
    config = put(
        user / ".codex/config.toml", released + '[mcp_servers.librarian.env]\nLIBRARIAN_HOME = "/x"\n'
    )
    cli("setup", "codex", "--yes")
    settings = tomllib.loads(config.read_text())
    server = settings["mcp_servers"]["librarian"]
    assert settings["mcp_optional_startup_grace_ms"] > 5_000 and "required" not in server
    assert server["tools"] == {tool: {"approval_mode": "approve"} for tool in BASIC}
    assert "HF_HOME" in server["env_vars"]


def test_the_persons_own_wait_for_servers_stays(cli, user):
    config = put(user / ".codex/config.toml", own := "mcp_optional_startup_grace_ms = 10000\n")
    cli("setup", "codex", "--yes")
    assert config.read_text().startswith(own)
    cli("setup", "codex", "--remove", "--yes")
    assert config.read_text() == own


def test_later_hooks_keep_the_places_that_codex_trusts_them_by_or_the_person_is_told(cli, user):
    cli("setup", "codex", "--yes")
    events = json.loads((path := user / ".codex/hooks.json").read_text())["hooks"]
    (own,) = THEIRS["hooks"]["Stop"]
    events["SessionStart"].append(own)
    events["SessionEnd"][0]["hooks"] += own["hooks"]
    path.write_text(json.dumps({"hooks": events}))
    done = cli("setup", "codex", "--remove", "--yes")
    assert json.loads(path.read_text())["hooks"] == {
        "SessionStart": [{"hooks": []}, own],
        "SessionEnd": [own],
    }
    assert "your own SessionEnd hooks move up" in done.err
    cli("setup", "codex", "--yes")
    assert json.loads(path.read_text())["hooks"]["SessionStart"] == events["SessionStart"]


def test_a_moved_home_updates_the_hooks_in_place(cli, user, tmp_path, monkeypatch):
    cli("setup", "codex", "--yes")
    monkeypatch.setenv("LIBRARIAN_HOME", str(tmp_path / "moved"))
    cli("setup", "codex", "--yes")
    (group,) = json.loads((user / ".codex/hooks.json").read_text())["hooks"]["SessionEnd"]
    assert "moved" in group["hooks"][0]["command"] and "moved" in (user / ".codex/config.toml").read_text()


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"a": 1, // note\n}'),
        ("claude-code", ".claude/settings.json", '{"hooks": []}'),
        ("claude-code", ".claude/settings.json", '{"a": 1, "a": 2}'),
        ("claude-code", ".claude.json", "[]"),
        ("claude-code", ".claude.json", '{"mcpServers": {"librarian": {"command": "books"}}}'),
        ("codex", ".codex/config.toml", "[broken"),
    ],
)
def test_a_file_that_is_not_understood_stops_everything(cli, user, agent, name, text):
    path = put(user / name, text)
    done = cli("setup", agent, "--yes")
    assert done.code == 1 and str(path) in done.err
    assert files(user) == {path: text.encode()}


@pytest.mark.sqlite_only("the database's URL is one of the variables")
@pytest.mark.long
def test_the_skills_commands_run_as_it_writes_them(cli, library, user, tmp_path):
    (shop := tmp_path / "shop").joinpath(".git").mkdir(parents=True)
    (shop / "CLAUDE.md").write_text("## Notes\n" + "".join(f"- Note number {n}.\n" for n in range(1, 32)))
    library.sources.track([shop])
    cli("setup", "claude-code", "--yes")
    skill = (path := user / ".claude/skills/librarian-audit/SKILL.md").read_text()
    command, example = map(textwrap.dedent, re.findall(r"```sh\n(.*?)\n *```", skill, re.DOTALL))
    listing = re.search(r"`(librarian list .*?)`", skill)[1]
    script = f'librarian() {{ {command} "$@"; }}\n{listing}\n{example}\n'
    bare = {"PATH": "/usr/bin:/bin", "HOME": str(user)}
    done = subprocess.run(["sh", "-c", script], cwd=shop, env=bare, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"CLAUDE.md > Notes\n  m1  line 2, .* Note number 1\.", done.stdout)
    assert [proposal.filed_by for proposal in library.queue.pending()] == ["claude"] * 4

    path.write_text(skill + "My own step.\n")
    (backup,) = (
        p for p in cli("setup", "claude-code", "--remove", "--yes", "--json").json["backups"] if "SKILL" in p
    )
    assert not path.exists() and "My own step." in Path(backup).read_text()
