"""A line imports from `@/lib/api` or the like, and the file that this meant is gone."""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.stance import Stance, is_negated, stance_of
from librarian.checks.proofs.missing_paths import fate_of, the_one
from librarian.repository.file_kinds import PROGRAMS, suffix_of
from librarian.repository.paths import Paths

_ALIASED = re.compile(r"""(?<=[`"']@/)[\w-]++(?:/[\w-]++)++(?=[`"'])""")


def check(case: Case) -> Iterator[Disproof]:
    repository = case.repository
    for name in case.claims.find(_ALIASED):
        if _meant(repository.paths, name.text) or stance_of(name) is Stance.SILENT or is_negated(name):
            continue
        former = the_one(_meant(repository.history.former, name.text))
        if former and not repository.ignore_rule(former) and not repository.uses(f"@/{name.text}"):
            fate = fate_of(repository, former)
            root = posixpath.splitext(former)[0].removesuffix(name.text)
            new = posixpath.splitext(fate.successor or "")[0].removesuffix("/index")
            fix = new.removeprefix(root) if new and new.startswith(root) else None
            yield Disproof(name, fate.why, fix, fate.commit)


def _meant(paths: Paths, name: str) -> list[str]:
    """An import leaves out the file's extension, or names its folder."""
    alike = (path for path in paths.with_stem(posixpath.basename(name)) if suffix_of(path) in ("", *PROGRAMS))
    return [path for path in alike if f"/{posixpath.splitext(path)[0]}".endswith(f"/{name}")]
