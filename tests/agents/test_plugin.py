"""The Claude Code plugin's files, and how it stands beside `setup`."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

from librarian import __version__
from librarian.agents import entries, plugin
from librarian.agents.mcp_server import build_server

ROOT = Path(__file__).parents[2]
PLUGIN = ROOT / "plugin"
LAUNCHER = '"${CLAUDE_PLUGIN_ROOT}/scripts/librarian"'


@pytest.fixture(autouse=True)
def claude(tmp_path, monkeypatch):
    (folder := tmp_path / "user/.claude").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(folder.parent))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return folder


def read(path):
    return json.loads(path.read_text())


def start(path):
    (group,) = read(PLUGIN / "hooks/hooks.json")["hooks"]["SessionStart"]
    variables = {"CLAUDE_PLUGIN_ROOT": str(PLUGIN), "PATH": path, "LIBRARIAN_HOOKS__SECONDS": "30"}
    command = group["hooks"][0]["command"]
    return subprocess.check_output(command, shell=True, input="{}", text=True, env=os.environ | variables)


def test_the_plugin_has_the_hooks_and_the_skill_that_setup_writes(home):
    entries.add_hooks(settings := {}, "claude", home)
    written = json.dumps(settings).replace(
        json.dumps(entries.command(home))[1:-1], json.dumps(LAUNCHER)[1:-1]
    )
    assert read(PLUGIN / "hooks/hooks.json") == json.loads(written)
    template = (ROOT / "librarian/agents/audit_skill.md").read_text()
    skill = template.replace("--by AGENT", "--by claude").replace("COMMAND", LAUNCHER)
    assert (PLUGIN / "skills/librarian-audit/SKILL.md").read_text() == skill


def test_the_plugin_has_our_name_and_version():
    market, own = read(ROOT / ".claude-plugin/marketplace.json"), read(PLUGIN / ".claude-plugin/plugin.json")
    assert f"{own['name']}@{market['name']}" == plugin.NAME
    assert own["version"] == __version__


def test_the_plugins_hook_answers_unless_setups_does(cli):
    path = f"{sysconfig.get_path('scripts')}:/usr/bin:/bin"
    cli("add", "Sign every release.", "--pin")
    assert "Sign every release." in start(path)
    cli("setup", "claude-code", "--yes")
    assert start(path) == ""


def test_without_the_command_a_hook_says_so_and_does_not_fail(tmp_path):
    assert "on PATH" in json.loads(start(str(tmp_path)))["systemMessage"]


async def test_the_plugins_server_offers_tools_unless_setups_does(cli, library, monkeypatch):
    async def tools():
        return len(await build_server(library, "global", every_tool=False).list_tools())

    monkeypatch.setenv("BY_LIBRARIAN_PLUGIN", "1")
    assert await tools() == 3
    cli("setup", "claude-code", "--yes")
    assert await tools() == 0
    monkeypatch.delenv("BY_LIBRARIAN_PLUGIN")
    assert await tools() == 3


def test_setup_leaves_the_skill_to_the_plugin_and_a_removal_names_the_plugin(cli, claude):
    cli("setup", "claude-code", "--yes")
    settings = claude / "settings.json"
    settings.write_text(json.dumps(read(settings) | {"enabledPlugins": {plugin.NAME: True}}))
    for _ in range(2):
        cli("setup", "claude-code", "--yes")
        assert not list(claude.glob("skills/*"))
    assert plugin.NAME in cli("setup", "claude-code", "--remove", "--yes").err
