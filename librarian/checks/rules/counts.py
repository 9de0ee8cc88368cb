"""A line counts something that the repository has more or fewer of.

There are many ways to count "12 tools". The one that is used is the one that gave 12 when the line was written.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Mention
from librarian.checks.claims.stance import Stance, is_negated, stance_of
from librarian.checks.missing import the_one
from librarian.checks.places import drawn_places, folders_above, locate
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import LANGUAGES, is_sample, is_test, suffix_of
from librarian.repository.trees import decoded
from librarian.repository.words import parts_of

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_COUNT = re.compile(
    rf"(?<![\w.,~≈<>≥≤$#/–-])(?P<number>[1-9]\d{{0,2}}(?:,?\d{{3}})?|(?i:{'|'.join(_NUMBERS[2:])}))[*]*"
    r"(?P<words>(?: [`*]*[A-Za-z][\w<>-]*+[`*]*){1,4})"
)
_ROUGH = re.compile(
    r"(?i)\b(?:about|around|approx\w*|roughly|over|under|nearly|least|most|max\w*|min\w*|than|to|or|of|top|first"
    r"|last|next|other|these|those|phase|step|tier|level|version|v)\W*$"
)
_STOP = frozenset(
    "of in for to and or per with that which are is was has as across plus this its each from".split()
)
_UNITS = frozenset(
    "second minute hour day week month year line space char character byte time way step ms".split()
)
_TEST_CASE = re.compile(
    r"""^\s*(?:(?:async )?def test_|func [Tt]est|(?:it|test)(?:\(|\s+["'])|#\[(?:\w+::)?test\b|\[(?:Fact|Test\w*)\b"""
    r"|@Test\b|public function test)",
    re.MULTILINE,
)
_PARAMETRISED = re.compile(
    r"(?i)parametri[sz]e|parameterized|\.each\b|\bt\.Run\(|\[Theory|TestCase\(|dataProvider|rstest"
)
_FILES_IN, _FOLDERS_IN, _FILES_UNDER, _ENTRIES_IN = "files in", "folders in", "files under", "entries in"
_EXTRA = re.compile(r"(?i)\.|_|(?:index|mod|readme|base|claude|agents)\.")
_NEAR = 40  # characters between a count and the path that it counts in
_SMALL = 3
_MOST_FOLDERS = 4  # of one name; with more, the noun does not say which is meant


class Way(NamedTuple):
    """One way to count."""

    what: str  # as the proof says it
    count: Callable[[Repository], int]
    is_named: bool = False  # the line itself names the place, and the place is named for what is counted
    is_least: bool = False  # other ways may well count more


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        for match in _COUNT.finditer(passage.text):
            number = Mention(passage, *match.span("number"))
            words = re.findall(r"[A-Za-z][\w-]*", re.sub(r"<\w*>", "", match["words"]))
            words = words[: next((at for at, word in enumerate(words) if word.lower() in _STOP), len(words))]
            nouns = [word for word in words if word.lower().endswith("s")][:1] or words[:1] * (
                number.text == "1"
            )
            if not nouns or _singular(nouns[0]) in _UNITS or _ROUGH.search(number.before(20)):
                continue
            if stance_of(number) is Stance.ASSERTED and not is_negated(number):
                words = words[: words.index(nouns[0]) + 1]
                if found := _judged(case, number, list(_ways(case, number, words))):
                    yield found


def _singular(noun: str) -> str:
    return re.sub(r"ies$", "y", noun.lower()).removesuffix("s")


def _value(number: Mention) -> int:
    text = number.text.lower()
    return _NUMBERS.index(text) if text in _NUMBERS else int(text.replace(",", ""))


def _judged(case: Case, number: Mention, ways: list[Way]) -> Disproof | None:
    said = _value(number)
    today = {way: way.count(case.repository) for way in ways}
    if not ways or said in today.values():
        return None
    written = case.when_written(number)
    right_then = [way for way in ways if written and today[way] and way.count(written) == said]
    if right_then:
        now = the_one(today[way] for way in right_then)
        why = f"there are {today[right_then[0]]:,} {right_then[0].what}, and there were {said:,} when this was written"
        return Disproof(number, why, now and _spelt(now, number.text))
    # A runner counts each case of a parametrised test, so it never counts fewer than there are functions.
    for way in ways if written else ():
        if way.is_least and written and 0.9 * said <= way.count(written) <= 1.05 * said < today[way]:
            is_exact = not any(_PARAMETRISED.search(text) for text in _test_texts(case.repository, ""))
            fix = _spelt(today[way], number.text) if is_exact else None
            return Disproof(number, f"there are {today[way]:,} {way.what}", fix)
    if named := [way for way in ways if way.is_named and today[way]]:
        return Disproof(
            number, f"there are {today[named[0]]:,} {named[0].what}", _spelt(today[named[0]], number.text)
        )
    return None


def _spelt(count: int, like: str) -> str:
    if like[0].isdigit() or count >= len(_NUMBERS):
        return f"{count:,}" if "," in like else str(count)
    return _NUMBERS[count].capitalize() if like.istitle() else _NUMBERS[count]


def _ways(case: Case, number: Mention, words: list[str]) -> Iterator[Way]:
    paths, noun = case.repository.paths, _singular(words[-1])
    beside = _places_beside(case, number)
    if noun == "test":
        yield from map(_tests_in, [place for place in beside if is_test(f"{place}/")] or [""])
        return
    solutions = [path for path in paths.children("") if suffix_of(path) in ("sln", "slnx")]
    if noun == "project" and solutions:
        yield Way(f"projects in `{solutions[0]}`", lambda at: at.source(solutions[0]).text.count('sproj"'))
    elif noun in ("project", "package", "crate", "module"):
        yield Way(f"{noun}s with a manifest", _count_manifests)
    called = {noun, f"{noun}s", words[-1].lower()}
    named = [p for p in beside if paths.is_folder(p) and called & set(parts_of(posixpath.basename(p)))]
    for folder in named:
        yield from _in_folder(folder, _natural_way(case.repository, folder))
    if named:
        return
    if (
        number.passage in case.claims.drawings
        and _value(number) > _SMALL
        and any(map(paths.is_folder, beside))
    ):
        yield from _in_folder(beside[0])
        return
    namesakes = [path for name in sorted(called) for path in paths.ending(name) if paths.is_folder(path)]
    namesakes = [path for path in namesakes if not is_sample(path) and not is_test(f"{path}/")]
    for above in (*beside, *folders_above(case, number.passage), case.homes[0]):
        if near := [
            path for path in namesakes if f"{above}/".startswith(f"{path}/") or path.startswith(f"{above}/")
        ]:
            namesakes = near
            break
    # A small number would too often match by chance a folder that is not named for the things.
    others = filter(paths.is_folder, beside) if _value(number) > _SMALL else ()
    for folder in (namesakes if len(namesakes) <= _MOST_FOLDERS else []) or others:
        yield from _in_folder(folder)
    for file in paths.files.intersection(beside):
        yield from _in_file(file, words)


def _places_beside(case: Case, number: Mention) -> list[str]:
    """The files and folders that the count's own line names."""
    passage = number.passage
    if passage in case.claims.drawings:
        drawn = drawn_places(case, case.claims.drawings[passage])
        return [
            place
            for entry, place in drawn
            if entry.name.line == number.line and place in case.repository.paths
        ]
    named = [
        path
        for path in case.claims.paths[passage]
        if path.mention.line == number.line
        and path.mention.start - _NEAR < number.start < path.mention.end + _NEAR
    ]
    nearest = sorted(named, key=lambda path: abs(path.mention.start - number.start))[:2]
    return list(filter(None, (locate(case, path) for path in nearest)))


def _natural_way(repository: Repository, folder: str) -> str:
    """What a folder holds, by its shape: files, folders that are built alike, or files sorted into folders."""
    paths = repository.paths
    inner = [
        set(map(posixpath.basename, paths.children(p))) for p in paths.children(folder) if paths.is_folder(p)
    ]
    return _FILES_IN if not inner else _FOLDERS_IN if set.intersection(*inner) else _FILES_UNDER


def _in_folder(folder: str, natural: str | None = None) -> Iterator[Way]:
    for what in (_FILES_IN, _FOLDERS_IN, _FILES_UNDER, _ENTRIES_IN):
        yield Way(f"{what} `{folder}/`", partial(_count_in, folder, what, False), what == natural)
        yield Way(f"{what} `{folder}/`", partial(_count_in, folder, what, True))


def _count_in(folder: str, what: str, with_extras: bool, repository: Repository) -> int:
    """Extras are what people leave out: an index, a README, a test."""
    paths = repository.paths
    if folder not in paths:  # at an earlier time it may have been elsewhere
        folder = the_one(paths.ending(posixpath.basename(folder))) or folder
    listed = paths.under(folder) if what == _FILES_UNDER else paths.children(folder)
    if what in (_FILES_IN, _FOLDERS_IN):
        listed = [path for path in listed if paths.is_folder(path) == (what == _FOLDERS_IN)]
    extras = (p for p in listed if _EXTRA.match(posixpath.basename(p)) or is_test(p.removeprefix(folder)))
    return len(listed) - (0 if with_extras else len(list(extras)))


def _in_file(file: str, words: list[str]) -> Iterator[Way]:
    for word in dict.fromkeys(word.removesuffix("s") for word in words):
        yield Way(f"lines that declare a `{word}` in `{file}`", partial(_count_declarations, file, word))


def _count_declarations(file: str, word: str, repository: Repository) -> int:
    declares = rf"(?im)^[^\n\"']{{0,120}}?(?<![a-z]){re.escape(word)}(?:\s*[(<{{]|\s+\w+\s*[:=({{])"
    return len(re.findall(declares, repository.source(file).code))


def _count_manifests(repository: Repository) -> int:
    own = (path for path in repository.manifests if "/" in path and not path.endswith((".txt", ".props")))
    return len({posixpath.dirname(path) for path in own})


def _tests_in(place: str) -> Way:
    def count(repository: Repository) -> int:
        return sum(len(_TEST_CASE.findall(text)) for text in _test_texts(repository, place))

    return Way(f"test functions in `{place}`" if place else "test functions", count, is_least=True)


def _test_texts(repository: Repository, place: str) -> Iterator[str]:
    files = [place] if place in repository.paths.files else repository.paths.under(place)
    tests = (
        path for path in files if suffix_of(path) in LANGUAGES and (is_test(path) or path.endswith(".rs"))
    )
    return (decoded(data) for _, data in repository.tree.read(tests))
