"""A line gives a runtime or a library a version that the project's own files rule out."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.passages import Form, Mention, Passage
from librarian.checks.claims.stance import is_affirmed, sentence_around
from librarian.checks.proofs.missing_paths import the_one
from librarian.repository.file_kinds import is_sample
from librarian.repository.manifests import Declared, package_key
from librarian.repository.runtimes import RUNTIMES, Pin, Runtime
from librarian.repository.words import word_set

Version = tuple[int, ...]

_VERSION = re.compile(
    r"(?<![\d.])(?<![A-UW-Za-uw-z])(\d{1,4}(?:\.\d{1,4}){0,2})(?:\.[x*])?(?![\w%]|[.,:]\d|-[a-z]+ )"
)
# What may stand between a name and its version.
_BETWEEN = re.compile(
    r"(?P<name>@?[A-Za-z.][\w./-]*+(?: [A-Za-z][\w.]*+){0,2}?)"
    r"(?:(?:\.| )[Vv]ersion|</artifactId>\s*<version)?(?:[\s*`\"':=|(@>^~≥]|version)++v?$"
)
_OR_LATER = re.compile(r"[`*]*(?:\+|,? \(?(?:or|and) (?:later|newer|higher|above|up|greater))")
# The line tells what came or changed with a version, or gives a range, not the version in use.
_OF_A_VERSION = re.compile(
    r"(?i)\b(?:since|before|after|until|below|prior to|from|in|on|for|with|under|than|to|against|supports?"
    r"|supported|compatible|upgrad\w+|migrat\w+)[\s*`]*$"
)
_AS_SUBJECT = re.compile(
    r"[+`*]* (?!(?:is )?(?:required|needed|pinned|used|installed|based))"
    r"(?:[a-z]+ed|has|had|does|is|was|requires|needs|adds|supports|uses|removes|changes|breaks)\b"
)
# "PHP 8.1 enums" and "Swift 6 strict concurrency" name what a version brought, which later ones have too.
_OF_ITS_FEATURES = re.compile(
    r"[+`*]* (?:(?:[a-z]+ )?(?:syntax|concurrency|features|style|idioms)|[a-zA-Z-]{3,}s|type hints)\b"
)
_RANGE = re.compile(r"(?:\.x)?[`*]*\s*(?:[-–/,]|to|through|and|or|→|->)\s*v?\d")


# The version after such a name is a server's or, as after an acronym, a standard's: not its client's.
_SERVERS = word_set(
    "postgres postgresql mysql mariadb sqlite sqlite3 redis valkey memcached mongodb cassandra",
    "elasticsearch opensearch kafka rabbitmq neo4j clickhouse docker kubernetes oauth openapi swagger",
    "graphql jsonschema",
)


class Claim(NamedTuple):
    names: list[str]  # the longest first
    version: Mention
    is_least: bool


def check(case: Case) -> Iterator[Disproof]:
    for passage in case.claims.passages:
        for claim in _claims(passage):
            found = _of_runtime(case, claim) or _of_library(case, claim)
            if found and is_affirmed(claim.version):
                yield found


def _claims(passage: Passage) -> Iterator[Claim]:
    text = passage.text
    for match in _VERSION.finditer(text):
        start = max(0, match.start() - 90)
        named = _BETWEEN.search(text, start, match.start())
        if named is None or _RANGE.match(text, match.end()):
            continue
        between = text[named.end("name") : match.start()]
        if "\n" in between and "<version" not in between:
            continue
        words = named["name"].removesuffix(".version").split(" ")
        names = [" ".join(words[skipped:]) for skipped in range(len(words))]
        is_least = bool(_OR_LATER.match(text, match.end())) or ">=" in between or "≥" in between
        yield Claim(names, Mention(passage, *match.span(1)), is_least)


def _is_about_another_version(claim: Claim, name: str) -> bool:
    if claim.version.passage.form is Form.FENCE:
        return False
    before = claim.version.before(200)
    lead = before[: before.rfind(name)]
    is_in_use = re.search(r"(?i)\b(?:built|written|runs?|running|based|made)\W+(?:in|on|with)[\s*`]*$", lead)
    after = sentence_around(claim.version)[1]
    return bool((_OF_A_VERSION.search(lead) and not is_in_use) or _AS_SUBJECT.match(after))


def _numbers(version: str) -> Version:
    return tuple(map(int, version.split(".")))


def _agree(first: Version, second: Version) -> bool:
    return first[: len(second)] == second[: len(first)]


def _wrong(claim: Claim, name: str, version: str | None, where: str, says: str) -> Disproof:
    fix = version and ".".join(version.split(".")[: claim.version.text.count(".") + 1])
    if version and claim.is_least and _numbers(version)[-1]:  # a least version is not rounded down
        fix = version
    group = f"{name} {claim.version.text} → {fix}" if fix else None
    return Disproof(claim.version, f"`{where}` says {says}", fix, group=group)


@lru_cache(1024)
def _runtime_called(name: str) -> Runtime | None:
    joined = name.replace(" ", "")
    return next((each for each in RUNTIMES if re.fullmatch(each.called, joined, re.IGNORECASE)), None)


def _of_runtime(case: Case, claim: Claim) -> Disproof | None:
    name = next((name for name in claim.names[-2:] if _runtime_called(name)), "")
    runtime = _runtime_called(name)
    # "go 2 steps" and "node 3" give no version.
    if runtime is None or (name.islower() and name != runtime.called and "." not in claim.version.text):
        return None
    if _is_about_another_version(claim, name) or _OF_ITS_FEATURES.match(sentence_around(claim.version)[1]):
        return None
    said, pins = _numbers(claim.version.text), _nearest(case, case.repository.pins(runtime))
    if said[0] > 1000 or not pins:  # an edition
        return None
    stated = [pin for pin in pins if not pin.is_incidental]
    if any(_agree(said, _numbers(pin.version)) for pin in stated):
        return None
    least = min((pin for pin in pins if pin.is_least), key=lambda pin: _numbers(pin.version), default=None)
    if least and said < _numbers(least.version):
        return _wrong(claim, name, least.version, least.where, least.version)
    exact = [pin for pin in stated if not pin.is_least]
    if claim.is_least or not exact or any(_agree(said, _numbers(pin.version)) for pin in pins):
        return None
    only = the_one(_numbers(pin.version)[: len(said)] for pin in exact)
    return _wrong(claim, name, exact[0].version if only else None, exact[0].where, exact[0].version)


def _nearest(case: Case, pins: Sequence[Pin]) -> list[Pin]:
    """A page of one package speaks of that package, if it has pins of its own."""
    folder = case.page.file and case.page.file.folder
    return [pin for pin in pins if folder and pin.where.startswith(folder)] or list(pins)


def _of_library(case: Case, claim: Claim) -> Disproof | None:
    name = next((name for name in claim.names if package_key(name) in case.repository.packages), None)
    if name is None or _is_about_another_version(claim, name):
        return None
    # A bare number after a word in small letters mostly counts something.
    is_marked = "." in claim.version.text or claim.version.before(1) in "v^~@=" or not name.islower()
    declared = [each for each in case.repository.packages[package_key(name)] if not is_sample(each.where)]
    declared = [each for each in declared if _base(each)]
    is_a_standard = name.isupper() and not any(name in each.name for each in declared)
    if is_a_standard or package_key(name) in _SERVERS:
        return None
    if not is_marked or not declared or any(_allows(each, claim) for each in declared):
        return None
    first = declared[0]
    only = the_one(_base(each)[: claim.version.text.count(".") + 1] for each in declared)
    return _wrong(claim, name, ".".join(map(str, only)) if only else None, first.where, first.versions)


def _base(declared: Declared) -> Version:
    found = re.match(r"(?:[\^~=>v ]*)(\d+(?:\.\d+){0,2})", declared.versions)
    return _numbers(found[1]) if found else ()


def _allows(declared: Declared, claim: Claim) -> bool:
    said, base = _numbers(claim.version.text), _base(declared)
    if _agree(said, base) or "|" in declared.versions:
        return True
    if said[0] > base[0] + 1:  # no version of this package: `vitest v8` names a coverage provider
        return True
    if said < base:
        return claim.is_least and claim.version.before(2) != ">="
    manifest = declared.where.partition(":")[0]
    is_exact = re.match(r"==?\d", declared.versions) or manifest.endswith(("xml", "proj"))
    return not is_exact and (declared.versions.startswith(">") or said[0] == base[0])
