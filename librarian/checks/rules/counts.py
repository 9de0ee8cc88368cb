"""A line counts something that the repository has more or fewer of.

There are many ways to count "12 tools". The one that is used is the one that gave 12 when the line was written.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.checks.claims.stance import Stance, is_negated, stance_of
from librarian.checks.missing import the_one
from librarian.checks.places import drawn_places, folders_above, locate
from librarian.repository.facts import Repository
from librarian.repository.file_kinds import LANGUAGES, is_sample, is_test, suffix_of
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
_NOT_COUNTED = re.compile(r"(?i)\.|_|(?:index|mod|readme|base|claude|agents)\.")
_MOST_FOLDERS = 4  # of one name; with more, the noun does not say which is meant


class Way(NamedTuple):
    """One way to count."""

    what: str  # as the proof says it
    count: Callable[[Repository], int]
    is_named: bool = False  # the line itself names the place, and the place is named for what is counted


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


def _judged(case: Case, number: Mention, ways: list[Way]) -> Disproof | None:
    text = number.text.lower()
    said = _NUMBERS.index(text) if text in _NUMBERS else int(text.replace(",", ""))
    today = {way: way.count(case.repository) for way in ways}
    if not ways or said in today.values():
        return None
    written = case.when_written(number)
    right_then = [way for way in ways if written and today[way] and way.count(written) == said]
    if right_then:
        now = the_one(today[way] for way in right_then)
        why = f"there are {today[right_then[0]]:,} {right_then[0].what}, and there were {said:,} when this was written"
        return Disproof(number, why, now and _spelt(now, number.text))
    if named := [way for way in ways if way.is_named and today[way]]:
        return Disproof(number, f"there are {today[named[0]]:,} {named[0].what}", None)
    return None


def _spelt(count: int, like: str) -> str:
    if like[0].isdigit() or count >= len(_NUMBERS):
        return f"{count:,}" if "," in like else str(count)
    return _NUMBERS[count].capitalize() if like.istitle() else _NUMBERS[count]


def _ways(case: Case, number: Mention, words: list[str]) -> Iterator[Way]:
    paths, noun = case.repository.paths, _singular(words[-1])
    beside = _places_beside(case, number)
    if noun == "test":
        for folder in [place for place in beside if is_test(f"{place}/")] or [""]:
            yield _tests_in(folder)
        return
    if noun in ("project", "package", "crate", "module"):
        yield Way(f"{noun}s with a manifest", _count_manifests)
    called = {noun, f"{noun}s", words[-1].lower()}
    namesakes = [path for name in sorted(called) for path in paths.ending(name) if paths.is_folder(path)]
    namesakes = [path for path in namesakes if not is_sample(path) and not is_test(f"{path}/")]
    for place in beside:
        if paths.is_folder(place):
            yield from _in_folder(place, is_named=bool(called & set(parts_of(posixpath.basename(place)))))
        else:
            yield from _in_file(case, place, words)
    for folder in namesakes if len(namesakes) <= _MOST_FOLDERS else ():
        yield from _in_folder(folder, is_named=False)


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
    named = [path for path in case.claims.paths[passage] if path.mention.line == number.line]
    nearest = sorted(named, key=lambda path: abs(path.mention.start - number.start))[:2]
    return list(filter(None, (locate(case, path) for path in nearest)))


def _in_folder(folder: str, *, is_named: bool) -> Iterator[Way]:
    def counting(what: str, listed: Callable[[Repository], list[str]]) -> Iterator[Way]:
        def proper(repository: Repository) -> int:
            own = (path.removeprefix(folder) for path in listed(repository))
            return sum(not _NOT_COUNTED.match(posixpath.basename(path)) and not is_test(path) for path in own)

        yield Way(f"{what} `{folder}/`", proper, is_named)
        yield Way(f"{what} `{folder}/`", lambda repository: len(listed(repository)), is_named)

    yield from counting("entries in", lambda at: at.paths.children(folder))
    yield from counting(
        "folders in", lambda at: [p for p in at.paths.children(folder) if at.paths.is_folder(p)]
    )
    yield from counting("files in", lambda at: [p for p in at.paths.children(folder) if p in at.paths.files])
    yield from counting("files under", lambda at: at.paths.under(folder))


def _in_file(case: Case, file: str, words: list[str]) -> Iterator[Way]:
    """The lines of a file that start or declare one of the things."""
    for word in dict.fromkeys(word.removesuffix("s") for word in words):
        pattern = re.compile(
            rf"(?i)^[^\n\"']*?(?<![a-z]){re.escape(word)}(?:\s*[(<{{]|\s+\w+\s*[:=({{])", re.MULTILINE
        )
        yield Way(f"of `{word}` in `{file}`", lambda at, p=pattern: len(p.findall(at.source(file).code)))


def _count_manifests(repository: Repository) -> int:
    own = (path for path in repository.manifests if "/" in path and not path.endswith((".txt", ".props")))
    return len({posixpath.dirname(path) for path in own})


def _tests_in(folder: str) -> Way:
    def count(repository: Repository) -> int:
        files = [folder] if folder in repository.paths.files else repository.paths.under(folder)
        tests = (
            path for path in files if suffix_of(path) in LANGUAGES and (is_test(path) or path.endswith(".rs"))
        )
        return sum(
            len(_TEST_CASE.findall(data.decode(errors="replace"))) for _, data in repository.tree.read(tests)
        )

    return Way(f"test functions in `{folder}`" if folder else "test functions", count)
