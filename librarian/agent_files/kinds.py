"""What a file's name and place say about it: who reads it, when, and where it applies."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from librarian.agent_files.agent_settings import AgentSettings, FoundHome
from librarian.agent_files.projects import Project, behind_auto_memory, repository_of
from librarian.agent_files.table import AGENTS, BY_NAME, MOVED, UNKNOWN_AGENT
from librarian.agent_files.table import INDEX as INDEX
from librarian.agent_files.table_types import Agent, Kind, Owner, Reach
from librarian.domain.loads import TEAM, Load, Loading, When
from librarian.domain.memory import GLOBAL

MARKDOWN = (".md", ".mdc", ".markdown")
_IN_PROJECTS = [(agent, kind) for agent in AGENTS for kind in agent.in_projects]
# The names, in lower case, of the instruction files that stand by themselves.
INSTRUCTIONS = frozenset(kind.glob.lower() for _, kind in _IN_PROJECTS if not set(kind.glob) & set("/*"))
# Those that an agent also loads from a folder above, and that so mark a project outside git.
_AT_A_ROOT = [kind.pattern for _, kind in _IN_PROJECTS if kind.reach and kind.pattern.lower() in INSTRUCTIONS]
# What the agents' files and folders start with. Most of a repository's files can be ruled out by this.
_FIRST_WORDS = tuple({re.split(r"[/*]", kind.glob)[0].lower() for _, kind in _IN_PROJECTS})
_DOCUMENTS = ("doc", "docs")


class Match(NamedTuple):
    """One agent's way to a file."""

    agent: Agent
    kind: Kind
    anchor: Path  # the folder that the pattern starts in: for `.claude/rules/x.md`, the one with `.claude`
    name: str | None = None  # of its skill, subagent or mode


@dataclass(frozen=True)
class AgentFile:
    path: Path  # with links resolved
    found_as: Path
    readers: frozenset[str]  # the agents that it is meant for, and TEAM if others get it with the repository
    project: Project | None  # None for a file that holds in every project
    folder: str | None = None  # the part of the project that it is limited to
    loading: Loading = field(default_factory=Loading)
    matches: tuple[Match, ...] = field(default=(), compare=False)

    @property
    def scope_without_project(self) -> str:
        """Private notes have a scope of their own, since every agent is served from `global`."""
        return f"client:{self.loading.loads[0].agent}" if self.loading.private else GLOBAL


def agent_of(path: Path) -> str | None:
    """The agent whose instructions, or auto memory, a file of this name in this place would be."""
    if is_auto_memory(path) and path.suffix.lower() in MARKDOWN:
        return "claude"
    return next((match.agent.name for match in _in_project(path, None, None) if not match.kind.notes), None)


def is_auto_memory(path: Path) -> bool:
    return (
        path.parts[-4:-3] == ("projects",) and path.parent.name == "memory" and path.parts[-3].startswith("-")
    )


def is_index(path: Path) -> bool:
    """A MEMORY.md, or a part that was moved out of one."""
    return path.name == INDEX or (path.name.startswith(INDEX[:-2]) and path.name.endswith(MOVED))


def is_agents(path: Path, settings: AgentSettings, root: Path | None) -> bool:
    """Whether some agent has a use for this file of the project at `root`."""
    return bool(_in_project(path, root, settings))


def describe(found_as: Path, within: Path | None = None, settings: AgentSettings | None = None) -> AgentFile:
    """`within` is the folder that was searched. Outside git, it bounds the project. The file is not read."""
    found_as, settings = found_as.absolute(), settings or AgentSettings()
    place, path = found_as.parent.resolve() / found_as.name, found_as.resolve()
    # A folder of skills or rules may be a link. Then the name that it was found by says whose it is.
    written = Path(os.path.normpath(found_as))
    if match := _in_a_home(place, settings) or _in_a_home(written, settings):
        project = _owner(place, match.kind)
        loading = _loading([match], place, settings, project)
        return AgentFile(path, found_as, frozenset({match.agent.name}), project, None, loading, (match,))

    repository = repository_of(place.parent)
    root = repository.root if repository else None
    matches = _in_project(written, root, settings) or _in_project(place, root, settings)
    if matches:
        anchor = _spoken_for(matches[0], root)
    else:
        anchor = place.parents[1] if place.parent.name == "memory" else place.parent
    project = repository_of(anchor) or _plain_project(anchor, within, instructs=bool(matches))
    if not matches:
        matches = _beside_an_index(place)
        loading = _loading(matches, place, settings, project)
        return AgentFile(path, found_as, frozenset(), project, None, loading, tuple(matches))

    readers = {match.agent.name for match in matches} | {TEAM for m in matches if not m.kind.personal}
    folder = f"{anchor.relative_to(project.root).as_posix()}/" if anchor != project.root else None
    loading = _loading(matches, place, settings, project)
    return AgentFile(path, found_as, frozenset(readers), project, folder, loading, tuple(matches))


def _in_a_home(path: Path, settings: AgentSettings) -> Match | None:
    homes = settings.homes
    if is_auto_memory(path):  # of this machine's Claude Code, or copied from another's
        claude = BY_NAME["claude"]
        homes = [FoundHome(path.parents[3], claude, claude.homes[0].kinds, is_moved=False)]
    for folder, agent, kinds, is_moved in homes:
        if path.parts[: len(folder.parts)] == folder.parts:
            inner = "/".join(path.parts[len(folder.parts) :])
            for kind in kinds:
                if (found := kind.search(inner)) and found.start() == 0:
                    return Match(agent, kind, folder, found.groupdict().get("name"))
            if not is_moved:
                private = all(kind.private for kind in kinds)
                return Match(agent, Kind(inner, When.DEMAND, notes=True, private=private), folder)
    return None


def _owner(path: Path, kind: Kind) -> Project | None:
    if kind.owner is None:
        return None
    folder = path.parents[1]
    return (kind.owner is Owner.ENCODED_PATH and behind_auto_memory(folder)) or Project(folder, folder)


def _in_project(path: Path, root: Path | None, settings: AgentSettings | None) -> list[Match]:
    """The matches that start highest up: a command named `agents.md` is a command.

    No pattern starts above the repository's `root`, which may itself be called `memory-bank`.
    """
    inside = root is not None and path.parts[: len(root.parts)] == root.parts
    parts = path.parts[len(root.parts) :] if root and inside else path.parts
    inner, may_be_usual = "/".join(parts), any(part.lower().startswith(_FIRST_WORDS) for part in parts)
    found: list[tuple[int, Match]] = []
    for agent in AGENTS:
        kinds = settings.kinds(agent, root) if settings else agent.in_projects
        for kind in kinds if may_be_usual or len(kinds) > len(agent.in_projects) else ():
            if hit := kind.search(inner):
                anchor = path.parents[hit[0].count("/")]
                # A fallback name, such as README.md, means nothing beside the file that it stands in for.
                if kind in agent.in_projects or not _is_behind(kind, anchor):
                    found.append((hit.start(), Match(agent, kind, anchor, hit.groupdict().get("name"))))
                    break
    return [match for start, match in found if start == min(start for start, _ in found)]


def _beside_an_index(path: Path) -> list[Match]:
    index, topic = UNKNOWN_AGENT.in_projects
    if path.name == INDEX:
        # With daily notes in a folder beside it, it is content, as OpenClaw's is, and its limit is not known.
        is_content = os.path.isdir(path.with_name("memory"))  # noqa: PTH112 (it never raises)
        return [Match(UNKNOWN_AGENT, Kind(INDEX, notes=True) if is_content else index, path.parent)]
    indexes = (folder / INDEX for folder in path.parents[: 2 if path.parent.name == "memory" else 1])
    is_topic = path.name.endswith(MOVED) or any(map(os.path.isfile, indexes))
    return [Match(UNKNOWN_AGENT, topic, path.parent)] if is_topic else []


def _loading(matches: list[Match], path: Path, settings: AgentSettings, project: Project | None) -> Loading:
    loading, root = Loading(), project.root if project else None
    for agent, kind, anchor, name in matches:
        is_off = _is_behind(kind, anchor) or settings.is_off(agent, kind, path, root)
        own = Loading(
            loads=(Load(agent.name, When.NEVER if is_off else kind.when),),
            task=kind.task and f"{kind.task} {name}",
            private=kind.private,
            inherited=kind.reach is Reach.DISK and anchor == root,
        )
        loading = loading.joined(own) if loading.loads else own
    return loading


def _is_behind(kind: Kind, anchor: Path) -> bool:
    """An empty file hides none."""
    for name in kind.behind:
        with suppress(OSError):
            other = anchor / name
            if any(other.iterdir()) if other.is_dir() else other.stat().st_size:
                return True
    return False


def _spoken_for(match: Match, root: Path | None) -> Path:
    """The folder that a file applies to. Notes in `docs/memory-bank/` are not about `docs/` alone."""
    anchor = match.anchor.resolve()
    while match.kind.notes and anchor != root and (anchor.name in _DOCUMENTS or anchor.name.startswith(".")):
        anchor = anchor.parent
    return anchor


def _plain_project(anchor: Path, within: Path | None, *, instructs: bool) -> Project:
    """Outside git, it is the outermost searched folder that has instructions; for notes, the one searched."""
    searched = within.resolve() if within else anchor
    above = [folder for folder in anchor.parents if folder.is_relative_to(searched)][::-1]
    if instructs:
        above = [folder for folder in above if any(os.path.exists(folder / name) for name in _AT_A_ROOT)]  # noqa: PTH110
    root = next(iter(above), anchor)
    return Project(root, root)
