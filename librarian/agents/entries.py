"""Our entries in an agent's settings: what they are, and how they are told from other people's."""

import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import MutableMapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from librarian.agents.hooks.call import CLAUDE
from librarian.agents.plugin import OUR_HOOK

SERVER = "librarian"

Table = MutableMapping[str, Any]

_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "SessionEnd")
_TIMEOUT_SECONDS = 3  # the most that Codex gives SessionEnd; a hook ends itself well before
_EMPTY_GROUP: Table = {"hooks": []}
# Codex gives its servers a second to start, and ours needs two or three. `required = true` would wait too,
# but would stop Codex whenever ours failed. The odd value tells our setting from the person's own.
_GRACE, _GRACE_MS = "mcp_optional_startup_grace_ms", 9_500
_APPROVED = ("remember", "recall", "feedback")  # the default tools; `codex exec` has nobody to ask
# Codex starts a server without these unless they are named. Its hooks do get them.
_PASSED_ON = (
    "HF_HOME",
    "HF_HUB_CACHE",
    "HF_HUB_OFFLINE",
    "HF_ENDPOINT",
    "XDG_CACHE_HOME",
    "LIBRARIAN_DATABASE_URL",
)


class Misshapen(ValueError):
    """The file parses, but is not laid out as the agent documents."""


def _program() -> list[str]:
    """Absolute, since an agent's PATH is not the shell's. The script starts sooner than `-m` does."""
    script = shutil.which("librarian", path=sysconfig.get_path("scripts"))
    return [script] if script else [sys.executable, "-P", "-m", "librarian"]


def command(home: Path, *arguments: str) -> str:
    """For a shell that has none of our variables."""
    return shlex.join(["env", f"LIBRARIAN_HOME={home}", *_program(), *arguments])


def _table(parent: Table, name: str) -> Table:
    table = parent.setdefault(name, {})
    if not isinstance(table, MutableMapping):
        raise Misshapen(f"'{name}' is not a table of settings")
    return parent[name]  # type: ignore[no-any-return]  # tomlkit converts what it is given


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(re.search(OUR_HOOK, str(hook.get("command"))))


def _hooks_of(group: object) -> list[Any]:
    return group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else []


def add_hooks(settings: Table, agent: str, home: Path) -> None:
    """One that is there already keeps its place, its matcher and its timeout."""
    events = _table(settings, "hooks")
    for event in _EVENTS:
        if event == "PostToolUseFailure" and agent != CLAUDE:
            continue
        line = command(home, "hook", event, "--agent", agent)
        if not isinstance(groups := events.setdefault(event, []), list):
            raise Misshapen(f"'hooks.{event}' is not a list")
        ours = [hook for group in groups for hook in _hooks_of(group) if _is_ours(hook)]
        for hook in ours:
            hook["command"] = line
        if not ours:
            at = groups.index(_EMPTY_GROUP) if _EMPTY_GROUP in groups else len(groups)
            groups[at : at + 1] = [
                {"hooks": [{"type": "command", "command": line, "timeout": _TIMEOUT_SECONDS}]}
            ]


def _events(settings: Table) -> dict[str, list[Any]]:
    """The groups of hooks of each event, less whatever is misshapen."""
    events = settings.get("hooks")
    if not isinstance(events, dict):
        return {}
    return {event: groups for event, groups in events.items() if isinstance(groups, list)}


def remove_hooks(settings: Table, *, keep_places: bool = False) -> None:
    """A group, an event or the table goes too, if ours was all that it held.

    Codex trusts a hook by its position. With `keep_places`, a group that others follow is left empty.
    """
    for event, groups in _events(settings).items():
        for at, group in reversed(list(enumerate(groups))):
            if any(map(_is_ours, hooks := _hooks_of(group))):
                hooks[:] = [hook for hook in hooks if not _is_ours(hook)]
                if not hooks and not (keep_places and groups[at + 1 :]):
                    del groups[at]
                if not groups:
                    del settings["hooks"][event]
                if not settings["hooks"]:
                    del settings["hooks"]


def events_that_shift(settings: Table) -> list[str]:
    """Those in which another hook follows ours within one group, so that no place can be kept for it."""
    return [
        event
        for event, groups in _events(settings).items()
        if any(_is_ours(a) and not _is_ours(b) for group in groups for a, b in pairwise(_hooks_of(group)))
    ]


def _options(server: object) -> list[str] | None:
    """What follows `librarian mcp`, if that is what the server is."""
    if not isinstance(server, MutableMapping) or not isinstance(server.get("args"), list):
        return None
    words = [Path(str(server.get("command"))).name, *map(str, server["args"])]
    at = next((at for at in range(len(words)) if words[at : at + 2] == ["librarian", "mcp"]), None)
    return None if at is None else words[at + 2 :]


def add_server(settings: Table, agent: str, home: Path) -> None:
    """Options that the operator has added, such as `--tools all`, stay."""
    servers = _table(settings, _servers(agent))
    program, *arguments = _program()
    if SERVER not in servers:
        kind = {"type": "stdio"} if agent == CLAUDE else {}
        place = {"env": {"LIBRARIAN_HOME": str(home)}}
        servers[SERVER] = {**kind, "command": program, "args": [*arguments, "mcp"], **place}
    if (options := _options(server := servers[SERVER])) is None:
        raise Misshapen(f"another MCP server is named '{SERVER}'")
    wanted = ((server, "command", program), (server, "args", [*arguments, "mcp", *options]))
    for table, name, value in (*wanted, (_table(server, "env"), "LIBRARIAN_HOME", str(home))):
        if table.get(name) != value:
            table[name] = value
    if agent != CLAUDE:
        _suit_codex(settings, server)


def _suit_codex(settings: Table, server: Table) -> None:
    """Whatever the person has set of these stays."""
    settings.setdefault(_GRACE, _GRACE_MS)
    server.setdefault("env_vars", list(_PASSED_ON))
    if "default_tools_approval_mode" not in server:
        server.setdefault("tools", {tool: {"approval_mode": "approve"} for tool in _APPROVED})


def remove_server(settings: Table, agent: str) -> None:
    servers = settings.get(_servers(agent))
    if isinstance(servers, MutableMapping) and _options(servers.get(SERVER)) is not None:
        del servers[SERVER]
        if settings.get(_GRACE) == _GRACE_MS:
            del settings[_GRACE]
        if not servers:
            settings.pop(_servers(agent), None)


def _servers(agent: str) -> str:
    return "mcpServers" if agent == CLAUDE else "mcp_servers"
