"""A line names a Gradle project, such as `:core:network`, whose folder is gone."""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Mention
from librarian.checks.claims.stance import Stance, stance_of
from librarian.checks.proofs.missing_paths import fate_of

_PROJECT = re.compile(r"(?<=[\s`\"])(?::[A-Za-z][\w-]*+)++")  # it may end in a task
_SETTINGS = re.compile(r"(?:^|/)settings\.gradle(?:\.kts)?$")


def check(case: Case) -> Iterator[Disproof]:
    for name in case.claims.find(_PROJECT):
        settings = case.repository.paths.named(_SETTINGS)
        found = _judged(case, name, settings[0]) if settings else None
        if found and stance_of(name) is not Stance.SILENT:
            yield found


def _judged(case: Case, name: Mention, settings: str) -> Disproof | None:
    repository, root = case.repository, posixpath.dirname(settings)
    included = re.findall(r"""["']:?([\w:-]+)["']""", repository.source(settings).code)
    segments = name.text.split(":")[1:]
    for steps in (segments, segments[:-1]):
        if ":".join(steps) in included:
            return None
        folder = posixpath.join(root, *steps)
        scripts = (f"{folder}/build.gradle", f"{folder}/build.gradle.kts")
        if steps and folder not in repository.paths and any(map(repository.history.deletions.get, scripts)):
            fate = fate_of(repository, folder)
            new = (fate.successor or "").removeprefix(root).strip("/").replace("/", ":")
            project = name.part(0, len(":".join(steps)) + 1)
            return Disproof(project, fate.why, f":{new}" if new in included else None, fate.commit)
    return None
