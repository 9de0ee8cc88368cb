"""A command runs a script, target or task that the project does not define."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import NamedTuple

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.commands import ELSEWHERE, Command
from librarian.checks.claims.passages import Form, Mention
from librarian.checks.claims.stance import Stance, stance_of
from librarian.checks.proofs.missing_paths import the_one
from librarian.checks.proofs.places import runs_elsewhere
from librarian.checks.proofs.successors import near_name, renamed_task
from librarian.repository.history import UNCOMMITTED, Commit
from librarian.repository.manifests import package_key
from librarian.repository.tasks import ANY, RUNNERS, Runner
from librarian.repository.words import word_set

NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_NAME = re.compile(r"[A-Za-z][\w:.-]*+(?<![:.-])")
_PLACEHOLDER = re.compile(r"(?i)(?:.*[:_-])?(?:name|target|task|script|command|recipe|foo|xxx+|x)")
_TAKE_VALUES = (
    *("-C", "-f", "-I", "-o", "-W", "-d", "-t", "--directory", "--file", "--justfile", "--taskfile"),
    *("--filter", "-F", "--workspace", "workspace", "--prefix", "--dir", "--cwd"),
)
# Without `run`, these are the package manager's own.
_BUILT_IN = re.compile(
    r"add|audit|bin|cache|ci|config|create|dedupe|deploy|dlx|env|exec|fetch|global|help|i|import|info|init"
    r"|install|licenses|link|list|login|ls|node|npm|outdated|pack|patch|plugin|pm|prune|publish|rebuild"
    r"|remove|rm|set|setup|store|uninstall|unlink|up|update|upgrade|version|view|why|workspaces|x"
    r"|start|stop|restart|diff|docs|require|show|status|validate|search"
)
# Where a manager would also run a dependency's program, only such a name is surely a script's.
_SCRIPT_LIKE = re.compile(r".*:.*|build|check|clean|dev|e2e|fmt|format|lint|test|type-?check|watch")
_ON_SERVICES = word_set("exec run up logs build restart stop start")
_CONSOLES = {"artisan": "artisan", "bin/console": "artisan", "manage.py": "django"}
# Frameworks have tasks in these, beside any that a project adds.
_SHARED_NAMESPACES = word_set(
    "phx deps hex test compile release local archive escript profile make db migrate schema cache config",
    "route view queue schedule event storage key auth model env lang install vendor package debug lint",
    "secrets security assets",
)


class Call(NamedTuple):
    runner: Runner
    task: Mention
    is_plain: bool = True  # it can be nothing but a task of the project
    may_be_a_program: bool = False


def check(case: Case) -> Iterator[Disproof]:
    for command in case.claims.commands:
        if runs_elsewhere(case, command.folder):
            continue
        for call in _calls(command):
            is_name = _NAME.fullmatch(call.task.text) and not _PLACEHOLDER.fullmatch(call.task.text)
            if is_name and (found := _judged(case, call) or _lacks_run(case, command, call)):
                yield found


def _calls(command: Command) -> Iterator[Call]:
    program = command.program.removeprefix("./").removeprefix("bin/")
    operands = command.operands((*_TAKE_VALUES, *(["-w"] if program == "npm" else [])))
    first, second = [*operands, None, None][:2]
    told = second if first and first.text in ("run", "run-script") else None
    is_elsewhere = any(word.text.startswith(ELSEWHERE) for word in command.words)
    # In a fence that names no language, a sentence may open with "make" or "just".
    passage = command.words[0].passage
    is_sentence = passage.form is Form.FENCE and not passage.language and len(operands) > 2
    if program == "make" and not is_elsewhere and not is_sentence:
        yield from (Call(RUNNERS["make"], name) for name in operands if "." not in name.text)
    elif program in ("just", "task", "poe") and first and not is_elsewhere and not is_sentence:
        yield Call(RUNNERS[program], first)
    elif program in (*NODE_MANAGERS, "composer") and first and not command.has("--if-present", "-g"):
        yield from _script_call(program, told or first, told is not None)
    elif program == "mise" and told:
        yield Call(RUNNERS["mise"], told)
    elif program == "deno" and first and second and first.text == "task":
        yield Call(RUNNERS["deno"], second)
    elif program in ("tox", "nox") and (names := command.value_of("-e" if program == "tox" else "-s")):
        for name in re.finditer(r"[\w.]+", names.text):
            yield Call(RUNNERS[program], names.part(*name.span()))
    elif program in ("rake", "rails", "mix") and first:
        yield Call(RUNNERS["mix" if program == "mix" else "rake"], first, is_plain=False)
    elif program in ("gradle", "gradlew", "fastlane"):
        yield from (Call(RUNNERS[program.removesuffix("w")], name, is_plain=False) for name in operands)
    else:
        yield from _console_calls(command)
        yield from _compose_calls(command)


def _console_calls(command: Command) -> Iterator[Call]:
    """These are run through anything: `php`, `sail`, `uv run python`, `docker compose exec app`."""
    for word, following in pairwise([command.words[0], *command.operands()]):
        if runner := _CONSOLES.get(word.text.removeprefix("./")):
            yield Call(RUNNERS[runner], following, is_plain=False)


def _compose_calls(command: Command) -> Iterator[Call]:
    """After `exec` or `run`, one service is followed by a command of its own."""
    operands = command.operands(("-e", "-u", "-w", "--profile"))
    words = [word.text for word in operands]
    verb = next((at for at, word in enumerate(words) if word in _ON_SERVICES), None)
    if verb is not None and (command.program == "docker-compose" or words[0] == "compose"):
        names = operands[verb + 1 :][: 1 if words[verb] in ("exec", "run") else None]
        yield from (Call(RUNNERS["compose"], name, is_plain=False) for name in names)


def _script_call(manager: str, name: Mention, is_told: bool) -> Iterator[Call]:
    is_own = _BUILT_IN.fullmatch(name.text) or (manager == "bun" and name.text in ("test", "build"))
    if "." in name.text or name.text == "run" or (is_own and not is_told):
        return
    runs_scripts_alone = manager in ("npm", "composer") or (is_told and manager == "pnpm")
    # Composer's plug-ins bring commands such as `recipes:update`.
    telling = name.text.partition(":")[0] if manager == "composer" else name.text
    is_plain = (is_told and runs_scripts_alone) or bool(_SCRIPT_LIKE.fullmatch(telling))
    runner = RUNNERS["composer" if manager == "composer" else "npm"]
    yield Call(runner, name, is_plain, may_be_a_program=not runs_scripts_alone)


def _judged(case: Case, call: Call) -> Disproof | None:
    repository, runner, name = case.repository, call.runner, call.task.text
    by_file = repository.tasks(runner)
    tasks = {task for own in by_file.values() for task in own}
    if name in tasks or any(fnmatchcase(name, task) for task in tasks if "*" in task and task != ANY):
        return None
    if call.may_be_a_program and package_key(name) in repository.packages:
        return None
    if (stance := stance_of(call.task)) is Stance.SILENT:
        return None
    missing = f"the {runner.noun} `{name}`"
    if removed := _removal(case, call):
        commit, new = removed
        if new in tasks:
            return Disproof(call.task, f"{missing} was renamed to `{new}` in {commit.named}", new, commit)
        why = f"{missing} was removed in {commit.named}"
        return Disproof(call.task, why, near_name(name, tasks), commit, group=f"{name} is gone")
    if not ((by_file and call.is_plain and ANY not in tasks) or _is_in_our_namespace(case, call, tasks)):
        return None
    near = near_name(name, tasks)
    why = f"no {runner.called} has {missing}" + (f", but there is `{near}`" if near else "")
    sure = stance is Stance.ASSERTED or call.task.passage.form is Form.FENCE
    return Disproof(call.task, why, near, sure=sure)


def _is_in_our_namespace(case: Case, call: Call, tasks: set[str]) -> bool:
    """Whether it starts as other tasks of the project do, `shop.` or `orders:`, and as no package's would."""
    namespace = re.match(r"(\w+)[:.]", call.task.text)
    if namespace is None or call.runner not in (RUNNERS["mix"], RUNNERS["artisan"]):
        return False
    key = package_key(namespace[1])
    is_shared = key in _SHARED_NAMESPACES or any(key in package for package in case.repository.packages)
    is_ours = not is_shared and any(task.startswith(namespace[0]) for task in tasks)
    return is_ours and not case.repository.uses(call.task.text)


def _removal(case: Case, call: Call) -> tuple[Commit, str | None] | None:
    """The commit that took the task out, and the task that it put in its place."""
    repository, runner, name = case.repository, call.runner, call.task.text
    history, files = repository.history, list(repository.tasks(runner))
    files += [path for path in history.deletions if runner.files.search(path)][:20]
    last = package_key(re.split("[:.]", name)[-1])  # a file may spell a name in pieces
    changes = [(UNCOMMITTED, path) for path in files]
    changes += [
        (commit, path)
        for commit, path, lines in history.removed_lines(tuple(files))
        if last in package_key(lines) or last in package_key(path)
    ]
    for commit, path in changes:
        before, after = history.around(commit, path)
        later = [*history.names_of(path), path][1] if history.deletions.get(path) == commit else path
        old, new = runner.tasks_in(path, before) - {ANY}, runner.tasks_in(later, after) - {ANY}
        if name in old - new:
            is_its_file = later != path and old == {name}  # which git has followed to its new name
            return commit, the_one(new) if is_its_file else renamed_task(name, before, after, new - old)
    return None


def _lacks_run(case: Case, command: Command, call: Call) -> Disproof | None:
    """npm alone does not run a script by its bare name, except for a few."""
    name = call.task.text
    is_bare = command.program == "npm" and command.words[1] == call.task and name != "test"
    is_script = any(name in own for own in case.repository.tasks(call.runner).values())
    if is_bare and is_script and stance_of(call.task) is not Stance.SILENT:
        return Disproof(call.task, f"`{name}` is a script, which npm runs only after `run`", f"run {name}")
    return None
