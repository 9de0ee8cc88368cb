"""A line counts something that the repository has more or fewer of.

"12 tools" can be counted in many ways. The one used is the one that gave 12 when the line was written.
"""

import posixpath
import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Mention
from librarian.checks.claims.stance import is_affirmed
from librarian.checks.proofs.missing_paths import the_one
from librarian.checks.proofs.places import drawn_places, folders_above, locate, opening_paths
from librarian.checks.proofs.ways_to_count import (
    Way,
    count_manifests,
    has_parametrised_tests,
    in_file,
    in_folder,
    natural_way,
    tests_in,
)
from librarian.repository.file_kinds import is_sample, is_test, suffix_of
from librarian.repository.words import parts_of, word_set

_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COUNT = re.compile(
    rf"(?<![\w.,~≈<>≥≤$#/–-])(?P<number>[1-9]\d{{0,2}}(?:,?\d{{3}})?|(?i:{'|'.join(_NUMBERS[2:])}))[*]*"
    r"(?P<words>(?: [`*]*[A-Za-z][\w<>-]*+[`*]*){1,4})"
)
_ROUGH = re.compile(
    r"(?i)\b(?:about|around|approx\w*|roughly|over|under|nearly|least|most|max\w*|min\w*|than|to|or|of"
    r"|top|first|last|next|other|these|those|phase|step|tier|level|version|v)\W*$"
)
_STOP = word_set("of in for to and or per with that which are is was has as across plus this its each from")
_UNITS = word_set("second minute hour day week month year line space char character byte time way step ms")
_NEAR = 40  # characters between a count and the path that it counts in
_SMALL = 3
_MOST_FOLDERS = 4  # of one name; with more, the noun does not say which is meant


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        drawing = case.claims.drawings.get(passage)
        drawn = {entry.name.line: place for entry, place in drawn_places(case, drawing)} if drawing else {}
        for match in _COUNT.finditer(passage.text):
            number = Mention(passage, *match.span("number"))
            words = _counted(match["words"], is_one=number.text == "1")
            if not words or _ROUGH.search(number.before(20)):
                continue
            ways = list(_ways(case, number, words, drawn))
            if ways and is_affirmed(number) and (found := _judged(case, number, ways)):
                yield found


def _counted(following: str, *, is_one: bool) -> list[str]:
    """The words after a number, up to the noun that it counts. Empty if that is a unit."""
    words = re.findall(r"[A-Za-z][\w-]*", re.sub(r"<\w*>", "", following))
    for count, word in enumerate(words, 1):
        if word.lower() in _STOP or _singular(word) in _UNITS:
            break
        if is_one or word.lower().endswith("s"):
            return words[:count]
    return []


def _singular(noun: str) -> str:
    return re.sub(r"ies$", "y", noun.lower()).removesuffix("s")


def _value(number: Mention) -> int:
    text = number.text.lower()
    return _NUMBERS.index(text) if text in _NUMBERS else int(text.replace(",", ""))


def _judged(case: Case, number: Mention, ways: list[Way]) -> Disproof | None:
    said = _value(number)
    today = {way: way.count(case.repository) for way in ways}
    if said in today.values():
        return None
    written = case.when_written(number)
    right_then = [way for way in ways if written and today[way] and way.count(written) == said]
    if right_then:
        now = the_one(today[way] for way in right_then)
        way = right_then[0]
        why = f"{way.says(today[way])}, and there were {said:,} when this was written"
        return Disproof(number, why, _spelt(now, number.text) if now else None)
    # A runner counts each case of a parametrised test, so it never counts fewer than there are functions.
    for way in ways:
        if way.is_least and written and 0.9 * said <= way.count(written) <= 1.05 * said < today[way]:
            is_exact = not has_parametrised_tests(case.repository)
            fix = _spelt(today[way], number.text) if is_exact else None
            return Disproof(number, way.says(today[way]), fix)
    if named := [way for way in ways if way.is_named and today[way]]:
        return Disproof(number, named[0].says(today[named[0]]), _spelt(today[named[0]], number.text))
    return None


def _spelt(count: int, like: str) -> str:
    if like[0].isdigit() or count >= len(_NUMBERS):
        return f"{count:,}" if "," in like else str(count)
    return _NUMBERS[count].capitalize() if like.istitle() else _NUMBERS[count]


def _ways(case: Case, number: Mention, words: list[str], drawn: dict[int, str]) -> Iterator[Way]:
    paths, noun = case.repository.paths, _singular(words[-1])
    beside = _places_beside(case, number, drawn)
    if noun == "test":
        yield from map(tests_in, [place for place in beside if is_test(f"{place}/")] or [""])
        return
    solutions = [path for path in paths.children("") if suffix_of(path) in ("sln", "slnx")]
    if noun == "project" and solutions:
        yield Way(f"projects in `{solutions[0]}`", lambda at: at.source(solutions[0]).text.count('sproj"'))
    elif noun in ("project", "package", "crate", "module"):
        yield Way(f"{noun}s with a manifest", count_manifests)
    called = {noun, f"{noun}s", words[-1].lower()}
    named = [p for p in beside if paths.is_folder(p) and called & set(parts_of(posixpath.basename(p)))]
    # Only an entry that is about the folder surely counts all of it.
    is_drawn = number.passage in case.claims.drawings
    is_its_entry = is_drawn or bool(opening_paths(case, [number.passage]))
    for folder in named:
        natural = natural_way(case.repository, folder) if is_its_entry else None
        yield from in_folder(case.repository, folder, natural)
    if named:
        return
    if is_drawn and _value(number) > _SMALL and any(map(paths.is_folder, beside)):
        yield from in_folder(case.repository, beside[0])
        return
    namesakes = [path for name in sorted(called) for path in paths.with_stem(name) if paths.is_folder(path)]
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
        yield from in_folder(case.repository, folder)
    for file in sorted(paths.files.intersection(beside)):
        yield from in_file(file, words)


def _places_beside(case: Case, number: Mention, drawn: dict[int, str]) -> list[str]:
    """The files and folders that the count's own line names."""
    passage = number.passage
    if passage in case.claims.drawings:
        place = drawn.get(number.line)
        return [place] if place and place in case.repository.paths else []
    named = [
        path
        for path in case.claims.paths[passage]
        if path.mention.line == number.line
        and path.mention.start - _NEAR < number.start < path.mention.end + _NEAR
    ]
    nearest = sorted(named, key=lambda path: abs(path.mention.start - number.start))[:2]
    return list(filter(None, (locate(case, path) for path in nearest)))
