"""The tokens that each agent loads at every start, from the files as they are on the disk."""

import os
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.kinds import AgentFile
from librarian.agent_files.limits import as_given_to
from librarian.agent_files.readers import lines_of
from librarian.agent_files.startup import files_at_start, files_of_kinds
from librarian.agent_files.table import AGENTS
from librarian.agent_files.table_types import Agent
from librarian.domain.files import FileCost, StartCost
from librarian.formats.markdown.front_matter import front_matter_length
from librarian.text.terms import tokens


def start_costs(roots: Iterable[tuple[str, str]]) -> list[StartCost]:
    """`roots` are the projects, each a scope and a folder. The dearest comes first."""
    settings, found = AgentSettings(), []
    folders = [(scope, Path(root)) for scope, root in roots if os.path.isdir(root)]  # noqa: PTH112
    for agent in AGENTS:
        everywhere = _cost(agent, None, None, settings)
        if everywhere and everywhere.tokens:
            found.append(everywhere)
        for scope, folder in folders if agent.in_projects else ():
            cost = _cost(agent, scope, folder, settings)
            if cost and cost.tokens > (everywhere.tokens if everywhere else 0):
                found.append(cost)
    return sorted(found, key=lambda cost: (-cost.tokens, cost.agent, cost.scope or ""))


def _cost(agent: Agent, scope: str | None, folder: Path | None, settings: AgentSettings) -> StartCost | None:
    """None if nothing shows that the agent is used: it has no home, and would only borrow others' files."""
    loaded, home = files_at_start(agent, folder, settings), settings.first_home(agent)
    described = sum(map(_description_tokens, _listed(agent, folder, settings)))
    if not (described or any(file.matches for file in loaded) or (home and os.path.isdir(home))):  # noqa: PTH112
        return None
    files = sorted((_of_file(agent, file) for file in loaded), key=lambda file: (-file.tokens, file.path))
    return StartCost(
        agent=agent.name,
        title=agent.title,
        scope=scope,
        tokens=described + sum(file.tokens for file in files),
        tokens_cut=sum(file.tokens_cut for file in files),
        tokens_of_descriptions=described,
        files=tuple(files),
    )


def _of_file(agent: Agent, file: AgentFile) -> FileCost:
    given = as_given_to(agent, lines_of(file.path))
    whole = tokens("".join(line for _, line in given))
    kept = tokens("".join(line for number, line in given if file.loading.at_start(agent.name, number)))
    # An agent that keeps both ends of an overlong file spends its whole limit.
    head = min((match.kind.limit.head for match in file.matches if match.kind.limit), default=1)
    kept = min(whole, round(kept / head))
    return FileCost(path=str(file.path), tokens=kept, tokens_cut=whole - kept)


def _listed(agent: Agent, folder: Path | None, settings: AgentSettings) -> Iterator[Path]:
    places = [(home.folder, home.kinds) for home in settings.homes_of(agent)]
    places += [(folder, settings.kinds(agent, folder))] if folder else []
    paths = (path for at, kinds in places for path in files_of_kinds(at, (k for k in kinds if k.listed)))
    return iter({Path(os.path.realpath(path)) for path in paths})


def _description_tokens(path: Path) -> int:
    """A description may run over several indented lines."""
    lines = lines_of(path)
    top, total = lines[: front_matter_length(lines)], 0
    for at, line in enumerate(top, 1):
        if line.startswith(("name:", "description:")):
            rest = takewhile(lambda line: line[:1] in " \t", top[at:])
            total += tokens(" ".join([line.partition(":")[2].strip(), *map(str.strip, rest)]))
    return total
