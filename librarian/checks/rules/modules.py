"""A line gives a module or class by its whole name, such as `shop.billing.tax`, and none has that name."""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.checks.claims.stance import Stance, is_negated, stance_of
from librarian.checks.proofs.missing import fate_of, the_one
from librarian.repository.file_kinds import is_own_code, suffix_of
from librarian.repository.paths import Paths, loose_stem
from librarian.repository.words import parts_of

_WHOLE_NAME = re.compile(r"(?<![\w./\\:@-])[A-Za-z]\w*+(?:(?:\.|::|\\)[A-Za-z]\w*+){1,12}+(?![-\w]|/[a-z])")
_IMPORTED = re.compile(r"(?:^\s*(?:from|import|use|alias)|\s-m) $")
# In these languages a module's name says where its file is.
_SUFFIXES = ("py", "ex", "php", "rb", "java", "kt", "rs")


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        for name in _names(passage):
            segments = re.split(r"\.|::|\\", name.text)
            if suffix_of(name.text) in _SUFFIXES or stance_of(name) is Stance.SILENT or is_negated(name):
                continue
            if found := _judged(case, name, segments):
                yield found


def _names(passage: Passage) -> Iterator[Mention]:
    for match in _WHOLE_NAME.finditer(passage.text):
        name = Mention(passage, *match.span())
        is_imported = _IMPORTED.search(name.before(40).rpartition("\n")[2].rpartition("`")[2])
        if is_imported or (passage.form is not Form.FENCE and name.before(1) == "`"):
            yield name


def _files(paths: Paths, segments: list[str]) -> list[str]:
    """The files and folders that these segments would name."""
    wanted = [loose_stem(f"{segment}.") for segment in segments]
    found = (path for path in paths.with_stem(f"{segments[-1]}.") if suffix_of(path) in ("", *_SUFFIXES))
    return [
        path for path in found if [loose_stem(part) for part in path.split("/")][-len(wanted) :] == wanted
    ]


def _judged(case: Case, name: Mention, segments: list[str]) -> Disproof | None:
    repository = case.repository
    known = max((n for n in range(1, len(segments) + 1) if _files(repository.paths, segments[:n])), default=0)
    folders = (
        [path for path in _files(repository.paths, segments[:known]) if is_own_code(f"{path}/x")]
        if known
        else []
    )
    # What follows a file's name is a symbol, which another rule looks for.
    if known == len(segments) or not folders or not all(map(repository.paths.is_folder, folders)):
        return None
    module = name.part(0, next(m.end() for n, m in enumerate(re.finditer(r"\w+", name.text)) if n == known))
    former = the_one(_files(repository.history.former, segments[: known + 1]))
    # A package may offer under its own name what it no longer has a file for.
    fronts = (
        p
        for folder in folders
        for p in repository.paths.children(folder)
        if loose_stem(posixpath.basename(p)) in ("init", "mod")
    )
    if not former or repository.uses(module.text) or set(fronts) & set(repository.holders(segments[known])):
        return None
    fate = fate_of(repository, former)
    if fate.successor and not is_own_code(fate.successor):
        fate = fate._replace(successor=None)
    return Disproof(
        module,
        fate.why,
        fate.successor and _respelt(module.text, segments[: known + 1], former, fate.successor),
        fate.commit,
    )


def _respelt(written: str, segments: list[str], old: str, new: str) -> str | None:
    root = "/".join(old.split("/")[: -len(segments)])
    steps = posixpath.splitext(new)[0].removeprefix(root).strip("/").split("/")
    if (
        not new.startswith(root)
        or loose_stem(steps[0]) != loose_stem(f"{segments[0]}.")
        or steps[-1] in ("__init__", "mod")
    ):
        return None
    if segments[-1][0].isupper() and steps[-1].islower():
        steps = ["".join(map(str.capitalize, parts_of(step))) for step in steps]
    return str(re.findall(r"\W+", written)[0]).join([segments[0], *steps[1:]])
