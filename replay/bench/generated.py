"""A made-up Python repository of any size, whose agents' files name paths and classes that are gone."""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from librarian.repository.git import git

_NOUNS = ("invoice", "ledger", "parcel", "route", "tariff", "ticket", "refund", "session", "export", "audit")
_VERBS = ("validates", "stores", "renders", "schedules", "merges", "signs", "counts", "retries", "archives")
_SOUND_LINES = 20  # of a guide, beside its two false ones
_START = 1_700_000_000


class Size(NamedTuple):
    files: int = 1_000
    commits: int = 1_000
    guides: int = 5  # agents' files


def generate(folder: Path, size: Size) -> int:
    """Returns the number of false lines. Their cause is the second commit, so all the history is read."""
    folder.mkdir()
    stream = "".join(_commit(number, *change) for number, change in enumerate(_history(size))).encode()
    steps = (("init", "-q", "--initial-branch=main"), ("fast-import", "--quiet"), ("checkout", "-qf", "main"))
    if any(git(folder, *step, input=stream if step[0] == "fast-import" else b"") is None for step in steps):
        raise SystemExit(f"git could not make a repository in {folder}")
    return 2 * size.guides


def _history(size: Size) -> Iterator[tuple[Mapping[str, str], list[str]]]:
    """What each commit writes, and what it deletes."""
    dice = random.Random(0)
    guides = range(size.guides)
    first = {_path(number): _module(_class(number), 0) for number in range(size.files)}
    first |= {f"scripts/seed_{n}.sh": f"echo seed {n}\n" for n in guides}
    first |= {f"shop/gateway_{n}.py": _module(f"Legacy{n}Gateway", 0) for n in guides}
    first |= {f".claude/rules/part_{n}.md": _guide(n, size, dice) for n in guides}
    yield first, []
    renamed = {f"tools/seed_{n}.sh": f"echo seed {n}\n" for n in guides}
    renamed |= {f"shop/gateway_{n}.py": _module(f"Payment{n}Gateway", 0) for n in guides}
    yield renamed, [f"scripts/seed_{n}.sh" for n in guides]
    for version in range(2, size.commits):
        edited = (dice.randrange(size.files) for _ in range(3))
        yield {_path(number): _module(_class(number), version) for number in edited}, []


def _path(number: int) -> str:
    return f"shop/part_{number // 50}/{_NOUNS[number % len(_NOUNS)]}_{number}.py"


def _class(number: int) -> str:
    return f"{_NOUNS[number % len(_NOUNS)].title()}Service{number}"


def _module(name: str, version: int) -> str:
    methods = "".join(
        f"\n    def {verb}(self, item):\n        return [item, self.limit]\n" for verb in _VERBS
    )
    return f'"""One service of the shop."""\n\n\nclass {name}:\n    limit = {version}\n{methods}'


def _guide(number: int, size: Size, dice: random.Random) -> str:
    lines = [f"# Part {number}", "", f"- Fill the database with `scripts/seed_{number}.sh`."]
    lines.append(f"- The `Legacy{number}Gateway` class takes the payments.")
    for module in (dice.randrange(size.files) for _ in range(_SOUND_LINES)):
        does = f"{dice.choice(_VERBS)} each {dice.choice(_NOUNS)} of a {dice.choice(_NOUNS)}"
        lines.append(f"- `{_class(module)}` in `{_path(module)}` {does}.")
    return "\n".join([*lines, ""])


def _commit(number: int, written: Mapping[str, str], deleted: list[str]) -> str:
    """In the language of `git fast-import`. All is ASCII, so a length in characters is one in bytes."""
    person = f"committer Bench <bench@example.invalid> {_START + 3600 * number} +0000"
    files = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in written.items())
    gone = "".join(f"D {path}\n" for path in deleted)
    return f"commit refs/heads/main\n{person}\ndata 4\nstep\n{files}{gone}\n"
