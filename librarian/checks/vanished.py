"""Shows that some words were in the code when a line was written, and which commit took them out."""

from itertools import islice
from typing import NamedTuple

from librarian.checks.case import Case
from librarian.checks.claims.passages import Mention
from librarian.repository.definitions import Source
from librarian.repository.history import Commit

_MOST_FILES = 8  # among which its definition is looked for


class Removal(NamedTuple):
    commit: Commit
    before: Source  # the file that held the words, on each side of that commit
    after: Source


def removal_of(case: Case, mention: Mention, words: str, *, roughly: bool = False) -> Removal | None:
    """For words that the code lacks today. Tests and examples have names of their own, and do not count."""
    for past in case.pasts(mention, roughly=roughly):
        users = past.users(words, own_only=True)
        own = list(islice((path for path in users if words in past.source(path).text), _MOST_FILES))
        if own:
            path = next((path for path in own if _defines(past.source(path), words)), own[0])
            history = case.repository.history
            commit = history.removal(words, path)
            if not commit.id and path not in case.repository.paths and path not in history.deletions:
                return None
            if path not in case.repository.paths and (moved := history.renamed(path)):
                later = history.removal(words, moved)
                path, commit = (moved, later) if later.id else (path, commit)
            before, after = history.around(commit, path)
            return Removal(commit, Source(path, before), Source(path, after))
    return None


def _defines(source: Source, name: str) -> bool:
    return any(found.name == name for found in source.definitions)
