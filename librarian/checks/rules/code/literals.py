"""A route, option, name, port or threshold has left the code since the line was written."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Mention, Passage
from librarian.checks.claims.paths import WRITTEN
from librarian.checks.claims.stance import is_affirmed
from librarian.checks.proofs.successors import replaced_in_place
from librarian.checks.proofs.vanished import removal_of
from librarian.repository.file_kinds import LANGUAGES, suffix_of

_LITERAL = re.compile(
    r"(?:(?:GET|POST|PUT|PATCH|DELETE) )?(/[a-z][\w/-]{3,})"  # a route
    r"|(--[a-z][\w-]{2,}(?:=[\w,.-]+)?)(?: .*)?"  # an option
    r"|(@?[a-z][a-z0-9]*(?:[-:/][a-z0-9][a-z0-9.]*)+)"  # the name of a job, an image, an event, a model
)
_DEFAULT = re.compile(r"(?i)\bdefaults?(?: to| is)?\W{1,4}(0\.\d\d+)(?![\d.]\d|\w)")
_PORT = re.compile(r"(?i)(?:\bports?\W{1,6}|\blocalhost:|\b127\.0\.0\.1:)([1-9]\d{3,4})(?![\d.]\d|\w)")


def check(case: Case) -> Iterator[Disproof]:
    repository, paths = case.repository, case.repository.paths
    for passage in case.claims.passages:
        for mention, shape in _literals(passage):
            words = mention.text
            if suffix_of(words) in WRITTEN or repository.uses(words) or paths.ending(words.strip("/")):
                continue
            if is_affirmed(mention) and (found := _vanished(case, mention, shape)):
                yield found


def _literals(passage: Passage) -> Iterator[tuple[Mention, str]]:
    """Each with a pattern of what could replace it."""
    for span in passage.code_spans:
        if (match := _LITERAL.fullmatch(span.text)) and match.lastindex and len(span.text) < 100:
            yield span.part(*match.span(match.lastindex)), r"[\w@/:=,.-]+"
    yield from ((port, r"\d+") for port in passage.find(_PORT))
    yield from ((default, r"[\d.]+") for default in passage.find(_DEFAULT))


def _vanished(case: Case, mention: Mention, shape: str) -> Disproof | None:
    removal = removal_of(case, mention, mention.text)
    if removal is None:
        return None
    commit, before, after = removal
    new = replaced_in_place(mention.text, before.text, after.text, shape)
    # An option in a script or a workflow is another program's, which has it still.
    if mention.text.startswith("--") and LANGUAGES.get(suffix_of(before.path), "bash") == "bash" and not new:
        return None
    if new and not mention.text.endswith(new) and new in case.repository.source(after.path).text:
        why = f"`{before.path}` changed `{mention.text}` to `{new}` in {commit.named}"
        return Disproof(mention, why, new, commit)
    # A route or a name may now be put together from parts, so its last part is enough to keep it.
    last = re.split(r"[/:=]", mention.text.rstrip("/"))[-1].lstrip("-")
    if case.repository.uses(last) or case.repository.paths.with_stem(f"{last}."):
        return None
    why = f"no code has `{mention.text}`, which left `{before.path}` in {commit.named}"
    return Disproof(mention, why, None, commit, group=f"{mention.text} is gone")
