"""The ways in which people count a project's files, declarations, packages and tests."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import LANGUAGES, is_test, suffix_of
from librarian.repository.trees import decoded

_TEST_CASE = re.compile(
    r"""^\s*(?:(?:async )?def test_|func [Tt]est|(?:it|test)(?:\(|\s+["'])"""
    r"|#\[(?:\w+::)?test\b|\[(?:Fact|Test\w*)\b|@Test\b|public function test)",
    re.MULTILINE,
)
_PARAMETRISED = re.compile(
    r"(?i)parametri[sz]e|parameterized|\.each\b|\bt\.Run\(|\[Theory|TestCase\(|dataProvider|rstest"
)
_FILES_IN, _FOLDERS_IN, _FILES_UNDER, _ENTRIES_IN = "files in", "folders in", "files under", "items in"
_EXTRA = re.compile(r"(?i)\.|_|(?:index|mod|readme|base|claude|agents)\.")


class Way(NamedTuple):
    """One way to count."""

    what: str  # as the proof says it
    count: Callable[[Repository], int]
    is_named: bool = False  # the line itself names the place, and the place is named for what is counted
    is_least: bool = False  # other ways may well count more

    def says(self, count: int) -> str:
        singular = re.sub(r"s\b", "", self.what, count=1)
        return f"there is 1 {singular}" if count == 1 else f"there are {count:,} {self.what}"


def natural_way(repository: Repository, folder: str) -> str | None:
    """By its shape, a folder holds files, folders that are built alike, or files sorted into folders."""
    paths = repository.paths
    inner = [path for path in paths.children(folder) if paths.is_folder(path)]
    if not inner:
        return _FILES_IN
    if len(inner) <= len(paths.children(folder)) / 2 or len(inner) == 1:
        return None
    names = ({posixpath.basename(path) for path in paths.children(each)} for each in inner)
    return _FOLDERS_IN if set.intersection(*names) else _FILES_UNDER


def in_folder(today: Repository, folder: str, natural: str | None = None) -> Iterator[Way]:
    for what in (_FILES_IN, _FOLDERS_IN, _FILES_UNDER, _ENTRIES_IN):
        yield Way(f"{what} `{folder}/`", partial(_count_in, today, folder, what, False), what == natural)
        yield Way(f"{what} `{folder}/`", partial(_count_in, today, folder, what, True))


def _count_in(today: Repository, folder: str, what: str, with_extras: bool, repository: Repository) -> int:
    """Extras are what people leave out: an index, a README, a test."""
    paths = repository.paths
    if folder not in paths:  # at an earlier time it may have been elsewhere
        namesakes = paths.ending(posixpath.basename(folder))
        folder = the_one(old for old in namesakes if today.history.renamed(old) == folder) or folder
    listed = paths.under(folder) if what == _FILES_UNDER else paths.children(folder)
    if what in (_FILES_IN, _FOLDERS_IN):
        listed = [path for path in listed if paths.is_folder(path) == (what == _FOLDERS_IN)]
    extras = (p for p in listed if _EXTRA.match(posixpath.basename(p)) or is_test(p.removeprefix(folder)))
    return len(listed) - (0 if with_extras else len(list(extras)))


def in_file(file: str, words: list[str]) -> Iterator[Way]:
    for word in dict.fromkeys(word.removesuffix("s") for word in words):
        yield Way(f"lines declaring a `{word}` in `{file}`", partial(_count_declarations, file, word))


def _count_declarations(file: str, word: str, repository: Repository) -> int:
    declares = rf"(?im)^[^\n\"']{{0,120}}?(?<![a-z]){re.escape(word)}(?:\s*[(<{{]|\s+\w+\s*[:=({{])"
    return len(re.findall(declares, repository.source(file).code))


def count_manifests(repository: Repository) -> int:
    own = (path for path in repository.manifests if not path.endswith((".txt", ".props", ".resolved")))
    return len({posixpath.dirname(path) for path in own if "/" in path})


def tests_in(place: str) -> Way:
    def count(repository: Repository) -> int:
        return sum(len(_TEST_CASE.findall(text)) for text in _test_texts(repository, place))

    return Way(f"test functions in `{place}`" if place else "test functions", count, is_least=True)


def _test_texts(repository: Repository, place: str) -> Iterator[str]:
    files = [place] if place in repository.paths.files else repository.paths.under(place)
    tests = (
        path for path in files if suffix_of(path) in LANGUAGES and (is_test(path) or path.endswith(".rs"))
    )
    return (decoded(data) for _, data in repository.tree.read(tests))


def has_parametrised_tests(repository: Repository) -> bool:
    return any(_PARAMETRISED.search(text) for text in _test_texts(repository, ""))
