"""A command passes the project's own program a flag that its code lacks."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, takewhile

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.commands import Command
from librarian.checks.claims.passages import Mention
from librarian.checks.claims.stance import Stance, stance_of
from librarian.checks.proofs.places import tail_of
from librarian.checks.proofs.successors import replaced_in_place
from librarian.checks.proofs.vanished import removal_of
from librarian.repository.file_kinds import LANGUAGES, suffix_of
from librarian.repository.manifests import programs_in

_FLAG = re.compile(r"--(?:no-)?([a-z][a-z0-9]+(?:-[a-z0-9]+)*)(?:=.*)?")
_EVERY_PROGRAM_HAS = ("help", "version")
_HANDS_ON = re.compile(r"\$[@*]|parse_known|sys\.argv\[1:\]")
_LAUNCHERS = re.compile(r"python[\d.]*|node|bash|sh|ruby|php|uv|poetry|run|npx|uvx|bunx|tsx|bun|cargo|-m|--")


def check(case: Case) -> Iterator[Disproof]:
    flagged = [
        each for each in case.claims.commands if any(_FLAG.fullmatch(word.text) for word in each.words)
    ]
    programs = _own_programs(case) if flagged else set()
    for word in (word for command in flagged for word in _own_arguments(case, command, programs)):
        flag = _FLAG.fullmatch(word.text)
        if flag and not _is_known(case, flag[1]) and stance_of(word) is not Stance.SILENT:
            yield _dead(case, word.part(0, flag.end(1)), flag[1])


def _is_known(case: Case, name: str) -> bool:
    """Frameworks make a flag of a field, and `--no-cache` of `no_cache`."""
    return name in _EVERY_PROGRAM_HAS or case.repository.uses(name) or case.repository.uses(f"no-{name}")


def _dead(case: Case, flag: Mention, name: str) -> Disproof:
    if removal := removal_of(case, flag, name) or removal_of(case, flag, name.replace("-", "_")):
        commit, before, after = removal
        if new := replaced_in_place(name, before.text, after.text, r"[a-z][a-z-]+"):
            why = f"`{flag.text}` was renamed to `--{new}` in {commit.named}"
            return Disproof(flag, why, flag.text.removesuffix(name) + new, commit)
        why = f"`{flag.text}` was removed in {commit.named}"
        return Disproof(flag, why, None, commit, group=f"{flag.text} is gone")
    return Disproof(flag, f"no code has the flag `{flag.text}`", sure=stance_of(flag) is Stance.ASSERTED)


def _own_programs(case: Case) -> set[str]:
    repository = case.repository
    programs: set[str] = set()
    for folder in repository.paths.ending("cmd"):
        programs.update(map(posixpath.basename, repository.paths.children(folder)))
    for path in repository.manifests[:50]:
        programs.update(programs_in(path, repository.source(path).text))
    return programs


def _own_arguments(case: Case, command: Command, programs: set[str]) -> Iterable[Mention]:
    """What follows the project's own program, up to a `--` that passes the rest on to another."""
    words = list(dropwhile(lambda word: _LAUNCHERS.fullmatch(word.text), command.words))
    if words and (_is_own_script(case, words[0].text) or posixpath.basename(words[0].text) in programs):
        return takewhile(lambda word: word.text != "--", words[1:])
    return ()


def _is_own_script(case: Case, program: str) -> bool:
    """Not one that hands its arguments on, and so accepts whatever the other program does."""
    scripts = case.repository.paths.ending(tail_of(program)) if suffix_of(program) in LANGUAGES else []
    return bool(scripts) and not _HANDS_ON.search(case.repository.source(scripts[0]).text)
