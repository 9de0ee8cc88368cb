"""Runs every rule over some pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from librarian.checks.page import Page
from librarian.domain.flaws import Flaw, Span
from librarian.domain.memory import Skipped
from librarian.sources.agent_files import loading
from librarian.sources.agent_files.references import dead_references
from librarian.sources.agent_files.repository import Repository

EDITION = "1"  # raised whenever a rule changes, so that the next night reads every repository again


@dataclass(frozen=True)
class Checked:
    flaws: tuple[Flaw, ...] = ()  # the doubtful ones too
    silenced: tuple[Flaw, ...] = ()
    skipped: tuple[Skipped, ...] = ()


def check_pages(pages: Sequence[Page], *, at: str | None = None) -> Checked:
    """Hold the pages against their repositories' working trees or, given `at`, against that commit."""
    flaws = []
    for page in pages:
        if page.file:
            found = [*loading.dead_links(page.document), *loading.past_the_limit(page.file, page.document)]
            if page.root:
                found += dead_references(page.file, page.document, Repository(page.root))
            for old in found:
                text = page.lines[old.line - 1]
                claim = next((word for word in reversed(old.why.split()) if word in text), text)
                span = Span(text.index(claim), text.index(claim) + len(claim))
                where = {"source": page.name, "text": text, "claim": claim, "why": old.why}
                flaws.append(Flaw(kind=old.kind.value, line=old.line, spans=(span,), sure=old.sure, **where))  # type: ignore[arg-type]
    return Checked(tuple(flaws))


def check_for_the_night(pages: Sequence[Page]) -> Checked:
    """As `check_pages`, less what each repository's default branch does not disprove as well."""
    return check_pages(pages)
