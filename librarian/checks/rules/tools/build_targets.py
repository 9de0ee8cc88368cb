"""A command picks a package, program, feature or scheme of the project by a name that the project lacks."""

import re
from collections.abc import Iterator

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.paths import is_path
from librarian.checks.claims.stance import is_affirmed

# By the program: the file that it builds from, and the options that pick a part.
_PICKS = {
    "cargo": ("Cargo.toml", ("-p", "--package", "--bin", "--example", "--features", "--test", "--bench")),
    "pnpm": ("package.json", ("--filter", "-F")),
    "yarn": ("package.json", ("workspace",)),
    "swift": ("Package.swift", ("--product", "--target")),
    "xcodebuild": ("project.pbxproj", ("-scheme", "-target")),
    "mvn": ("pom.xml", ("-pl",)),
}
_NAME = re.compile(r"(?:@[\w-]+/)?[A-Za-z][\w-]+")
_STANDS_FOR_ANY = re.compile(r"(?i)(?:.*/)?(?:crate|package|pkg|module|feature|target|scheme)\w?")


def check(case: Case) -> Iterator[Disproof]:
    repository = case.repository
    for command in case.claims.commands:
        manifest, options = _PICKS.get(command.program, ("", ()))
        if not manifest or not repository.paths.ending(manifest) or command.has("install", "add"):
            continue
        for name in filter(None, map(command.value_of, options)):
            is_name = _NAME.fullmatch(name.text) and is_path(name.text.lstrip("@"))
            if (
                not is_name
                or _STANDS_FOR_ANY.fullmatch(name.text)
                or repository.paths.with_stem(f"{name.text}.")
            ):
                continue
            is_there = repository.holders(name.text, own_only=True) or repository.holders(name.text)
            if not is_there and is_affirmed(name):
                yield Disproof(name, f"no {manifest} has `{name.text}`, and no file is named so")
