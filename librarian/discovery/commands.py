"""Which shell commands and errors could be knowledge, and when two are the same."""

import re
import shlex
from pathlib import PurePath

from librarian.text.secrets import REDACTED

# Looking around, moving files, and what works alike in every project.
_EVERYDAY = frozenset(
    """: [ awk basename bat cat cd chmod clear cmp column command cp cut date df diff dirname du echo egrep
    exit false fd file find for free grep head history hostname id if jq kill killall less librarian ln ls
    lsof man mkdir more mv nl od open pgrep pkill popd printenv printf ps pushd pwd readlink realpath rg rm
    rmdir sed seq set sleep sort stat tac tail tee test top touch tr tree true type uname uniq wait wc
    whereis which while whoami xargs xxd yq . alias export nproc source unset""".split()  # noqa: SIM905
)
_SPECIAL_GIT = frozenset({"submodule", "lfs", "subtree", "sparse-checkout"})
_LOOKING = frozenset({"--version", "-V", "--help", "-h", "version", "help"})
_LISTING = frozenset(
    {"list", "ls", "ps", "show", "view", "status", "logs", "info", "get", "describe", "diff"}
)
_INTERPRETERS = re.compile(r"(?:python[\d.]*|node|ruby|perl|bash|sh|zsh) (?:-c|-e|-)(?: |$)")
_ASSIGNMENT = re.compile(r"\w+=")
_OPERATOR = re.compile(r"(&&|\|\||[;|]|(?<![<>])&(?!>))")
_PIPEFAIL = re.compile(r"\bset -\w*o pipefail")
_TRIMMING = re.compile(
    r"(?: 2>&1| 2> ?/dev/null| \|\| true| ?\| ?(?:head|tail|grep|cat|less|wc|tee)\b[^|;&]*)$"
)
_CHANGING = re.compile(
    r"\b(?:sed -i|git (?:checkout|switch|stash|pull|reset|restore)|cp|mv|rm|mkdir|chmod|ln) | > "
)
_SCRATCH = re.compile(r"(?:^|[\s=\"'])/(?:tmp|var/folders|private/tmp)/")
# The ordinary outcome of work in progress, or of the person saying no.
_ROUTINE_ERROR = re.compile(
    r"(?i)assert|\bFAIL(?:ED)?\b(?! to)|\d+ (?:failed|failing|errors?|problems?)|tests? failed|SyntaxError"
    r"|\.[a-z]{1,5}:\d+:|\(\d+,\d+\)|error\[E\d|NameError|TypeError|AttributeError|rejected|interrupt"
    r"|doesn't want|timed out"
)
_VARYING = re.compile(r"0x[0-9a-f]+|\b[0-9a-f]{8,}\b|\d+")


def plain_command(command: str, root: str) -> str:
    """Without the project's own path, and without what only trims the output."""
    command = " ".join(command.split())
    for place in (shlex.quote(root), f'"{root}"', "."):
        command = command.removeprefix(f"cd {place} && ")
    command = command.replace(f"cd {root}/", "cd ").replace(f" {root}/", " ")
    command = "./" + command.removeprefix(f"{root}/") if command.startswith(f"{root}/") else command
    while (shorter := _TRIMMING.sub("", command).rstrip()) != command:
        command = shorter
    return command


def is_notable(command: str) -> bool:
    if not command or REDACTED in command or "`" in command or "<<" in command or _SCRATCH.search(command):
        return False
    return any(_says_something(step.split()) for step in _steps(command)[::2])


def hides_status(command: str) -> bool:
    """Whether it can exit 0 though the work in it failed, as `make | tail`, `make; ls` and `make &` do."""
    parts = _steps(command.strip().removesuffix(";"))
    for at in range(0, len(parts), 2):
        if _says_something(parts[at].split()):
            following = parts[at + 1 :: 2]
            is_piped = following[:1] == ["|"] and not any(map(_PIPEFAIL.search, parts[:at]))
            if is_piped or not {"&&", "|"}.issuperset(following):
                return True
    return False


def _steps(command: str) -> list[str]:
    """The steps, and between each two the operator that joins them."""
    return _OPERATOR.split(re.sub(r"\"[^\"]*\"|'[^']*'", "''", command).replace("|&", "|"))


def _says_something(words: list[str]) -> bool:
    while words and (
        _ASSIGNMENT.match(words[0]) or words[0] in ("sudo", "time", "env", "do", "then", "done", "fi")
    ):
        words = words[1:]
    if not words or (program := PurePath(words[0]).name) in _EVERYDAY or _LOOKING & set(words[1:3]):
        return False
    if program in ("git", "gh"):
        return not _SPECIAL_GIT.isdisjoint(words[1:2])
    return _LISTING.isdisjoint(words[1:3]) and not _INTERPRETERS.match(" ".join([program, *words[1:]]))


def changes_files(command: str) -> bool:
    """Of a command that is not notable. One that was too long to keep may have done anything."""
    return not command or bool(_CHANGING.search(command))


def is_telling(error: str) -> bool:
    return bool(error) and REDACTED not in error and not _ROUTINE_ERROR.search(error)


def error_kind(error: str) -> str:
    return _VARYING.sub("0", error.lower())


def is_variant(failed: str, worked: str) -> bool:
    """The same job done another way: with a runner, a variable or a flag added, or by another program."""
    before, after = failed.split(), worked.split()
    lost, gained = [w for w in before if w not in after], [w for w in after if w not in before]
    if not gained:
        return False
    if lost:
        mistyped = any(sorted(lost[0]) == sorted(word) for word in gained)
        renamed = len(lost) == len(gained) == 1 and before[:-1] == after[:-1] and lost[0][:4] == gained[0][:4]
        if renamed and before[1:2] == ["run"]:  # a script that goes by a longer or shorter name
            return not mistyped
        return lost == before[:1] and not mistyped and (len(before) > 1 or lost[0] in worked)
    return after[0] != before[0] or gained[0].startswith("-")


def is_general(command: str) -> bool:
    """It is aimed at no one file, test or argument, as the commands of a task in hand are."""
    words = command.split()
    return len(words) <= 4 and not any(re.search(r"""[/"']|::|\.\w+$""", word) for word in words[1:])
