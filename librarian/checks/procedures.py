"""How sure a finding in a skill, a command or a subagent can be."""

import posixpath

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form
from librarian.checks.registry import Rule


def is_about_this_repository(case: Case, rule: Rule, disproof: Disproof) -> bool:
    if disproof.commit or rule.kind == "wrong_line":  # it was true here once
        return True
    if rule.kind in ("wrong_version", "wrong_value"):
        return disproof.mention.passage.form is not Form.FENCE
    if rule.name not in ("paths", "globs", "imports") or not case.has_repository:
        return False
    # A path that starts in one of the project's folders, or beside the file itself.
    folder = posixpath.dirname(disproof.mention.text)
    places = (posixpath.normpath(posixpath.join(home, folder)) for home in case.homes)
    return bool(
        disproof.replacement or (folder and any(p == "." or p in case.repository.paths for p in places))
    )
