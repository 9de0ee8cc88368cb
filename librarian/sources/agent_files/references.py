"""Lines that name a path, a `make` target or a package script that their repository lacks."""

import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from librarian.sources.agent_files.document import Document
from librarian.sources.agent_files.flaws import FindingKind, Flaw
from librarian.sources.agent_files.kinds import INDEX, AgentFile
from librarian.sources.agent_files.mentions import Mention, mentions
from librarian.sources.agent_files.repository import Repository
from librarian.sources.folders import NOT_ENTERED

_CODE = re.compile(
    r".+\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|c|cc|cpp|h|hpp|cs|php|sh|ps1|sql|vue|svelte|exs?|proto|tf)"
)
_WRITTEN = re.compile(rf"{_CODE.pattern}|.+\.(?:mdx?|rst|txt|ya?ml|toml|jsonc?|ini|cfg|conf|s?css|html|xml)")
_USUAL_FOLDERS = re.compile(r"src|lib|apps?|docs?|scripts?|tests?|config|packages|cmd|internal|pkg|tools|bin")
_MADE = NOT_ENTERED | {"dist", "build", "out", "target", "coverage", "tmp", "temp", "logs", "vendor"}

Verdict = tuple[str, bool] | None
"""Why it is dead and whether that is sure, or None."""


def dead_references(file: AgentFile, document: Document, repository: Repository) -> Iterator[Flaw]:
    """Sure where history shows that the thing was there, or where the line leaves no doubt of its meaning."""
    homes = (file.path.parent, file.found_as.parent.resolve(), repository.root / (file.folder or ""))
    inside = [home for home in homes if home.is_relative_to(repository.root)]
    bases = list(dict.fromkeys([*(home.relative_to(repository.root).as_posix() for home in inside), "."]))
    missing: list[tuple[Mention, list[str]]] = []
    verdicts: list[tuple[Mention, Verdict]] = []
    for mention in mentions(document):
        if mention.kind == "target":
            verdicts.append((mention, _target(mention, repository)))
        elif mention.kind == "script":
            verdicts.append((mention, _script(mention, repository)))
        elif not (mention.kind == "link" and file.path.name == INDEX):  # an index has its own check
            places = [posixpath.normpath(f"{base}/{mention.name}") for base in bases]
            places = [place for place in places if not place.startswith("..")]
            beside = os.path.lexists(file.path.parent / mention.name)
            if places and not beside and not _may_exist(mention, places, repository):
                missing.append((mention, places))
    ignored = repository.ignored({place for _, places in missing for place in places})
    verdicts += [(m, _path(m, places, repository)) for m, places in missing if ignored.isdisjoint(places)]
    for mention, verdict in verdicts:
        if verdict:
            yield Flaw(FindingKind.DEAD_REFERENCE, mention.line, mention.statement.text, *verdict)


def _tail(mention: Mention) -> str:
    return posixpath.normpath(mention.name).replace("../", "")


def _may_exist(mention: Mention, places: list[str], repository: Repository) -> bool:
    # What lies in a submodule, or behind a link, is not this repository's to know.
    beyond = (str(folder) for place in places for folder in PurePosixPath(place).parents)
    return (
        any(os.path.lexists(repository.root / place) for place in places)
        or any(folder in repository.files for folder in beyond)
        or (mention.kind == "path" and repository.present.ends_with(_tail(mention)))
        or repository.stems.ends_with(_tail(mention))
    )


def _path(mention: Mention, places: list[str], repository: Repository) -> Verdict:
    name, tail = mention.name, _tail(mention)
    first, slash, _ = tail.partition("/")
    # A bare `config.json` may be anybody's, whatever the repository once held under that name.
    telling = bool(slash or (mention.plain and (_CODE.fullmatch(tail) or name.endswith("/"))))
    stood_there = not repository.former.paths.isdisjoint(places) and (
        slash or mention.plain or _CODE.fullmatch(tail)
    )
    if stood_there or (telling and repository.former.ends_with(tail)):
        return f"the repository no longer has {name}", True
    if _MADE.intersection(tail.split("/")):
        return None
    if mention.kind == "link":
        return f"the link leads to {name}, which is not there", bool(_WRITTEN.fullmatch(tail))
    if not slash or repository.stems.ends_with(posixpath.splitext(tail)[0]):
        return None
    rooted = first in repository.present.paths or _USUAL_FOLDERS.fullmatch(first) or name.startswith("./")
    if _WRITTEN.fullmatch(tail) or (name.endswith("/") and rooted):
        # Tools keep their state in hidden folders, and make it when they need it.
        hidden = first.startswith(".") and first != ".github"
        return f"the repository has no {name}", bool(mention.plain and rooted and not hidden)
    return None


def _target(mention: Mention, repository: Repository) -> Verdict:
    name = mention.name
    patterns = (target.replace("%", "*") for target in repository.targets if "%" in target)
    if name in repository.targets or any(fnmatchcase(name, pattern) for pattern in patterns):
        return None
    if not repository.lists_every_target and name in repository.target_variables:
        return None
    if name in repository.former_targets:
        return f"no makefile has the target {name} any longer", True
    return f"no makefile has the target {name}", mention.plain and repository.lists_every_target


def _script(mention: Mention, repository: Repository) -> Verdict:
    name, scripts = mention.name, repository.scripts
    if name in (scripts or ()) or os.path.lexists(repository.root / "node_modules" / ".bin" / name):
        return None
    if name in repository.former_scripts:
        return f"no package.json has the script {name} any longer", True
    return f"no package.json has the script {name}", mention.plain and scripts is not None
