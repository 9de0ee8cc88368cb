"""An `@path` import leads to no file, so nothing is loaded."""

import os
from collections.abc import Iterator
from pathlib import Path

from librarian.agent_files.imports import imports_in
from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Mention
from librarian.checks.claims.paths import WRITTEN, is_path
from librarian.checks.proofs.missing_paths import Fate, disproof_of, fate_of
from librarian.repository.file_kinds import suffix_of


def check(case: Case) -> Iterator[Disproof]:
    if (file := case.page.file) is None:
        return
    for found in imports_in(case.page.lines):
        # `@scope/package` and `@someone` are no imports, and a file in the home is on another machine too.
        if not is_path(found.target) or suffix_of(found.target) not in WRITTEN:
            continue
        starts = {file.path.parent, file.found_as.parent.resolve()}
        paths = [Path(os.path.normpath(start / found.target)) for start in sorted(starts)]
        if found.target.startswith("/") or "*" in found.target or any(map(case.exists, paths)):
            continue
        mention, inner = case.words(found.line, found.start, found.end), case.inside(paths[0])
        if inner is None:
            if case.own_path is None and not case.page.root:
                yield Disproof(mention, f"the import leads to `{paths[0]}`, which is not there")
        elif not case.repository.ignore_rule(inner):
            yield from _in_repository(case, found.target, inner, mention)


def _in_repository(case: Case, target: str, inner: str, mention: Mention) -> Iterator[Disproof]:
    assert case.page.file
    fate = fate_of(case.repository, inner)
    if target in case.repository.paths and not fate.commit:
        # Only Claude Code's and Gemini's instructions import from their own file. Others start at the root.
        if not case.page.file.readers & {"claude", "gemini"} or case.page.file.loading.task:
            return
        why = f"an import starts at its own file, so this means `{inner}`, which is not there"
        fate = Fate(inner, why, target)
    is_alone = case.page.lines[mention.line - 1].strip(" -*") == f"@{mention.text}"
    sure = bool(fate.commit or fate.successor or is_alone or suffix_of(target) == "md")
    yield disproof_of(mention, fate, sure=sure, start=case.homes[0])
