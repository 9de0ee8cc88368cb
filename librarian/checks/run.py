"""Runs every rule over some pages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from librarian.checks.page import Page
from librarian.domain.errors import BadInput
from librarian.domain.flaws import Flaw
from librarian.domain.memory import Skipped
from librarian.repository.state import default_commit


@dataclass(frozen=True)
class Checked:
    flaws: tuple[Flaw, ...] = ()  # the doubtful ones too
    silenced: tuple[Flaw, ...] = ()
    skipped: tuple[Skipped, ...] = ()


def check_for_the_night(pages: Sequence[Page]) -> Checked:
    """As `check_pages`, less what each repository's default branch does not disprove as well."""
    return check_pages(pages, at_night=True)


def check_pages(pages: Sequence[Page], *, at: str | None = None, at_night: bool = False) -> Checked:
    """Hold the pages against their repositories' working trees or, given `at`, against that commit."""
    by_root: dict[Path | None, list[Page]] = defaultdict(list)
    skipped: list[Skipped] = []
    for page in pages:
        try:
            by_root[page.root] += [] if page.is_excluded else [page]
        except BadInput as error:
            skipped.append(Skipped(page.name, error.message))
    heard: list[Flaw] = []
    silenced: list[Flaw] = []
    for root, own in by_root.items():
        from librarian.checks.flaws import flaws_in, open_repository  # a quiet night imports no rule

        repository = open_repository(root, at, own) if root else None
        if root and repository is None:
            why = "git is missing, or cannot read the repository"
            skipped.append(Skipped(f"the claims about {root}", why))
        default = default_commit(root) if root and repository and at_night else None
        for page in own:
            for flaw in flaws_in(page, repository, default, skipped, at_night=at_night):
                (silenced if page.silences(flaw.kind, flaw.line) else heard).append(flaw)
    return Checked(tuple(heard), tuple(silenced), tuple(skipped))
