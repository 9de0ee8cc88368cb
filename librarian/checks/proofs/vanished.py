"""Shows that some words were in the code when a line was written, and which commit took them out."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from librarian.checks.case import Case
from librarian.checks.claims.passages import Mention
from librarian.repository.definitions import Source
from librarian.repository.file_kinds import LANGUAGES, suffix_of
from librarian.repository.history import Commit, History
from librarian.repository.usage import uses

_MOST_FILES = 8  # among which its definition is looked for

Holds = Callable[[Source, str], bool]


class Removal(NamedTuple):
    commit: Commit
    before: Source  # the file that held the words, on each side of that commit
    after: Source


def removal_of(
    case: Case, mention: Mention, words: str, *, roughly: bool = False, has: Holds = uses
) -> Removal | None:
    """For words that the code lacks today. Tests and examples have names of their own, and do not count."""
    history = case.repository.history
    for past in case.pasts(mention, roughly=roughly):
        users = past.users(words, own_only=True)
        own = list(islice((path for path in users if words in past.source(path).text), _MOST_FILES))
        if own:
            own.sort(key=lambda path: suffix_of(path) not in LANGUAGES)  # a program's line says more
            path = next((path for path in own if past.source(path).defines(words)), own[0])
            names = [path] if path in case.repository.paths else history.names_of(path)
            found = (_last_use(history, words, name, has) for name in reversed(names))
            return next(filter(None, found), None)
    return None


def _last_use(history: History, words: str, path: str, has: Holds) -> Removal | None:
    for commit in history.touching(words, path):
        before, after = (Source(path, text) for text in history.around(commit, path))
        if has(before, words) and not has(after, words):
            return Removal(commit, before, after)
    return None
