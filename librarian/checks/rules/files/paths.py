"""A line names a file or a folder that the repository lacks."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from librarian.agent_files.kinds import INSTRUCTIONS, is_index
from librarian.checks.case import Case, Disproof
from librarian.checks.claims.paths import NamedPath, Shown
from librarian.checks.claims.stance import Stance, may_be_made, stance_of
from librarian.checks.proofs.missing_paths import Fate, disproof_of, fate_of, the_one
from librarian.checks.proofs.places import (
    is_built,
    moved_since,
    opening_paths,
    places_of,
    runs_elsewhere,
    start_of_fellows,
    tail_of,
)
from librarian.checks.proofs.unknown_paths import fate_of_unknown, is_plainly_ours
from librarian.repository.file_kinds import DOCUMENTS, PROGRAMS, suffix_of

_PERSONAL = re.compile(r"\.local\.\w+$|^MEMORY\.md$")  # each person has their own


def check(case: Case) -> Iterator[Disproof]:
    for path in case.claims.all_paths():
        if _is_for_this_rule(case, path) and (found := _path(case, path)):
            yield found
            yield from _with_its_label(path, found)


def _is_for_this_rule(case: Case, path: NamedPath) -> bool:
    """Globs, and an index's pointers to its notes, have rules of their own."""
    in_index = case.page.file is not None and is_index(case.page.file.path)
    is_pointer = path.shown is Shown.LINK or ("/" not in path.name and path.name.endswith(".md"))
    return "*" not in path.name and not (in_index and is_pointer)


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
    if path.command and runs_elsewhere(case, path.command.folder):
        return None
    if not is_link and _ends_another(case, tail):
        if fate := moved_since(case, path.mention, places if "/" in tail else places[: -len(case.homes)]):
            return disproof_of(path.mention, fate, start=_start(case, path, fate))
        return _apart_from_its_fellows(case, path) if stance is Stance.ASSERTED else None
    rule = next(filter(None, map(repository.ignore_rule, places[-3:])), "")
    if rule and path.command and [word.text for word in path.command.words[:2]] == ["git", "add"]:
        why = f"git ignores `{tail}` by the rule `{rule}`, and will not add it"
        return None if path.command.has("-f", "--force") else Disproof(path.mention, why)
    if former := _former(case, path, places):
        fate = fate_of(repository, former)
        if rule and not _is_truly_gone(fate, rule):
            return None
        # An example that was gone before it was given is only an example.
        written = case.when_written(path.mention) if stance is Stance.HEDGED else None
        sure = not (written and former not in written.paths) and not _code_makes_it(case, path, fate)
        return disproof_of(path.mention, fate, sure=sure, start=_start(case, path, fate))
    if rule or is_built(tail) or (path.name.startswith("/") and not is_link):
        return None
    fate = fate_of_unknown(case, path, places)
    if fate is None:
        return None
    is_plain = is_link or (is_plainly_ours(case, path, fate) and not _code_makes_it(case, path, fate))
    sure = is_plain and stance is Stance.ASSERTED
    found = disproof_of(path.mention, fate, sure=sure, start=_start(case, path, fate))
    return replace(found, is_hint="/" not in tail or stance is Stance.HEDGED)


def _start(case: Case, path: NamedPath, fate: Fate) -> str | None:
    """The folder that a link or a command reads its path from. Prose may start anywhere."""
    if path.shown is Shown.LINK:
        return "" if path.is_from_root else case.homes[0]
    written = path.name.removeprefix("./").rstrip("/")
    if path.command and fate.commit and f"/{fate.path}".endswith(f"/{written}"):
        start = fate.path.removesuffix(written).rstrip("/")
        return start if path.command.folder or start in case.homes else None
    return None


def _apart_from_its_fellows(case: Case, path: NamedPath) -> Disproof | None:
    """In a list of one folder's files, an entry that only another part of the repository has."""
    paths, tail = case.repository.paths, tail_of(path.name)
    fellows = [tail_of(other.name) for other in opening_paths(case, path.mention.passage.fellows[:30])]
    for start in start_of_fellows(case, path):
        is_alone = len(fellows) > 5 and [other for other in fellows if start + other not in paths] == [tail]
        if is_alone and (others := paths.ending(tail)) and not any(o.startswith(start) for o in others):
            why = f"the other entries are in `{start}`, which has no `{tail}`"
            return Disproof(path.mention, why, the_one(others))
    return None


def _ends_another(case: Case, tail: str) -> bool:
    """As the notes of a sub-package name a file, or as an import does, without its extension."""
    paths = case.repository.paths
    stem = tail.removesuffix(".js") if "/" in tail else tail
    without_extensions = (posixpath.splitext(other)[0] for other in paths.with_stem(f"{stem}."))
    return bool(paths.ending(tail)) or any(f"/{other}".endswith(f"/{stem}") for other in without_extensions)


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
    is_telling = suffix_of(tail) in PROGRAMS or (path.name.endswith("/") and not may_be_made(path.mention))
    ended = [old for old in former.ending(tail) if not is_built(old)]
    if is_bare and ended and not (is_telling and stance_of(path.mention) is Stance.ASSERTED):
        written = case.when_written(path.mention)
        ended = [old for old in ended if written and old in written.paths]
    return ended[0] if ended else None


def _is_truly_gone(fate: Fate, rule: str) -> bool:
    """An ignored path has mostly just left git, and lives on each machine.

    Not so a program or a document that was renamed, or a program that only a wildcard ignores.
    """
    is_caught = "*" in rule and not rule.endswith(("/*", "/**")) and suffix_of(fate.path) in PROGRAMS
    is_renamed = fate.successor and suffix_of(fate.successor) == suffix_of(fate.path) in PROGRAMS | DOCUMENTS
    return bool(is_caught or is_renamed) and not is_built(fate.path)


def _code_makes_it(case: Case, path: NamedPath, fate: Fate) -> bool:
    """Code that spells a file's name reads or writes it as it runs, here or in somebody else's project."""
    tail, suffix = tail_of(path.name), suffix_of(fate.path)
    is_state = suffix not in PROGRAMS | DOCUMENTS and bool(suffix or tail.startswith("."))
    if path.shown is Shown.LINK or (fate.commit and (fate.successor or not is_state)):
        return False
    spelt = tail if fate.commit or not suffix or suffix in PROGRAMS else posixpath.basename(tail)
    return any(not user.endswith("ignore") for user in case.repository.users(spelt, own_only=True))
