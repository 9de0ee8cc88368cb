"""The `make` targets and package scripts that a shell command runs, and that a file defines. Pure."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

_NAME = re.compile(r"[A-Za-z][\w:.-]*+")
_SEPARATOR = re.compile(r"&&|\|\||[;|]")
_MAKE_VALUES = ("-C", "-f", "-I", "-o", "-W", "--directory", "--file")
_MANAGER_VALUES = ("--filter", "-F", "--workspace", "workspace", "--prefix", "--dir", "-C", "--cwd")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
# Without `run`, these are the package manager's own.
_BUILT_IN = re.compile(
    r"add|audit|bin|cache|ci|config|create|dedupe|deploy|dlx|env|exec|fetch|global|help|i|import|info|init"
    r"|install|licenses|link|list|login|ls|node|npm|outdated|pack|patch|plugin|pm|prune|publish|rebuild"
    r"|remove|rm|set|setup|store|uninstall|unlink|up|update|upgrade|version|view|why|workspaces|x"
)
# Where a manager would also run a dependency's program, only such a name is surely a script's.
_SCRIPT_LIKE = re.compile(r".*:.*|build|check|clean|dev|e2e|fmt|format|lint|test|type-?check|watch")
_RULE = re.compile(r"^([^\s:=#][^:=#\n]*+)::?+(?!=)", re.MULTILINE)
_COMPUTED = re.compile(
    r"^(?:[-s]?include\s|\.DEFAULT\s*:|[^\s:=#]*\$[({][^:=\n]*+(?::(?!=)|$))", re.MULTILINE
)


def commands_in(code: str) -> Iterator[tuple[Literal["target", "script"], str, bool]]:
    """Each name, and whether it can be nothing but a target or a script of this repository."""
    for command in _SEPARATOR.split(code.partition(" #")[0]):
        program, *words = [word for word in command.split() if "=" not in word and word != "$"] or [""]
        if program == "cd" and words and words[0].startswith(("/", "~", "$", "..", "<")):
            return
        if program == "make":
            elsewhere = any(word.startswith(("/", "~", "$", "..", "<")) for word in words)
            for name in () if elsewhere else _operands(words, _MAKE_VALUES):
                if _NAME.fullmatch(name) and "." not in name:
                    yield "target", name, True
        elif program in _MANAGERS:
            values = (*_MANAGER_VALUES, *["-w"] * (program == "npm"))
            first, second, *_ = [*_operands(words, values), "", ""]
            name = second if (told := first in ("run", "run-script")) else first
            own = _BUILT_IN.fullmatch(name) or (program == "bun" and name in ("test", "build"))
            if not told and (own or (program == "npm" and name != "test")):
                continue
            if _NAME.fullmatch(name) and "." not in name and "--if-present" not in words:
                yield "script", name, (told and program in ("npm", "pnpm")) or bool(_SCRIPT_LIKE.match(name))


def _operands(words: list[str], take_values: tuple[str, ...]) -> Iterator[str]:
    for before, word in zip(["", *words], words, strict=False):
        if word == "--" or word.startswith((">", "2>")):
            return
        if not (word.startswith("-") or word in take_values or before in take_values):
            yield word


def targets_of(makefile: str) -> set[str]:
    """A pattern rule keeps its `%`."""
    return {name for rule in _RULE.findall(makefile.replace("\\\n", " ")) for name in rule.split()}


def computes_targets(makefile: str) -> bool:
    """Whether it may have targets that only `make` could list."""
    return bool(_COMPUTED.search(makefile))


def runnable_in(package: str) -> set[str]:
    """The scripts and programs of a package.json, and its dependencies, which often bring a namesake."""
    names: set[str] = set()
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        manifest = json.loads(package)
        for section in ("scripts", "bin", "dependencies", "devDependencies"):
            names |= {name.rpartition("/")[2] for name in manifest.get(section) or ()}
        return names
    return set(re.findall(r'"([^"\n]++)"\s*+:', package))  # broken, or lines from a diff
