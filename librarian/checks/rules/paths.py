"""A line names a file, a folder or a glob that the repository lacks."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form
from librarian.checks.claims.paths import WRITTEN, NamedPath, Shown
from librarian.checks.claims.stance import Stance, is_negated, may_be_made, sentence_around, stance_of
from librarian.checks.missing import Fate, disproof_of, fate_of, the_one
from librarian.checks.places import (
    folders_above,
    moved_since,
    opening_paths,
    places_of,
    start_of_fellows,
    tail_of,
)
from librarian.repository.file_kinds import DOCUMENTS, PROGRAMS, suffix_of
from librarian.sources.agent_files.kinds import INDEX, INSTRUCTIONS
from librarian.sources.folders import NOT_ENTERED

MADE = NOT_ENTERED | {"dist", "build", "out", "target", "coverage", "tmp", "temp", "logs", "vendor", "obj"}
_PERSONAL = re.compile(r"\.local\.\w+$|^MEMORY\.md$")  # each person has their own
_NOT_A_FILE = re.compile(r"(?i)\b(?:route|endpoint|url|branch|scope|label|bucket|import)(?:e?s)?\b")


def check(case: Case) -> Iterator[Disproof]:
    is_index = case.page.file is not None and case.page.file.path.name == INDEX
    unseen = (
        path
        for named in case.claims.paths.values()
        for path in named
        if not case.repository.paths.ending(tail_of(path.name))
    )
    case.repository.ask_if_ignored(place for path in unseen for place in places_of(case, path)[-3:])
    for named in case.claims.paths.values():
        for path in named:
            if is_index and (
                path.shown is Shown.LINK or ("/" not in path.name and path.name.endswith(".md"))
            ):
                continue  # an index has a rule of its own
            if found := _glob(case, path) if "*" in path.name else _path(case, path):
                yield found
                yield from _with_its_label(path, found)


def _with_its_label(path: NamedPath, found: Disproof) -> Iterator[Disproof]:
    """A link that shows its own target is fixed in both places."""
    label = re.search(rf"\[`?({re.escape(path.name)})`?\]\((?:mdc:)?$", before := path.mention.before(400))
    if label and found.replacement:
        start, end = (offset - len(before) for offset in label.span(1))
        yield replace(found, mention=path.mention.part(start, end))


def _path(case: Case, path: NamedPath) -> Disproof | None:
    repository, tail, places = case.repository, tail_of(path.name), places_of(case, path)
    if not tail or not places or any(map(repository.may_have, places)):
        return None
    if case.page.file and case.exists(case.page.file.path.parent / tail):
        return None
    stance, is_link = stance_of(path.mention), path.shown is Shown.LINK
    if stance is Stance.SILENT or (not is_link and (tail.lower() in INSTRUCTIONS or _PERSONAL.search(tail))):
        return None
    if path.command and path.command.folder and not repository.paths.ending(tail_of(path.command.folder)):
        return None  # it runs in a folder that the reader makes
    if not is_link and _ends_another(case, tail):
        fate = moved_since(case, path.mention, places if "/" in tail else places[: -len(case.homes)])
        return disproof_of(path.mention, fate) if fate else _apart_from_its_fellows(case, path, stance)
    rule = next(filter(None, map(repository.ignore_rule, places[-3:])), "")
    if rule and path.command and [word.text for word in path.command.words[:2]] == ["git", "add"]:
        why = f"git ignores `{tail}` by the rule `{rule}`, and will not add it"
        return None if path.command.has("-f", "--force") else Disproof(path.mention, why)
    start = places[0].removesuffix(tail) if path.is_from_root else case.homes[0] if is_link else None
    if former := _former(case, path, places):
        fate = fate_of(repository, former)
        if rule and not _is_truly_gone(fate, rule):
            return None
        # An example that was gone before it was given is only an example.
        written = case.when_written(path.mention) if stance is Stance.HEDGED else None
        sure = not (written and former not in written.paths) and not _code_makes_it(case, path, fate)
        return disproof_of(path.mention, fate, sure=sure, start=start)
    if rule or MADE.intersection(tail.split("/")) or (path.name.startswith("/") and not is_link):
        return None
    fate = _never_there(case, path, places)
    if fate is None:
        return None
    is_plain = is_link or (_is_plainly_ours(case, path, fate) and not _code_makes_it(case, path, fate))
    found = disproof_of(path.mention, fate, sure=is_plain and stance is Stance.ASSERTED, start=start)
    return replace(found, is_hint="/" not in tail or stance is Stance.HEDGED)


def _apart_from_its_fellows(case: Case, path: NamedPath, stance: Stance) -> Disproof | None:
    """In a list of one folder's files, an entry that only another part of the repository has."""
    paths, tail = case.repository.paths, tail_of(path.name)
    fellows = [tail_of(other.name) for other in opening_paths(case, path.mention.passage.fellows[:30])]
    for start in start_of_fellows(case, path) if stance is Stance.ASSERTED else ():
        is_alone = len(fellows) > 5 and [other for other in fellows if start + other not in paths] == [tail]
        if is_alone and (others := paths.ending(tail)) and not any(o.startswith(start) for o in others):
            why = f"the other entries are in `{start}`, which has no `{tail}`"
            return Disproof(path.mention, why, the_one(others))
    return None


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
    """An ignored path has mostly just left git, and lives on each machine.

    Not so a program or a document that was renamed, or a program that only a wildcard ignores.
    """
    is_caught = "*" in rule and not rule.endswith(("/*", "/**")) and suffix_of(fate.path) in PROGRAMS
    is_renamed = fate.successor and suffix_of(fate.successor) == suffix_of(fate.path) in PROGRAMS | DOCUMENTS
    return bool(is_caught or is_renamed) and not MADE.intersection(fate.path.split("/"))


def _code_makes_it(case: Case, path: NamedPath, fate: Fate) -> bool:
    """Code that spells a file's name reads or writes it as it runs, here or in somebody else's project."""
    tail, suffix = tail_of(path.name), suffix_of(fate.path)
    is_state = suffix not in PROGRAMS | DOCUMENTS and bool(suffix or tail.startswith("."))
    if path.shown is Shown.LINK or (fate.commit and (fate.successor or not is_state)):
        return False
    spelt = tail if fate.commit or not suffix or suffix in PROGRAMS else posixpath.basename(tail)
    return any(not user.endswith("ignore") for user in case.repository.users(spelt, own_only=True))


def _never_there(case: Case, path: NamedPath, places: list[str]) -> Fate | None:
    paths, tail = case.repository.paths, tail_of(path.name)
    is_folder = path.name.endswith("/")
    if not (is_folder or suffix_of(tail) in WRITTEN) or path.shown is Shown.ARGUMENT:
        return None
    if path.shown is Shown.LINK:
        fate = fate_of(case.repository, places[0])
        return fate._replace(successor=fate.successor or the_one(paths.ending(tail)))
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
    if _is_hidden(tail) or path.name.startswith("../") or may_be_made(path.mention):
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
    passage, suffix = path.mention.passage, suffix_of(tail)
    is_its_subject = path.shown is Shown.CODE and (
        passage.form is Form.HEADING or path.mention.start == passage.opening
    )
    is_program = (
        suffix in PROGRAMS
        and not tail.startswith(".")
        and any(file.endswith(f".{suffix}") for file in paths.files)
    )
    return bool(is_program and (fate.successor or is_its_subject)) or _has_true_fellows(case, path)


def _is_hidden(tail: str) -> bool:
    """Tools keep their state in hidden folders, and make it when they need it."""
    return tail.startswith(".") and not tail.startswith(".github/")


def _has_true_fellows(case: Case, path: NamedPath) -> bool:
    """Whether it opens an entry of a list whose other entries mostly open with files that are there."""
    passage = path.mention.passage
    others = opening_paths(case, (fellow for fellow in passage.fellows[:200] if fellow is not passage))
    there = sum(bool(case.repository.paths.ending(tail_of(other.name))) for other in others)
    return path.mention.start == passage.opening and there >= max(2, len(others) / 2)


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
        return Disproof(path.mention, why, _one_deeper(case, path), commit)
    starts = [*folders_above(case, path.mention.passage), *case.homes]
    is_rooted = any(repository.paths.is_folder(posixpath.join(start, fixed)) for start in starts)
    is_plain = stance is Stance.ASSERTED and suffix_of(tail) in WRITTEN and not is_negated(path.mention)
    # Outside a command, people write `src/*.py` for the files below it too.
    if is_rooted and (
        path.command or not repository.paths.matching(f"{fixed}/**/{posixpath.basename(tail)}")
    ):
        fix = _one_deeper(case, path)
        return Disproof(
            path.mention, f"nothing matches `{tail}`", fix, sure=is_plain and not _is_hidden(tail)
        )
    return None


def _one_deeper(case: Case, path: NamedPath) -> str | None:
    """The glob for files that have all been sorted into sub-folders."""
    folder, name = posixpath.split(path.name)
    one, any_depth = (
        case.repository.paths.matching(f"{tail_of(folder)}/{gap}/{name}") for gap in ("*", "**")
    )
    return f"{folder}/*/{name}" if one and one == any_depth else None
