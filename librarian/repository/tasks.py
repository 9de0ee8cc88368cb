"""The tasks that a project defines for make, just, npm and their like."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

ANY = "*"  # among a file's tasks if it may have more than can be read off it

_MAKE_RULE = re.compile(r"^([^\s:=#][^:=#\n]*+)::?+(?!=)", re.MULTILINE)
_MAKE_COMPUTES = re.compile(
    r"^(?:[-s]?include\s+(?!\.env)|\.DEFAULT\s*:|[^\s:=#]*\$[({][^:=\n]*+(?::(?!=)|$))", re.MULTILINE
)
# How Laravel and Symfony name a command. A schedule only calls one.
_PHP_COMMAND = (
    r"(?:\$(?:signature|name|defaultName) =|(?<!Schedule::)(?<!schedule->)[cC]ommand\(|->setName\()"
    r"""\s*(?:name: )?['"]([\w:-]+)"""
)


@dataclass(frozen=True, slots=True)
class Runner:
    """A task may hold `*`, as make's pattern rules do."""

    noun: str  # what it calls a task
    files: re.Pattern[str]
    called: str  # those files, in a sentence
    read: Callable[[str, str], Iterable[str]]  # from a file's path and text

    def tasks_in(self, path: str, text: str) -> set[str]:
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            return set(map(str, self.read(path, text)))
        return {ANY}


def _make(_: str, text: str) -> set[str]:
    text = text.replace("\\\n", " ")
    tasks = {name.replace("%", "*") for rule in _MAKE_RULE.findall(text) for name in rule.split()}
    if _MAKE_COMPUTES.search(text):  # any word that it assigns may become a target
        assigned = (line.partition("=")[2] for line in text.split("\n") if not line.startswith("\t"))
        tasks |= {ANY, *(word for words in assigned for word in words.split())}
    return tasks


def _just(_: str, text: str) -> set[str]:
    tasks = set(
        re.findall(r"^(?:@|alias\s+|mod\??\s+)?([\w-]+)(?=[^\n]*:(?!=)|\s*:=|\s*$)", text, re.MULTILINE)
    )
    modules = re.findall(r"^mod\??\s+([\w-]+)", text, re.MULTILINE)
    return tasks | {f"{module}*" for module in modules} | ({ANY} if "set fallback" in text else set())


def _taskfile(_: str, text: str) -> set[str]:
    import yaml

    try:
        taskfile = yaml.safe_load(text)
    except yaml.YAMLError:
        return {ANY}
    tasks = set(taskfile.get("tasks") or ())
    for task in (taskfile.get("tasks") or {}).values():
        tasks.update(task.get("aliases", ()) if isinstance(task, dict) else ())
    for name, included in (taskfile.get("includes") or {}).items():
        settings = included if isinstance(included, dict) else {}
        tasks |= (
            {ANY} if settings.get("flatten") else {f"{n}:*" for n in (name, *settings.get("aliases", ()))}
        )
    return tasks


def _mise(path: str, text: str) -> set[str]:
    if not path.endswith(".toml"):  # a script in a folder of tasks
        name = path.rpartition("tasks/")[2].replace("/", ":").removesuffix(":_default")
        return {name, name.rpartition(".")[0] or name}
    settings = tomllib.loads(text)
    tasks = set(settings.get("tasks", ())) | ({ANY} if "task_config" in settings else set())
    for task in settings.get("tasks", {}).values():
        alias = task.get("alias", []) if isinstance(task, dict) else []
        tasks.update([alias] if isinstance(alias, str) else alias)
    return tasks


def _tox(path: str, text: str) -> set[str]:
    """An environment's name is made of factors, so any word of the settings may be part of one."""
    is_shared = not path.endswith(("tox.ini", "tox.toml"))
    return set() if is_shared and "tox" not in text else {"py*", *re.findall(r"[\w.]+", text)}


def _nox(_: str, text: str) -> set[str]:
    return {f"{name}*" for name in re.findall(r"""(?:\bdef |name=["'])([\w-]+)""", text)}


def _rake(_: str, text: str) -> set[str]:
    """Indents show which namespaces a task is in."""
    tasks: set[str] = {ANY}
    namespaces: dict[int, str] = {}
    for indent, word, name in re.findall(r"""^( *)(namespace|task)[ (]+["':]?(\w+)""", text, re.MULTILINE):
        namespaces = {depth: outer for depth, outer in namespaces.items() if depth < len(indent)}
        if word == "task":
            tasks.add(":".join([*namespaces.values(), name]))
        else:
            namespaces[len(indent)] = name
    return tasks


def _mix(_: str, text: str) -> set[str]:
    """Aliases, and modules such as `Mix.Tasks.Shop.SeedDb`, which is `shop.seed_db`."""
    modules = re.findall(r"defmodule Mix\.Tasks\.([\w.]+)", text)
    aliases = re.findall(
        r"""^\s+"?([\w.]+)"?: [\["&]""", re.split(r"defp? aliases|$", text, maxsplit=1)[1], re.MULTILINE
    )
    return {ANY, *aliases, *(re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", module).lower() for module in modules)}


def _django(path: str, text: str) -> set[str]:
    return {ANY, path.rpartition("/")[2].removesuffix(".py")} if text else {ANY}


def _compose(_: str, text: str) -> set[str]:
    """Each person may add services in a file of their own."""
    services = re.search(r"(?m)^services:.*\n((?:[ #].*\n?|\n)*+)", text)
    keys = re.findall(r"(?m)^( +)([\w.-]+):", services[1]) if services else []
    return {ANY, *(name for indent, name in keys if indent == keys[0][0])}


def _keys(parse: Callable[[str], Any], *trail: str) -> Callable[[str, str], Iterable[str]]:
    def read(_: str, text: str) -> Iterable[str]:
        table = parse(text)
        for key in trail:
            table = table.get(key) or {}
        return list(table)

    return read


def _open_ended(pattern: str) -> Callable[[str, str], Iterable[str]]:
    """For a runner that frameworks and plug-ins give tasks of their own."""
    return lambda _, text: {ANY, *re.findall(pattern, text, re.MULTILINE)}


def _runner(noun: str, files: str, called: str, read: Callable[[str, str], Iterable[str]]) -> Runner:
    return Runner(noun, re.compile(f"(?:^|/)(?:{files})$"), called, read)


RUNNERS = {
    "make": _runner("target", r"(?:GNU)?[Mm]akefile(?:\.\w+)?|[^/]+\.(?:mk|make)", "makefile", _make),
    "just": _runner("recipe", r"\.?[Jj]ustfile|[^/]+\.just", "justfile", _just),
    "task": _runner("task", r"[Tt]askfile(?:\.\w+)?\.ya?ml", "Taskfile", _taskfile),
    "mise": _runner("task", r"\.?mise(?:\.\w+|/config)?\.toml|\.?mise[/-]tasks/.+", "mise file", _mise),
    "tox": _runner("environment", r"tox\.(?:ini|toml)|pyproject\.toml|setup\.cfg", "tox file", _tox),
    "nox": _runner("session", r"noxfile\.py", "noxfile", _nox),
    "poe": _runner(
        "task", r"pyproject\.toml", "pyproject.toml", _keys(tomllib.loads, "tool", "poe", "tasks")
    ),
    "npm": _runner("script", r"package\.json", "package.json", _keys(json.loads, "scripts")),
    "deno": _runner("task", r"deno\.jsonc?", "deno.json", _keys(json.loads, "tasks")),
    "composer": _runner("script", r"composer\.json", "composer.json", _keys(json.loads, "scripts")),
    "rake": _runner("task", r"Rakefile|[^/]+\.rake", "rake file", _rake),
    "mix": _runner("task", r"mix\.exs|mix/tasks/.+\.ex", "mix.exs", _mix),
    "artisan": _runner(
        "command",
        r"(?:Console|Commands?)/.+\.php|routes/console\.php",
        "console class",
        _open_ended(_PHP_COMMAND),
    ),
    "django": _runner("command", r"management/commands/\w+\.py", "management command", _django),
    "compose": _runner("service", r"[\w.-]*compose[\w.-]*\.ya?ml", "compose file", _compose),
    "gradle": _runner(
        "task",
        r"[^/]+\.gradle(?:\.kts)?",
        "Gradle file",
        _open_ended(r"""\b(?:task |register(?:<\w+>)?\(["'])(\w+)"""),
    ),
    "fastlane": _runner("lane", "Fastfile", "Fastfile", lambda _, text: re.findall(r"lane :(\w+)", text)),
}
