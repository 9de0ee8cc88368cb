"""A line names a file, a folder or a glob that the repository lacks."""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.paths import WRITTEN, NamedPath, Shown
from librarian.checks.claims.stance import Stance, is_negated, sentence_around, stance_of
from librarian.checks.missing import Fate, disproof_of, fate_of, the_one
from librarian.checks.places import folders_above, places_of, tail_of
from librarian.repository.file_kinds import PROGRAMS, is_test, suffix_of
from librarian.sources.agent_files.kinds import INDEX, INSTRUCTIONS
from librarian.sources.folders import NOT_ENTERED

MADE = NOT_ENTERED | {"dist", "build", "out", "target", "coverage", "tmp", "temp", "logs", "vendor", "obj"}
_NOT_A_FILE = re.compile(r"(?i)\b(?:route|endpoint|url|branch|scope|label|bucket|import)(?:e?s)?\b")


def check(case: Case) -> Iterator[Disproof]:
    is_index = case.page.file is not None and case.page.file.path.name == INDEX
    for named in case.claims.paths.values():
        for path in named:
            if is_index and (
                path.shown is Shown.LINK or ("/" not in path.name and path.name.endswith(".md"))
            ):
                continue  # an index has a rule of its own
            if found := _glob(case, path) if "*" in path.name else _path(case, path):
                yield found


def _path(case: Case, path: NamedPath) -> Disproof | None:
    repository, tail, places = case.repository, tail_of(path.name), places_of(case, path)
    if not tail or not places or any(map(repository.may_have, places)):
        return None
    if case.page.file and case.exists(case.page.file.path.parent / tail):
        return None
    stance = Stance.ASSERTED if path.shown is Shown.LINK else stance_of(path.mention)
    if stance is Stance.SILENT or tail.lower() in INSTRUCTIONS or tail == INDEX:
        return None
    if path.command and path.command.folder and not repository.paths.ending(tail_of(path.command.folder)):
        return None  # it runs in a folder that the reader makes
    if path.shown is not Shown.LINK and _ends_another(case, tail):
        return _moved_deeper(case, path, places)
    rule = next(filter(None, map(repository.ignore_rule, places[-3:])), "")
    if rule and path.command and [word.text for word in path.command.words[:2]] == ["git", "add"]:
        why = f"git ignores `{tail}` by the rule `{rule}`, and will not add it"
        return None if path.command.has("-f", "--force") else Disproof(path.mention, why)
    start = case.homes[0] if path.shown is Shown.LINK and not path.mention.before(4) == "mdc:" else None
    if former := _former(case, path, places):
        fate = fate_of(repository, former)
        if rule and not _is_truly_gone(fate, rule):
            return None
        return disproof_of(path.mention, fate, sure=not _may_be_made(case, path, fate), start=start)
    if rule or MADE.intersection(tail.split("/")) or (path.name.startswith("/") and start is None):
        return None
    fate = _never_there(case, path, places)
    if fate is None:
        return None
    is_plain = stance is Stance.ASSERTED and (path.shown is Shown.LINK or _is_plainly_ours(case, path, fate))
    return disproof_of(path.mention, fate, sure=is_plain and not _may_be_made(case, path, fate), start=start)


def _ends_another(case: Case, tail: str) -> bool:
    """As the notes of a sub-package name a file, or as an import does, without its extension."""
    paths = case.repository.paths
    stem = tail.removesuffix(".js") if "/" in tail else tail
    imported = (
        other
        for other in paths.with_stem(f"{stem}.")
        if f"/{posixpath.splitext(other)[0]}".endswith(f"/{stem}")
    )
    return bool(paths.ending(tail)) or any(imported)


def _moved_deeper(case: Case, path: NamedPath, places: list[str]) -> Disproof | None:
    """A path that only ends another is sound, unless it was whole when it was written."""
    if "/" not in tail_of(path.name) or not (written := case.when_written(path.mention)):
        return None
    former = next((place for place in places if place in written.paths), None)
    fate = former and fate_of(case.repository, former)
    return disproof_of(path.mention, fate) if fate and fate.successor and fate.commit else None


def _former(case: Case, path: NamedPath, places: list[str]) -> str | None:
    """The path that history knew under this name."""
    former, tail = case.repository.history.former, tail_of(path.name)
    is_bare = "/" not in tail
    if is_bare and (path.shown is Shown.ARGUMENT or path.name.startswith("/")):
        return None
    if exact := next((place for place in places if place in former), None):
        return exact
    # A bare `config.json` may be anybody's, whatever the repository once held under that name.
    if path.shown is Shown.LINK or path.name.startswith("/"):
        return None
    ended = [old for old in former.ending(tail) if not MADE.intersection(old.split("/"))]
    if is_bare and ended and not (suffix_of(tail) in PROGRAMS and stance_of(path.mention) is Stance.ASSERTED):
        written = case.when_written(path.mention)
        ended = [old for old in ended if written and old in written.paths]
    return the_one(ended) or next(iter(ended), None)


def _is_truly_gone(fate: Fate, rule: str) -> bool:
    """An ignored path has mostly just left git, and lives on each machine. Not so where it has a successor,
    or is a program that only a wildcard ignores."""
    is_caught = "*" in rule and not rule.endswith(("/*", "/**")) and suffix_of(fate.path) in PROGRAMS
    return (is_caught or "renamed" in fate.why) and not MADE.intersection(fate.path.split("/"))


def _may_be_made(case: Case, path: NamedPath, fate: Fate) -> bool:
    """Code that spells a file's name reads or writes it as it runs, here or in somebody else's project."""
    if path.shown is Shown.LINK or (fate.commit and (fate.successor or suffix_of(fate.path) in PROGRAMS)):
        return False
    tail = tail_of(path.name)
    spelt = tail if fate.commit or not suffix_of(tail) else posixpath.basename(tail)
    if suffix_of(tail) in PROGRAMS:
        spelt = tail
    return any(not is_test(user) and not user.endswith("ignore") for user in case.repository.users(spelt))


def _never_there(case: Case, path: NamedPath, places: list[str]) -> Fate | None:
    paths, tail = case.repository.paths, tail_of(path.name)
    is_folder = path.name.endswith("/")
    if not (is_folder or suffix_of(tail) in WRITTEN) or path.shown is Shown.ARGUMENT:
        return None
    if path.shown is Shown.LINK:
        return fate_of(case.repository, places[0])
    if "/" not in tail:
        return fate_of(case.repository, tail)
    first = tail.partition("/")[0]
    rooted = (place for place in places if paths.is_folder(place.removesuffix(tail) + first))
    return fate_of(case.repository, next(rooted, tail))


def _is_plainly_ours(case: Case, path: NamedPath, fate: Fate) -> bool:
    """Whether a path that history never knew can be nothing but a claim about this repository."""
    paths, tail = case.repository.paths, tail_of(path.name)
    first = tail.partition("/")[0]
    before, after = sentence_around(path.mention)
    # Tools keep their state in hidden folders, and make it when they need it.
    if (first.startswith(".") and first != ".github") or path.name.startswith("../"):
        return False
    if path.command is None and (_NOT_A_FILE.search(before[-40:] + after[:20]) and not suffix_of(tail)):
        return False
    if "/" in tail:
        start = fate.path.removesuffix(tail)
        return paths.is_folder(start + first) or bool(paths.ending(posixpath.dirname(tail)))
    if path.name.startswith("./") and path.command and path.command.words[0] == path.mention:
        return True
    if path.command or is_negated(path.mention):
        return False
    return bool(fate.successor and suffix_of(tail) in PROGRAMS) or _has_true_fellows(case, path)


def _has_true_fellows(case: Case, path: NamedPath) -> bool:
    """Whether it opens an entry of a list whose other entries mostly open with files that are there."""
    passage = path.mention.passage
    if path.mention.start != passage.opening:
        return False
    others = [
        named[0]
        for fellow in passage.fellows[:200]
        if fellow is not passage and (named := case.claims.paths.get(fellow))
        if named[0].mention.start == fellow.opening
    ]
    there = sum(bool(case.repository.paths.ending(tail_of(other.name))) for other in others)
    return there >= 2 and there >= len(others) / 2


def _glob(case: Case, path: NamedPath) -> Disproof | None:
    repository, tail = case.repository, tail_of(path.name)
    fixed = posixpath.dirname(tail.partition("*")[0])
    if not fixed or path.name.startswith(("/", "../")) or MADE.intersection(tail.split("/")):
        return None
    if repository.paths.matching(tail) != [] or (stance := stance_of(path.mention)) is Stance.SILENT:
        return None
    places = [place.replace("*", "x") for place in places_of(case, path)]
    if any(map(repository.may_have, places)) or any(map(repository.ignore_rule, places[-3:])):
        return None
    if former := repository.history.former.matching(tail):
        commit = max(
            map(repository.history.deletion_of, former), key=lambda c: c.at.timestamp() if c.at else 1e12
        )
        why = f"nothing has matched `{tail}` since {commit.named}"
        return Disproof(path.mention, why, commit=commit)
    starts = [*folders_above(case, path.mention.passage), *case.homes]
    is_rooted = any(repository.paths.is_folder(posixpath.join(start, fixed)) for start in starts)
    is_plain = stance is Stance.ASSERTED and suffix_of(tail) in WRITTEN and not is_negated(path.mention)
    # People write `src/*.py` for the files below it too.
    if is_rooted and not repository.paths.matching(f"{fixed}/**/{posixpath.basename(tail)}"):
        return Disproof(path.mention, f"nothing matches `{tail}`", sure=is_plain and not tail.startswith("."))
    return None
