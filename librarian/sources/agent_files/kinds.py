"""What a file's name and place say about it: who reads it, and where it applies."""

import os
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from librarian.sources.agent_files.projects import Project, behind_auto_memory, repository_of

INDEX = "MEMORY.md"
MARKDOWN = (".md", ".mdc", ".markdown")
# The files that an agent loads from a project's folders, and the agent.
INSTRUCTIONS = {
    "claude.md": "claude",
    "claude.local.md": "claude",
    "agents.md": "codex",
    "agents.override.md": "codex",
    "gemini.md": "gemini",
    ".cursorrules": "cursor",
    "copilot-instructions.md": "copilot",
}
_RULE_FOLDERS = {
    (".claude", "rules"): "claude",
    (".cursor", "rules"): "cursor",
    (".github", "instructions"): "copilot",
}
_SETTINGS_FOLDERS = (".claude", ".cursor", ".github", ".gemini", ".codex")
_PERSONAL = ("claude.local.md", "agents.override.md")
TEAM = "team"


@dataclass(frozen=True)
class AgentFile:
    path: Path  # with links resolved
    found_as: Path
    readers: frozenset[str]  # the agents that load it, and TEAM if others get it with the repository
    project: Project | None  # None for a file that holds in every project
    folder: str | None = None  # the part of the project that it is limited to


def agent_homes() -> dict[Path, str]:
    """The folders whose files hold in every project, and the agent of each."""
    home = Path.home()
    folders = {
        Path(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude").expanduser(): "claude",
        Path("/etc/claude-code"): "claude",
        Path("/Library/Application Support/ClaudeCode"): "claude",
        Path(os.environ.get("CODEX_HOME") or home / ".codex").expanduser(): "codex",
        home / ".gemini": "gemini",
        home / ".copilot": "copilot",
        home / ".openclaw": "openclaw",
    }
    return {
        path: agent for folder, agent in folders.items() for path in (folder.absolute(), folder.resolve())
    }


def agent_of(path: Path) -> str | None:
    """The agent that loads a file of this name in this place, if any does."""
    if agent := INSTRUCTIONS.get(path.name.lower()):
        return agent
    if path.suffix.lower() not in MARKDOWN:
        return None
    ruled = (_RULE_FOLDERS.get(pair) for pair in pairwise(path.parent.parts))
    return next(filter(None, ruled), "claude" if is_auto_memory(path) else None)


def is_auto_memory(path: Path) -> bool:
    return (
        path.parts[-4:-3] == ("projects",) and path.parent.name == "memory" and path.parts[-3].startswith("-")
    )


def describe(found_as: Path, within: Path | None = None) -> AgentFile:
    """`within` is the folder that was searched. Outside git, it bounds the project."""
    found_as = found_as.absolute()
    place, path = found_as.parent.resolve() / found_as.name, found_as.resolve()
    if is_auto_memory(place):
        project = behind_auto_memory(place.parents[1]) or Project(place.parents[1], place.parents[1])
        return AgentFile(path, found_as, frozenset({"claude"}), project)
    for home, agent in agent_homes().items():
        if found_as.is_relative_to(home) or place.is_relative_to(home):
            own = place.parents[1] if place.parts[-4:-3] == ("tmp",) and agent == "gemini" else None
            return AgentFile(path, found_as, frozenset({agent}), Project(own, own) if own else None)

    anchor, reader = _anchor(place), agent_of(place)
    project = repository_of(anchor) or _plain_project(
        anchor, within.resolve() if within else anchor, bool(reader)
    )
    readers = {reader} if place.name.lower() in _PERSONAL else {reader, TEAM}
    nested = reader and anchor != project.root
    folder = f"{anchor.relative_to(project.root).as_posix()}/" if nested else None
    return AgentFile(path, found_as, frozenset(filter(None, readers) if reader else ()), project, folder)


def _anchor(path: Path) -> Path:
    """The folder that a file speaks for: `.claude/rules/x.md` speaks for the one that holds `.claude`."""
    for parent in path.parents:
        inner = path.relative_to(parent).parts
        if parent.name in _SETTINGS_FOLDERS and (len(inner) == 1 or (parent.name, inner[0]) in _RULE_FOLDERS):
            return parent.parent
    return path.parents[1] if path.parent.name == "memory" else path.parent


def _plain_project(anchor: Path, within: Path, instructs: bool) -> Project:
    """Outside git, it is the outermost searched folder that has instructions; for notes, the one searched."""
    above = [folder for folder in anchor.parents if folder.is_relative_to(within)][::-1]
    if instructs:
        above = [
            f for f in above if any((f / name).exists() for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"))
        ]
    root = next(iter(above), anchor)
    return Project(root, root)
