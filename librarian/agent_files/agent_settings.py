"""The table of agents, as this user's settings and environment have it."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from librarian.agent_files.table import AGENTS, BY_NAME
from librarian.agent_files.table_types import Agent, Kind, Limit

_MOST_BYTES = 64 * 1024**2  # `~/.claude.json` can hold years of history
_MOST_JSON5_BYTES = 256 * 1024  # its parser is slow
_PLACEHOLDER = re.compile(r"(\$\w+)|\{([\w.]+)\}")
_FILE_NAME = re.compile(r"\w[\w.-]*|\.\w[\w.-]*\.md")


class FoundHome(NamedTuple):
    folder: Path
    agent: Agent
    kinds: tuple[Kind, ...]
    is_moved: bool  # by a setting, perhaps to a folder that holds other things too


def read_settings(path: Path) -> dict[str, Any]:
    """Another program's file, in TOML, JSON or JSON5. If it is broken, it sets nothing."""
    with suppress(OSError, ValueError, RecursionError):
        if path.is_file() and path.stat().st_size <= _MOST_BYTES:
            values = _parsed(path.read_text("utf-8-sig"), path.suffix)
            return values if isinstance(values, dict) else {}
    return {}


def _parsed(text: str, suffix: str) -> Any:
    if suffix == ".toml":
        import tomllib

        return tomllib.loads(text)
    with suppress(ValueError):
        return json.loads(text)
    import json5

    return json5.loads(text) if len(text) <= _MOST_JSON5_BYTES else None


class AgentSettings:
    """Reads each file once, so one of these serves one search. `project` is a project's root, or None."""

    def __init__(self) -> None:
        self._files: dict[str, Mapping[str, Any]] = {}
        self._kinds: dict[tuple[str, Path | None], tuple[Kind, ...]] = {}

    def get(self, agent: Agent, project: Path | None, name: str) -> Any:
        """A setting by its dotted name, or a `$VARIABLE`. None if it is not set."""
        if name.startswith("$"):
            return os.environ.get(name[1:]) or None
        return next(self._values(agent, project, name), None)

    def _values(self, agent: Agent, project: Path | None, name: str, *, own: bool = False) -> Iterator[Any]:
        """The one that overrides the others comes first. `own` leaves out what a repository brings."""
        for file in reversed(agent.settings):
            start, _, rest = file.path.partition("/")
            folder = project if start == "{project}" else self.first_home(agent)
            if folder is None or (own and file.committed):
                continue
            if (path := f"{folder}/{rest}") not in self._files:
                self._files[path] = read_settings(Path(path))
            value: Any = self._files[path]
            for key in name.split("."):
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                yield value

    def first_home(self, agent: Agent) -> Path | None:
        return self._folder(agent, agent.homes[0].folders, None) if agent.homes else None

    def _folder(self, agent: Agent, ways: tuple[str, ...], project: Path | None) -> Path | None:
        for way in ways:
            written = self._filled_in(agent, way, project)
            with suppress(RuntimeError):
                folder = Path(written).expanduser()
                if written and "\0" not in written and (folder.is_absolute() or way.startswith("$")):
                    return folder.absolute()
        return None

    def _filled_in(self, agent: Agent, way: str, project: Path | None) -> str:
        """With the value of the placeholder that it starts with. Empty if that is not set."""
        if not (placeholder := _PLACEHOLDER.match(way)):
            return way
        variable, setting = placeholder.groups()
        if variable:
            value = os.environ.get(variable[1:])
        elif setting == "home":
            value = str(self.first_home(agent))
        else:
            value = next(self._values(agent, project, setting, own=True), None)
        return value + way[placeholder.end() :] if value and isinstance(value, str) else ""

    def homes_of(self, agent: Agent, project: Path | None = None) -> list[FoundHome]:
        """Whether they exist or not. A project's own settings may move one."""
        found = []
        for home in agent.homes:
            if folder := self._folder(agent, home.folders, project):
                without_settings = tuple(way for way in home.folders if way[0] != "{" or "{home}" in way)
                usual = self._folder(agent, without_settings, None)
                found.append(FoundHome(folder, agent, self._named(agent, None, home.kinds), folder != usual))
        return found

    @cached_property
    def homes(self) -> list[FoundHome]:
        """Every agent's, each under its real path too. One that lies inside another comes before it."""
        found = [home for agent in AGENTS for home in self.homes_of(agent)]
        real = [home._replace(folder=Path(os.path.realpath(home.folder))) for home in found]
        found += [home for home, given in zip(real, found, strict=True) if home.folder != given.folder]
        return sorted(found, key=lambda home: -len(home.folder.parts))

    def kinds(self, agent: Agent, project: Path | None) -> tuple[Kind, ...]:
        """Of its files in a project, under the names that the user has given them too."""
        if (key := (agent.name, project)) not in self._kinds:
            self._kinds[key] = self._named(agent, project, agent.in_projects)
        return self._kinds[key]

    def _named(self, agent: Agent, project: Path | None, kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
        found: list[Kind] = []
        for kind in kinds:
            if names := self._file_names(agent, project, kind.renamed_by):
                found += [replace(kind, pattern=name) for name in names]
                kind = replace(kind, is_off=lambda _: True)
            found.append(kind)
            for name in self._file_names(agent, project, kind.fallbacks):
                found.append(replace(kind, pattern=name, behind=(*found[-1].behind, found[-1].pattern)))
        return tuple(found)

    def _file_names(self, agent: Agent, project: Path | None, setting: str | None) -> list[str]:
        """Plain names only: a repository's settings must not lead to `.env`, or out of its folder."""
        value = self.get(agent, project, setting) if setting else None
        names = value if isinstance(value, list) else [value]
        return [name for name in names if isinstance(name, str) and _FILE_NAME.fullmatch(name)]

    def limit(self, agent: Agent, limit: Limit, project: Path | None) -> Limit:
        size = self.get(agent, project, limit.setting) if limit.setting else None
        return replace(limit, size=size) if type(size) is int and size >= 0 else limit

    def limits_set(self, project: Path | None) -> list[Any]:
        """The value of each setting that changes a limit."""
        return [
            self.get(agent, project, kind.limit.setting)
            for agent in AGENTS
            for kind in (*agent.in_projects, *(kind for home in agent.homes for kind in home.kinds))
            if kind.limit and kind.limit.setting
        ]

    def is_off(self, agent: Agent, kind: Kind, path: Path, project: Path | None) -> bool:
        """Whether a setting keeps the agent from loading this file."""
        if kind.is_off and kind.is_off(partial(self.get, agent, project)):
            return True
        lists = self._values(agent, project, agent.excludes) if agent.excludes and kind.imports else ()
        globs = [glob for each in lists if isinstance(each, list) for glob in each if isinstance(glob, str)]
        if not globs:
            return False
        from pathspec import GitIgnoreSpec

        with suppress(ValueError):
            return GitIgnoreSpec.from_lines(globs).match_file(path)
        return False


def agent_folder(agent: str) -> Path:
    folder = AgentSettings().first_home(BY_NAME[agent])
    assert folder
    return folder
