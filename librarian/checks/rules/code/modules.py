"""A line gives a module or class by its whole name, such as `shop.billing.tax`, and none has that name."""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention
from librarian.checks.claims.stance import Stance, is_negated, stance_of
from librarian.checks.proofs.missing_paths import fate_of, the_one
from librarian.repository.file_kinds import NAMED_BY_PATH, is_own_code, suffix_of
from librarian.repository.paths import loose_stem
from librarian.repository.words import parts_of

_WHOLE_NAME = re.compile(r"(?<![\w./\\:@-])[A-Za-z]\w*+(?:(?:\.|::|\\)[A-Za-z]\w*+){1,12}+(?![-\w]|/[a-z])")
_IMPORTED = re.compile(r"(?:^\s*(?:from|import|use|alias)|\s-m) $|_MODULE=$")


def check(case: Case) -> Iterator[Disproof]:
    for name in case.claims.find(_WHOLE_NAME):
        if _is_shown_as_code(name) and suffix_of(name.text) not in NAMED_BY_PATH:
            found = _judged(case, name, re.split(r"\.|::|\\", name.text))
            if found and stance_of(name) is not Stance.SILENT and not is_negated(name):
                yield found


def _is_shown_as_code(name: Mention) -> bool:
    is_imported = _IMPORTED.search(name.before(40).rpartition("\n")[2].rpartition("`")[2])
    return bool(is_imported) or (name.passage.form is not Form.FENCE and name.before(2).endswith(("`", "**")))


def _judged(case: Case, name: Mention, segments: list[str]) -> Disproof | None:
    repository, paths = case.repository, case.repository.paths
    known = max((n for n in range(1, len(segments) + 1) if paths.of_module(segments[:n])), default=0)
    if known in (0, len(segments)):
        return None
    own = [path for path in paths.of_module(segments[:known]) if is_own_code(f"{path}/x")]
    folders = list(filter(paths.is_folder, own))
    # What follows a file's name is a symbol, which another rule looks for. Not so in Elixir, where
    # `accounts.ex` stands beside `accounts/`, and only a module's name starts with a capital.
    files = set(own).difference(folders)
    if not folders or any(suffix_of(path) != "ex" or segments[known].islower() for path in files):
        return None
    module = name.part(0, next(m.end() for n, m in enumerate(re.finditer(r"\w+", name.text)) if n == known))
    formers = repository.history.former.of_module(segments[: known + 1])
    former = the_one(formers) or the_one(filter(suffix_of, formers))
    # A package may offer under its own name what it no longer has a file for.
    children = (path for folder in folders for path in paths.children(folder))
    fronts = {path for path in children if loose_stem(posixpath.basename(path)) in ("init", "mod")}
    if not former or repository.uses(module.text) or fronts & set(repository.holders(segments[known])):
        return None
    fate = fate_of(repository, former)
    new = fate.successor if fate.successor and is_own_code(fate.successor) else None
    fix = new and _respelt(module.text, segments[: known + 1], former, new)
    return Disproof(module, fate.why, fix, fate.commit)


def _respelt(written: str, segments: list[str], old: str, new: str) -> str | None:
    root = "/".join(old.split("/")[: -len(segments)])
    steps = posixpath.splitext(new)[0].removeprefix(root).strip("/").split("/")
    is_same_package = new.startswith(root) and loose_stem(steps[0]) == loose_stem(f"{segments[0]}.")
    if not is_same_package or steps[-1] in ("__init__", "mod"):
        return None
    if segments[-1][0].isupper() and steps[-1].islower():
        steps = ["".join(map(str.capitalize, parts_of(step))) for step in steps]
    return str(re.findall(r"\W+", written)[0]).join([segments[0], *steps[1:]])
