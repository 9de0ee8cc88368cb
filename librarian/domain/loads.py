"""Who loads a file, and when."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from urllib.parse import quote, unquote

TEAM = "team"  # among a file's readers: other people get it with the repository
ANYONE = "*"  # stands for the reader of a folder of notes that no known agent owns
_FLAGS = ("private", "inherited", "imported")


class When(StrEnum):
    """From the earliest to the latest."""

    START = "start"  # at every start or, for a file that is limited to a folder, at every start there
    GLOB = "glob"  # once the agent touches a file that its globs match
    CALL = "call"  # once it is called by name, as a skill is
    DEMAND = "demand"  # if the agent chooses to open it
    NEVER = "never"

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {when: rank for rank, when in enumerate(When)}


@dataclass(frozen=True, slots=True, order=True)
class Load:
    agent: str
    when: When = When.START
    cut: int | None = None  # the first line past the agent's limit

    def of_line(self, line: int | None) -> When:
        """The agent can still open the file to read what was cut."""
        is_cut = self.cut is not None and line is not None and line >= self.cut
        return When.DEMAND if is_cut and self.when is not When.NEVER else self.when


@dataclass(frozen=True, slots=True, kw_only=True)
class Loading:
    """With no `loads`, nothing is known of the file, and it counts as loaded at the start."""

    loads: tuple[Load, ...] = ()  # one for each agent
    task: str | None = None  # the one skill, command, subagent, mode or rule that it comes with
    private: bool = False  # one agent's notes, which no other may get
    inherited: bool = False  # loaded in the projects below its own folder too
    imported: bool = False  # a reader has it only because another file imports it

    def when(self, agent: str, line: int | None = None) -> When:
        """For `ANYONE`, or an agent that is not named, it is when the first of its readers loads it."""
        own = [load for load in self.loads if load.agent == agent] or self.loads
        return min((load.of_line(line) for load in own), key=_RANKS.__getitem__, default=When.START)

    def at_start(self, agent: str, line: int | None = None) -> bool:
        """Whether an ordinary session of the agent begins with this line."""
        is_read = any(load.agent == agent for load in self.loads)
        return is_read and self.task is None and self.when(agent, line) is When.START

    @property
    def is_procedure(self) -> bool:
        """A skill, a command, a subagent's prompt, or a rule that has to be asked for."""
        return self.task is not None and self.when(ANYONE) is When.CALL

    def joined(self, other: "Loading") -> "Loading":
        """For one file that has two names, or is imported too. Each agent's earlier way to it counts."""
        earliest: dict[str, Load] = {}
        for load in sorted((*self.loads, *other.loads), key=lambda load: load.when.rank):
            earliest.setdefault(load.agent, load)
        tasks = {each.task for each in (self, other) if each.when(ANYONE) is not When.NEVER and each.loads}
        return Loading(
            loads=tuple(sorted(earliest.values())),
            task=None if None in tasks else min(filter(None, tasks), default=None),
            private=self.private or other.private,
            inherited=self.inherited or other.inherited,
            imported=self.imported or other.imported,
        )


def stored_readers(readers: Iterable[str], loading: Loading) -> str:
    """As the store keeps both, in words: `claude=start=201 codex team +inherited`.

    A bare name loads the whole file at the start, which is also all that older stores say.
    """
    words = {reader: reader for reader in readers}
    for load in loading.loads:
        if load != Load(load.agent) or load.agent == ANYONE:
            words[load.agent] = "=".join(map(str, filter(None, (load.agent, load.when, load.cut))))
    marks = [f"+{flag}" for flag in _FLAGS if getattr(loading, flag)]
    if loading.task:
        marks.append(f"+task={quote(loading.task, errors='replace')}")
    return " ".join([*sorted(words.values()), *marks])


@lru_cache(4096)  # every line of a file brings the same words
def parse_readers(stored: str) -> tuple[tuple[str, ...], Loading]:
    """The reverse of `stored_readers`."""
    words = {name: values for name, *values in (word.split("=") for word in stored.split())}
    names = [name for name in words if not name.startswith("+")]
    loads = []
    for name in (name for name in names if name != TEAM):
        when, *cut = words[name] or [When.START]
        loads.append(Load(name, When(when), *map(int, cut)))
    task = unquote(words["+task"][0]) if "+task" in words else None
    flags = {flag: f"+{flag}" in words for flag in _FLAGS}
    flags["private"] |= names == ["openclaw"]  # the first format has no flags
    loading = Loading(loads=tuple(sorted(loads)), task=task, **flags)
    return tuple(name for name in names if name != ANYONE), loading
