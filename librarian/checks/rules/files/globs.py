"""A line gives a glob that matches nothing."""

import posixpath
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.paths import WRITTEN, NamedPath
from librarian.checks.claims.stance import Stance, is_negated, stance_of
from librarian.checks.proofs.places import folders_above, is_built, is_hidden, places_of, tail_of
from librarian.repository.file_kinds import suffix_of


def check(case: Case) -> Iterator[Disproof]:
    return filter(None, (_glob(case, path) for path in case.claims.all_paths() if "*" in path.name))


def _glob(case: Case, path: NamedPath) -> Disproof | None:
    repository, tail = case.repository, tail_of(path.name)
    fixed = posixpath.dirname(tail.partition("*")[0])
    if not fixed or path.name.startswith(("/", "../")) or is_built(tail):
        return None
    if repository.paths.matching(tail) != [] or (stance := stance_of(path.mention)) is Stance.SILENT:
        return None
    places = [place.replace("*", "x") for place in places_of(case, path)]
    if any(map(repository.may_have, places)) or any(map(repository.ignore_rule, places[-3:])):
        return None
    if former := repository.history.former.matching(tail):
        commit = repository.history.deletion_of(*former)
        why = f"nothing has matched `{tail}` since {commit.named}"
        return Disproof(path.mention, why, _one_deeper(case, path), commit)
    starts = [*folders_above(case, path.mention.passage), *case.homes]
    is_rooted = any(repository.paths.is_folder(posixpath.join(start, fixed)) for start in starts)
    is_plain = stance is Stance.ASSERTED and suffix_of(tail) in WRITTEN and not is_negated(path.mention)
    # Outside a command, people write `src/*.py` for the files below it too.
    below = f"{fixed}/**/{posixpath.basename(tail)}"
    if is_rooted and (path.command or not repository.paths.matching(below)):
        fix = _one_deeper(case, path)
        return Disproof(path.mention, f"nothing matches `{tail}`", fix, sure=is_plain and not is_hidden(tail))
    return None


def _one_deeper(case: Case, path: NamedPath) -> str | None:
    """The glob for files that have all been sorted into sub-folders."""
    folder, name = posixpath.split(path.name)
    one = case.repository.paths.matching(f"{tail_of(folder)}/*/{name}")
    any_depth = case.repository.paths.matching(f"{tail_of(folder)}/**/{name}")
    return f"{folder}/*/{name}" if one and one == any_depth else None
