"""Keeps the Claude Code plugin and `setup` from doubling up. Every hook imports this, so it stays light."""

import json
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "librarian@dreaming-librarian"
OUR_HOOK = r"(?:^|[\s/'\"])librarian['\"]? hook \w+(?: --agent[ =]\w+)?\s*$"
_MARK = "BY_LIBRARIAN_PLUGIN"  # set by plugin/scripts/librarian
_MISSHAPEN = (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError)


def settings_path() -> str:
    return os.path.expanduser(
        os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude", "settings.json")
    )


def servers_path() -> str:
    return os.path.expanduser(os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or "~", ".claude.json"))


def is_enabled() -> bool:
    """For all of this person's projects."""
    try:
        return _read(settings_path())["enabledPlugins"][NAME] is True
    except _MISSHAPEN:
        return False


def is_spare_hook(event: str) -> bool:
    """Whether the plugin started this process, though `setup` has wired the same hook."""
    if _MARK not in os.environ:
        return False
    try:
        groups = _read(settings_path())["hooks"][event]
        commands = [str(hook.get("command")) for group in groups for hook in group.get("hooks", ())]
    except _MISSHAPEN:
        return False
    return any(re.search(OUR_HOOK, command) for command in commands)


def is_spare_server() -> bool:
    """Whether the plugin started this process, though `setup` has registered the server."""
    try:
        return _MARK in os.environ and "mcp" in _read(servers_path())["mcpServers"]["librarian"]["args"]
    except _MISSHAPEN:
        return False


def _read(path: str) -> "Any":
    with open(path, "rb") as stream:
        return json.loads(stream.read())
