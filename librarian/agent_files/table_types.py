"""What an entry in the table of agents can say."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any

from librarian.domain.loads import When

Lookup = Callable[[str], Any]
"""Gives one of the user's settings by its dotted name, or a `$VARIABLE`. None if it is not set."""

_WILDCARDS = {"**/": "(?:[^/]+/)*", "*": "[^/]*", "{name}": "(?P<name>[^/]+)"}
_PIECE = re.compile(r"\*\*/|\*|\{name\}|[^*{]+|\{")


class Reach(Enum):
    """From how far above the folder where an agent starts it loads a file."""

    REPOSITORY = auto()
    DISK = auto()


class Owner(Enum):
    """Whose notes those are that an agent keeps in its home, in a folder for each project."""

    ENCODED_PATH = auto()  # the folder is named after the project's path
    UNKNOWN = auto()


@dataclass(frozen=True, kw_only=True)
class Limit:
    """How much of a file an agent loads."""

    size: int | None = None
    in_bytes: bool = False  # or else in characters, as JavaScript counts them
    lines: int | None = None
    setting: str | None = None  # the user's own `size`
    shared: bool = False  # with the files of the folders above it, up to the repository's root
    head: float = 1.0  # of an overlong file, the share of the limit that is spent on its start
    only_advised: bool = False  # nothing is cut


@dataclass(frozen=True)
class Kind:
    """Files of one kind. In the pattern, `{name}` stands for the name of a skill, a subagent or a mode."""

    pattern: str
    when: When = When.START
    task: str | None = None  # "skill", for one: the file comes only with the skill of that name
    listed: bool = False  # its name and description are loaded at every start
    notes: bool = False  # the agent writes it, so it is no instruction file
    personal: bool = False  # it is in a project, but is not meant to be committed
    private: bool = False  # no other agent may get it
    reach: Reach | None = None
    owner: Owner | None = None
    imports: bool = False  # the agent follows its `@path`s
    globs: str | None = None  # the front matter's key for the files that it is limited to
    always: str | None = None  # the front matter's key that makes it load at the start
    limit: Limit | None = None
    topics: str | None = None  # a folder beside it, where the agent searches for further notes
    behind: tuple[str, ...] = ()  # it is not loaded if one of these stands beside it
    fallbacks: str | None = None  # the setting that names files to load where this one is missing
    renamed_by: str | None = None  # the setting that names files to load in its place
    is_off: Callable[[Lookup], object] | None = None

    @property
    def glob(self) -> str:
        return self.pattern.replace("{name}", "*")

    def search(self, path: str) -> re.Match[str] | None:
        """At the end of a path that has forward slashes, in any letter case."""
        return _compiled(self.pattern).search(path)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    pieces = (_WILDCARDS.get(piece) or re.escape(piece) for piece in _PIECE.findall(pattern))
    return re.compile(rf"(?<![^/]){''.join(pieces)}\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Home:
    """A folder whose files hold in every project.

    It is the first of `folders` that is set. Each may start with `~`, a `$VARIABLE`, a `{setting}`, or
    `{home}` for the agent's first home.
    """

    folders: tuple[str, ...]
    kinds: tuple[Kind, ...] = ()


@dataclass(frozen=True)
class SettingsFile:
    path: str  # starts with `{home}` or `{project}`
    committed: bool = False  # anyone may have written it, so it cannot move a folder


@dataclass(frozen=True, kw_only=True)
class Agent:
    """Of several kinds that match one file, the first counts."""

    name: str
    title: str
    in_projects: tuple[Kind, ...] = ()
    homes: tuple[Home, ...] = ()
    settings: tuple[SettingsFile, ...] = ()  # a later one overrides an earlier
    excludes: str | None = None  # the setting with the globs of instruction files that are not to load
    global_file: str | None = None  # in its first home: where a rule for every project goes
    drops_comments: bool = False  # the model gets neither HTML comments nor front matter
    # Other agents' files that it reads as well, though not in every version or set-up. So they count towards
    # what it loads at a start, but none of its own lines gives way to one of theirs.
    also_reads: tuple[str, ...] = ()
    unless_it_has: tuple[str, ...] = ()
