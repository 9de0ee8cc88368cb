"""Tells whether a path that history never knew is a claim about this repository at all."""

import posixpath
import re

from librarian.agent_files.kinds import INSTRUCTIONS
from librarian.checks.case import Case
from librarian.checks.claims.passages import Form
from librarian.checks.claims.paths import WRITTEN, NamedPath, Shown
from librarian.checks.claims.stance import is_negated, may_be_made, sentence_around
from librarian.checks.proofs.missing_paths import Fate, fate_of, the_one
from librarian.checks.proofs.places import is_hidden, opening_paths, tail_of
from librarian.repository.file_kinds import PROGRAMS, suffix_of

_NOT_A_FILE = re.compile(r"(?i)\b(?:route|endpoint|url|branch|scope|label|bucket|import)(?:e?s)?\b")


def fate_of_unknown(case: Case, path: NamedPath, places: list[str]) -> Fate | None:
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


def is_plainly_ours(case: Case, path: NamedPath, fate: Fate) -> bool:
    """Whether a path that history never knew can be nothing but a claim about this repository."""
    paths, tail = case.repository.paths, tail_of(path.name)
    first = tail.partition("/")[0]
    before, after = sentence_around(path.mention)
    is_an_agents = posixpath.basename(tail).lower() in INSTRUCTIONS
    if is_an_agents or is_hidden(tail) or path.name.startswith("../") or may_be_made(path.mention):
        return False
    if path.command is None and (_NOT_A_FILE.search(before[-40:] + after[:20]) and not suffix_of(tail)):
        return False
    is_run = path.command.words[0] == path.mention if path.command else suffix_of(tail) in ("sh", "ps1")
    if path.name.startswith("./") and is_run:
        return True
    if "/" in tail:
        start = fate.path.removesuffix(tail)
        # A plain fence mostly shows a program's output, in which `src/` may be anybody's.
        is_output = path.mention.passage.form is Form.FENCE and path.command is None
        starts_here = paths.is_folder(start + first) and not is_output
        return starts_here or bool(paths.ending(posixpath.dirname(tail)))
    if path.command or is_negated(path.mention):
        return False
    passage, suffix = path.mention.passage, suffix_of(tail)
    leads = passage.form is Form.HEADING or path.mention.start == passage.opening
    is_its_subject = leads and path.shown is Shown.CODE
    is_program = suffix in PROGRAMS and not tail.startswith(".")
    is_in_our_language = is_program and any(file.endswith(f".{suffix}") for file in paths.files)
    return bool(is_in_our_language and (fate.successor or is_its_subject)) or _has_true_fellows(case, path)


def _has_true_fellows(case: Case, path: NamedPath) -> bool:
    """Whether it opens an entry of a list whose other entries mostly open with files that are there."""
    passage = path.mention.passage
    others = opening_paths(case, (fellow for fellow in passage.fellows[:200] if fellow is not passage))
    there = sum(bool(case.repository.paths.ending(tail_of(other.name))) for other in others)
    return path.mention.start == passage.opening and there >= max(2, len(others) / 2)
