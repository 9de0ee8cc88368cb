"""How much of a file its agents load."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.kinds import AgentFile, Match, describe
from librarian.agent_files.parse.text import bare
from librarian.agent_files.table import BY_NAME
from librarian.agent_files.table_types import Agent, Kind, Limit
from librarian.domain.loads import When
from librarian.formats.markdown.front_matter import front_matter_length

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)


@dataclass(frozen=True)
class Allowance:
    """One agent's limit for one file, with the user's settings. Lines are given with their endings."""

    agent: Agent
    kind: Kind
    limit: Limit
    taken: int = 0  # of a shared limit, by the files above

    def size_of(self, line: str) -> int:
        return len(line.encode()) if self.limit.in_bytes else len(line.encode("utf-16-le")) // 2

    def shares(self, lines: Sequence[str]) -> tuple[float, float]:
        """How much of its limit of lines the file takes, and how much of its limit of size. 1 is all."""
        counted = [line for _, line in as_given_to(self.agent, lines)]
        size, limit = self.taken + self.size_of("".join(counted).rstrip()), self.limit
        return (
            len(counted) / limit.lines if limit.lines else 0,
            size / max(1, limit.size) if limit.size is not None else 0,
        )

    def cut(self, lines: Sequence[str]) -> int | None:
        """The number of the first line that is not loaded whole."""
        if self.limit.only_advised or max(self.shares(lines)) <= 1:
            return None
        size, most = self.limit.size, self.limit.lines or len(lines)
        room = float("inf") if size is None else size * self.limit.head - self.taken
        for count, (number, line) in enumerate(as_given_to(self.agent, lines), 1):
            if (count > most or self.size_of(bare(line)) > room) and line.strip():
                return number
            room -= self.size_of(line)
        return None

    def in_words(self) -> str:
        """As in "Codex loads 32 KiB of AGENTS.md"."""
        limit, amounts = self.limit, [f"{self.limit.lines} lines"] if self.limit.lines else []
        if limit.size is not None and limit.in_bytes:
            amounts.append(f"{limit.size:,} bytes" if limit.size % 1024 else f"{limit.size // 1024} KiB")
        elif limit.size is not None:
            amounts.append(f"{limit.size:,} characters")
        name = self.kind.pattern.rpartition("/")[2]
        verb = "advises at most" if limit.only_advised else "loads the first" if limit.lines else "loads"
        words = f"{self.agent.title} {verb} {' or '.join(amounts)} of {name}"
        words += f" (`{limit.setting.rpartition('.')[2]}`)" if limit.setting else ""
        return f"{words}, and the files above this one take {self.taken:,} bytes" if self.taken else words


def as_given_to(agent: Agent, lines: Sequence[str]) -> list[tuple[int, str]]:
    """The lines that the agent would give its model, by their numbers, less the empty ones at the end."""
    given = list(enumerate(lines, 1))
    if agent.drops_comments:
        start = front_matter_length([bare(line) for line in lines])
        text = "".join(f"{bare(line)}\n" for line in lines[start:])
        stripped = _COMMENT.sub(lambda comment: "\0" + "\n\0" * comment[0].count("\n"), text).split("\n")
        given = [
            (number, line.replace("\0", "") + "\n")
            for number, line in enumerate(stripped, start + 1)
            if "\0" not in line or line.strip("\0 \t")
        ]
        given = given[next((at for at, (_, line) in enumerate(given) if line.strip()), 0) :]
    while given and not given[-1][1].strip():
        given.pop()
    return given


def allowances(file: AgentFile, settings: AgentSettings) -> list[Allowance]:
    """One for each agent that loads the file up to a limit."""
    root, found = file.project.root if file.project else None, {}
    for agent, kind, anchor, _ in file.matches or _matches_anew(file, settings):
        if kind.limit and file.loading.when(agent.name) is not When.NEVER:
            is_shared = kind.limit.shared and file.project and file.project.in_git
            taken = _taken_above(agent, anchor.resolve(), root, settings) if root and is_shared else 0
            found[agent.name] = Allowance(agent, kind, settings.limit(agent, kind.limit, root), taken)
    return list(found.values())


def _matches_anew(file: AgentFile, settings: AgentSettings) -> Iterator[Match]:
    """For a file that the store has by its real path alone, though agents may find it through links."""
    names = {file.path, file.found_as}
    if project := file.project:
        for agent in filter(None, map(BY_NAME.get, file.readers)):
            limited = (kind for kind in settings.kinds(agent, project.root) if kind.limit)
            links = (project.root / (file.folder or "") / kind.pattern for kind in limited)
            names.update(link for link in links if os.path.realpath(link) == str(file.path))
    for name in sorted(names):
        yield from describe(name, settings=settings).matches


def _taken_above(agent: Agent, anchor: Path, root: Path, settings: AgentSettings) -> int:
    """Of each folder, the first file that is not empty."""
    names = [kind.pattern for kind in settings.kinds(agent, root) if kind.limit and kind.limit.shared]
    total = 0
    for folder in (folder for folder in anchor.parents if folder.is_relative_to(root)):
        with suppress(OSError):
            sizes = ((folder / name).stat().st_size for name in names if (folder / name).is_file())
            total += next(filter(None, sizes), 0)
    return total
