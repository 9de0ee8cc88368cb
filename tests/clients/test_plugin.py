import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


def test_the_marketplace_and_the_plugin_are_valid(claude):
    for folder in (ROOT, ROOT / "plugin"):
        claude.command("plugin", "validate", "--strict", folder)


@pytest.mark.parametrize(
    ("steps", "server", "skills"),
    [
        ("install_plugin", "plugin_librarian_librarian", 1),
        ("install_plugin connect", "librarian", 1),
        # Claude Code gives a plugin no way to hide its skill. The next `setup` takes the other copy away.
        ("connect install_plugin", "librarian", 2),
    ],
)
def test_one_set_of_hooks_and_tools_answers(claude, steps, server, skills):
    claude.librarian("add", "Sign every release with the otter key.", "--pin")
    for step in steps.split():
        getattr(claude, step)()
    recall = f"mcp__{server}__recall"
    first, *_, last = claude.ask("Hello.", ["Bash", {"command": "make check"}], [recall, {"query": "otter"}])
    assert (first.count("otter key"), last.count("otter key")) == (1, 2)
    assert re.findall(r"mcp__\w+__recall", first) == [recall]
    assert len(re.findall(r"- (?:librarian:)?librarian-audit", first)) == skills
    assert "".join(path.read_text() for path in claude.folder.glob("store/spool/*")).count("make check") == 1
