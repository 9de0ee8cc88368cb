"""A line uses one package manager where the project's lock file is another's."""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.commands import Command
from librarian.checks.claims.passages import Mention
from librarian.checks.claims.stance import Stance, sentence_around, stance_of
from librarian.checks.proofs.missing_paths import the_one
from librarian.checks.proofs.places import runs_elsewhere
from librarian.repository.file_kinds import is_sample
from librarian.repository.tasks import RUNNERS

_NODE = {
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
}
_PYTHON = {"uv": ("uv.lock",), "poetry": ("poetry.lock",), "pdm": ("pdm.lock",), "pipenv": ("Pipfile.lock",)}
_ON_THE_PROJECT = ("run", "install", "i", "ci", "add", "test", "start", "sync", "lock", "shell")
_RUNS_TASKS = re.compile(r"^\.github/.*ml$|(?:package\.json|pyproject\.toml|[a-z]file)$")
_NAMED = re.compile(
    r"(?i)package manager\W{1,8}(?:is\W{1,4})?(\w+)"
    r"|\buses?\W{1,4}(\w+)\W{1,4}(?:as (?:the|its|our) |for )package manage"
)


def check(case: Case) -> Iterator[Disproof]:
    for command in case.claims.commands:
        if _works_on_the_project(case, command) and (found := _rival(case, command.words[0], command.folder)):
            manager, why = found
            group = f"{command.program} → {manager}"
            yield Disproof(command.words[0], why, _respelt(command, manager), group=group)
    for named in case.claims.find(_NAMED):
        if found := _rival(case, named, ""):
            manager, why = found
            yield Disproof(named, why, manager)


def _works_on_the_project(case: Case, command: Command) -> bool:
    """Installing a tool, or the project itself as its users do, says nothing of how it is built."""
    if command.program not in (*_NODE, *_PYTHON) or command.has("-g", "--global"):
        return False
    verb, *rest = [word.text for word in command.operands()] or [""]
    if verb in ("install", "i", "add") and rest:
        return False
    scripts = case.repository.tasks(RUNNERS["npm"]).values() if command.program in _NODE else ()
    if verb == "run" and command.program in _NODE:
        verb = rest[0] if rest else ""
        return any(verb in own for own in scripts)
    return verb in _ON_THE_PROJECT or any(verb in own for own in scripts)


def _rival(case: Case, named: Mention, folder: str) -> tuple[str, str] | None:
    """The manager that the project does use, and what shows it."""
    repository, claimed = case.repository, named.text.lower()
    family = next((family for family in (_NODE, _PYTHON) if claimed in family), {})
    locks = {
        path: manager
        for manager, names in family.items()
        for name in names
        for path in repository.paths.ending(name)
        if not is_sample(path)
    }
    if not locks or runs_elsewhere(case, folder):
        return None
    # The nearest lock above the page decides, unless one below it may be meant.
    home = posixpath.join(case.homes[0] if case.page.file and case.page.file.folder else "", "")
    near = {path: manager for path, manager in locks.items() if _is_in_line(path, home)}
    manager = the_one(near.values())
    if manager is None or manager == claimed or stance_of(named) is not Stance.ASSERTED:
        return None
    if any(repository.ignore_rule(home + name) for name in family[claimed]) and claimed != "npm":
        return None
    around = case.page.lines[named.line - 1] + "".join(sentence_around(named))
    if re.search(rf"(?i)\b{manager}\b", around) or _is_also_used(case, claimed):
        return None
    return manager, f"the project's lock file is `{min(near, key=len)}`, and it has none of {claimed}'s"


def _is_in_line(lock: str, home: str) -> bool:
    return lock.startswith(home) or home.startswith(posixpath.join(posixpath.dirname(lock), ""))


def _is_also_used(case: Case, manager: str) -> bool:
    """Whether the project's own scripts or workflows run its tasks with that manager too."""
    running = re.compile(rf"(?<![\w-]){manager}(?: (?:run|test|ci|sync)\b|@\d)|\[tool\.{manager}\b")
    own = (
        path for path in case.repository.holders(manager) if _RUNS_TASKS.search(path) and not is_sample(path)
    )
    return any(running.search(case.repository.source(path).code) for path in own)


def _respelt(command: Command, manager: str) -> str | None:
    """What takes the program's place, where the rest of the command can stay as it is."""
    verb = command.words[1].text
    if command.has("--workspace", "-w", "--filter", "--prefix", "--") or verb.startswith("-"):
        return None
    if verb == "run" or (manager in _NODE and verb in ("install", "i") and len(command.words) == 2):
        return manager
    if manager in _PYTHON or verb in ("ci", "install", "i", "add"):
        return None
    return f"{manager} run" if manager in ("npm", "bun") else manager
