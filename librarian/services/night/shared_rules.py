"""Finds the rules that stand in several projects, and could go in their agent's global file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from librarian.agent_files.agent_settings import AgentSettings
from librarian.agent_files.kinds import describe
from librarian.agent_files.parse.document import Document
from librarian.agent_files.parse.orders import is_a_rule
from librarian.agent_files.readers import lines_of
from librarian.agent_files.startup import files_at_start
from librarian.agent_files.table import AGENTS
from librarian.agent_files.table_types import Agent
from librarian.checks.page import Page
from librarian.domain.edits import SHARED_RULE, FiledFlaw
from librarian.domain.errors import BadInput
from librarian.domain.files import Role
from librarian.domain.flaws import Addition, Flaw
from librarian.domain.loads import TEAM, When
from librarian.domain.memory import Memory, MemoryType
from librarian.domain.proposal import ProposalState
from librarian.dream.proposals.edits import Found
from librarian.services.night.findings import Holdings
from librarian.services.night.subjects import Subject

PROJECTS = 3
HEADING = "In every project"
_MOST_WAITING = 5  # for one agent
_FEWEST_WORDS = 3
_COPIED_LINES, _COPIED_SHARE = 10, 0.8  # projects with this much in common are clones, or of one template
_WORD = re.compile(r"[\w+#]+")
# It leans on its project, or on the lines around it.
_LOCAL = re.compile(
    r"\w/\w*\.\w|\w/`|\]\(|:\W*$|\b(?:this|these|here|above|below|following)\b", re.IGNORECASE
)
# Under such a heading or lead-in, "Use npm" may be a thing not to do, or hold only at times.
_QUALIFYING = re.compile(
    r"\b(?:no|not|never|don['’]?ts?|avoid|bad|wrong|anti|forbidden|mistakes|if|when|unless|before|after)\b",
    re.IGNORECASE,
)
_ANY_STAMP = "several projects"  # no one repository shows it


class _Target(NamedTuple):
    path: Path
    has: set[str]  # the wordings that the agent loads in every project
    readers: set[str]  # of the file, which may be a link that several agents share


def shared_rules(
    subjects: Sequence[Subject],
    lines: Mapping[str | None, Sequence[Memory]],
    contents: Mapping[str, bytes],
    held: Holdings,
) -> Iterator[Found]:
    """`lines` are the memories by file, and `contents` the files that read as the store has them."""
    projects = [subject for subject in subjects if subject.project and subject.files]
    if len({subject.scope for subject in projects}) < PROJECTS:
        return
    subject_of = {file.path: subject for subject in projects for file in subject.files}
    by_wording = defaultdict(list)
    for memory in (memory for path in sorted(subject_of) for memory in lines.get(path, ())):
        by_wording[_wording(memory.text)].append(memory)
    original = _originals([{memory.scope for memory in same} for same in by_wording.values()])
    repeated = {wording: same for wording, same in by_wording.items() if len(same) >= PROJECTS}
    filed = {each.flaw.claim: each for each in held.filed if each.flaw.kind == SHARED_RULE}

    @cache
    def page_of(path: str) -> Page:
        subject = subject_of[path]
        file = subject.agent_file(next(file for file in subject.files if file.path == path))
        return Page.of_file(file, Document(file.path, contents[path], file.folder))

    def found_for(agent: Agent, target: _Target) -> Iterator[tuple[Found, FiledFlaw | None]]:
        for wording, same in sorted(repeated.items(), key=lambda each: (-len(each[1]), each[0])):
            claim = f"{agent.name}: {wording}"
            same = [m for m in same if m.source in contents and _could_hold_everywhere(m, agent, target)]
            if len(same) < PROJECTS or wording in target.has or claim in held.made_global:
                continue
            same = [memory for memory in same if _stands_by_itself(memory, page_of(memory.source))]
            scopes = sorted({original.get(memory.scope, memory.scope) for memory in same})
            # It stays on the line that it was first filed on, so that a "no" is not asked again elsewhere.
            old = filed.get(claim)
            places = [m for m in same if old and m.source == old.flaw.source]
            is_refused = old and old.state is ProposalState.REJECTED
            if len(scopes) >= PROJECTS and (places or not is_refused):
                memory = min(places or same, key=lambda m: (m.source, m.line))
                flaw = _flaw(memory, page_of(memory.source), claim, scopes, agent, target)
                yield Found(flaw, memory.scope, memory, _ANY_STAMP), old

    for agent in AGENTS if repeated else ():
        if target := _target(agent, projects[0].settings, held):
            every = list(found_for(agent, target))
            refused = [found for found, old in every if old and old.state is ProposalState.REJECTED]
            yield from refused
            yield from islice((found for found, _ in every if found not in refused), _MOST_WAITING)


def _wording(text: str) -> str:
    """Letter case, emphasis and punctuation make no other rule."""
    return " ".join(_WORD.findall(text.casefold().replace("_", " ")))


def _originals(holders: Sequence[set[str]]) -> dict[str, str]:
    """For each project that is a copy of another, that other. `holders` are the scopes of each wording."""
    sizes = Counter(scope for scopes in holders for scope in scopes)
    common = Counter(pair for scopes in holders for pair in combinations(sorted(scopes), 2))
    original: dict[str, str] = {}
    for (first, second), shared in sorted(common.items()):
        if shared >= max(_COPIED_LINES, _COPIED_SHARE * min(sizes[first], sizes[second])):
            original.setdefault(second, original.get(first, first))
    return original


def _target(agent: Agent, settings: AgentSettings, held: Holdings) -> _Target | None:
    """None if the agent is not installed, would not load the file, or the operator has untracked it."""
    home = settings.first_home(agent)
    if not (agent.global_file and home and home.is_dir()):
        return None
    file = describe(home / agent.global_file, settings=settings)
    if not file.loading.at_start(agent.name) or str(file.path) in held.untracked:
        return None
    has = set()
    for loaded in files_at_start(agent, None, settings):
        with suppress(BadInput):
            document = Document(loaded.path, "".join(lines_of(loaded.path)).encode())
            has |= {_wording(line.text) for line in document.lines}
    sharing = {
        other.name
        for other in AGENTS
        if other.global_file and (folder := settings.first_home(other))
        if (folder / other.global_file).resolve() == file.path
    }
    return _Target(file.path, has, sharing)


def _could_hold_everywhere(memory: Memory, agent: Agent, target: _Target) -> bool:
    tracking = memory.tracking
    if tracking is None or agent.name not in tracking.readers or tracking.applies_to or tracking.entry:
        return False
    loading = tracking.loading
    # What one agent keeps for itself must not reach another through a file that they share.
    if loading.task or loading.private or not (TEAM in tracking.readers or target.readers <= {agent.name}):
        return False
    if memory.type is MemoryType.PREFERENCE and tracking.role is Role.TOPIC:
        is_rule = loading.when(agent.name) is not When.NEVER
    else:
        is_rule = (
            tracking.role is Role.INSTRUCTIONS and loading.at_start(agent.name) and is_a_rule(memory.text)
        )
    is_bound = _LOCAL.search(memory.text) or _QUALIFYING.search(memory.heading or "")
    return is_rule and not is_bound and len(memory.text.split()) >= _FEWEST_WORDS


def _stands_by_itself(memory: Memory, page: Page) -> bool:
    """It is no step, task, row or parent of other lines, and nobody has excused it."""
    line = next((line for line in page.document.lines if line.line == memory.line), None)
    if line is None or page.lines[line.line - 1].startswith((" ", "\t", "|")):
        return False
    with suppress(BadInput):  # the rules warn of a faulty `.librarian.toml`
        is_whole = page.document.topic or page.document.stands_alone(line)
        return bool(is_whole) and not page.silences(SHARED_RULE, line.line)
    return False


def _flaw(memory: Memory, page: Page, claim: str, scopes: list[str], agent: Agent, target: _Target) -> Flaw:
    names = ", ".join(scope.partition(":")[2] or scope for scope in scopes[:5])
    if len(scopes) > 5:
        names += ", …"
    return Flaw(
        kind=SHARED_RULE,
        source=page.name,
        line=memory.line or 1,
        text=page.lines[(memory.line or 1) - 1],
        claim=claim,
        why=f"this rule stands in {len(scopes)} projects ({names}). "
        f"In {target.path}, {agent.title} would load it in every project",
        removable=False,
        addition=Addition(str(target.path), f"- {memory.text}", HEADING),
        only_advice=True,
    )
