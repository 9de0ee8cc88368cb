"""A drawn directory tree has an entry that the repository lacks."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from librarian.checks.case import Case, Disproof
from librarian.checks.claims.drawings import Entry
from librarian.checks.claims.paths import WRITTEN
from librarian.checks.claims.stance import Stance, may_be_made, stance_of
from librarian.checks.proofs.missing_paths import disproof_of, fate_of
from librarian.checks.proofs.places import drawn_places, is_built, moved_since
from librarian.repository.file_kinds import suffix_of


def check(case: Case) -> Iterator[Disproof]:
    for drawing in case.claims.drawings.values():
        places = dict(drawn_places(case, drawing))
        missing = [place for place in places.values() if place not in case.repository.paths]
        is_mostly_there = len(missing) <= len(places) / 2
        for entry, place in places.items():
            is_inner_top = entry.parent is None and "/" in entry.path and place != entry.path
            if is_inner_top and (moved := moved_since(case, entry.name, [entry.path])):
                yield disproof_of(entry.name, moved)
            elif not _may_be_there(case, entry, place) and (stance := _stance(entry)) is not Stance.SILENT:
                fate = fate_of(case.repository, place)
                is_plain = stance is Stance.ASSERTED and not may_be_made(entry.name) and is_mostly_there
                is_written = entry.name.text.endswith("/") or suffix_of(place) in WRITTEN
                found = disproof_of(entry.name, fate, sure=bool(fate.commit or (is_plain and is_written)))
                # An entry can be renamed where it stands, but not moved to another branch of the drawing.
                above = place.removesuffix(entry.name.text.strip("/"))
                yield found if (fate.successor or "").startswith(above) else replace(found, replacement=None)


def _stance(entry: Entry) -> Stance:
    """A folder that is said to be planned or generated says so of all that is in it."""
    return min(stance_of(entry.name), _stance(entry.parent)) if entry.parent else stance_of(entry.name)


def _may_be_there(case: Case, entry: Entry, place: str) -> bool:
    repository = case.repository
    if repository.may_have(place):
        return True
    # Drawings leave out extensions, and folders that only lead to one other.
    folder, name = posixpath.split(place)
    if any(posixpath.splitext(child)[0] == place for child in repository.paths.children(folder)):
        return True
    is_deeper = any(other.startswith(f"{folder}/".lstrip("/")) for other in repository.paths.ending(name))
    if is_deeper and place not in repository.history.former:
        return True
    return bool(is_built(entry.path) or repository.ignore_rule(place))
