"""Where in the repository a page's paths lead, given what each one stands under."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from librarian.checks.case import Case
from librarian.checks.claims.drawings import Entry
from librarian.checks.claims.passages import Mention, Passage
from librarian.checks.claims.paths import NamedPath, Shown
from librarian.checks.proofs.missing_paths import Fate, fate_of, the_one
from librarian.formats.folders import NOT_ENTERED
from librarian.repository.paths import Paths, joined

_BUILT = NOT_ENTERED | {"dist", "build", "out", "target", "coverage", "tmp", "temp", "logs", "vendor", "obj"}


def is_built(path: str) -> bool:
    """Whether it lies where tools put what they make."""
    return not _BUILT.isdisjoint(path.split("/"))


def is_hidden(path: str) -> bool:
    """Tools keep their state in hidden folders, and make it when they need it."""
    return path.startswith(".") and not path.startswith(".github/")


def tail_of(name: str) -> str:
    """The path without what says where it starts."""
    return "/".join(part for part in unquote(name).split("/") if part not in ("", ".", ".."))


def runs_elsewhere(case: Case, folder: str) -> bool:
    """Whether a command went to a folder that the repository lacks, and that the reader makes."""
    return bool(folder) and not case.repository.paths.ending(tail_of(folder))


def folders_above(case: Case, passage: Passage, before: int = 0) -> list[str]:
    """The folders that its own opening words, its parent items and its headings name, the nearest first."""
    paths = case.repository.paths
    named = [path for path in case.claims.paths.get(passage, ()) if path.mention.end < before][-8:][::-1]
    named += [
        path
        for above in reversed((*passage.headings, *passage.lead_ins))
        for path in case.claims.paths.get(above, ())[:8]
    ]
    folders = []
    for path in named:
        exact = (place for home in case.homes if (place := joined(home, path.name)) and place in paths)
        if found := next(exact, None) or the_one(paths.ending(tail_of(path.name))):
            folders.append(found if paths.is_folder(found) else posixpath.dirname(found))
    return list(dict.fromkeys(folders))


def places_of(case: Case, path: NamedPath) -> list[str]:
    """Each whole path that the name may mean, the likeliest first."""
    starts = case.homes
    if path.command and path.command.folder:
        folder = path.command.folder
        starts = [*case.repository.paths.ending(tail_of(folder)), *starts]
    elif path.is_from_root:
        starts = starts[::-1]
    elif path.shown is not Shown.LINK:
        above = folders_above(case, path.mention.passage, path.mention.start)
        starts = [*above, *start_of_fellows(case, path), *starts]
    places = (joined(start, unquote(path.name)) for start in starts)
    return list(dict.fromkeys(place for place in places if place is not None))


def start_of_fellows(case: Case, path: NamedPath) -> list[str]:
    """If the name opens an entry, the folder in which most other entries of its list or table are."""
    passage = path.mention.passage
    if path.mention.start != passage.opening or path.name in case.repository.paths:
        return []
    tails = [tail_of(other.name) for other in opening_paths(case, passage.fellows[:30])]
    starts = Counter(
        found.removesuffix(tail) for tail in tails for found in case.repository.paths.ending(tail)[:50]
    )
    return [start for start, count in starts.most_common(1) if start and count >= max(3, len(tails) / 2)]


def opening_paths(case: Case, passages: Iterable[Passage]) -> list[NamedPath]:
    """Of each passage that opens with a path, that path."""
    firsts = (path for passage in passages for path in case.claims.paths.get(passage, ())[:1])
    return [path for path in firsts if path.mention.start == path.mention.passage.opening]


def moved_since(case: Case, mention: Mention, places: list[str]) -> Fate | None:
    """A name that only ends another path is sound, unless it meant one of these places and that has moved."""
    repository = case.repository
    for place in places:
        if place in repository.history.former and (fate := fate_of(repository, place)).successor:
            written = case.when_written(mention)
            still_leads_there = "/" in place and repository.paths.is_folder(place.partition("/")[0])
            if (written and place in written.paths) or (still_leads_there and "/" in mention.text):
                return fate
    return None


def locate(case: Case, path: NamedPath) -> str | None:
    """The one file or folder that the name means."""
    paths = case.repository.paths
    exact = (place for place in places_of(case, path) if place in paths)
    return next(exact, None) or the_one(paths.ending(tail_of(path.name)))


def drawn_places(case: Case, drawing: list[Entry]) -> Iterator[tuple[Entry, str]]:
    """Each entry with its whole path, if the drawing is of this repository."""
    real = [entry for entry in drawing if entry.is_real and "*" not in entry.path and ".." not in entry.path]
    tops = {entry.top for entry in real}
    for entries in _by_top(real):
        found, places = _fit(case, entries, case.repository.paths)
        if found < len(entries):
            found, places = _fit(case, entries, case.repository.paths, case.repository.history.former)
        least = 2 if len(tops) == 1 else 1  # a lone top may be found by chance
        if found >= max(len(places) / 2, least if entries[0].top.is_real else 3):
            yield from places.items()


def _by_top(entries: list[Entry]) -> list[list[Entry]]:
    """Tops with nothing under them are judged with the rest, of which they are the siblings."""
    tops = list(dict.fromkeys(entry.top for entry in entries))
    if len(tops) > 1 and all(top.is_real for top in tops):
        return [entries]
    return [[entry for entry in entries if entry.top == top] for top in tops]


def _fit(case: Case, entries: list[Entry], *known: Paths) -> tuple[int, dict[Entry, str]]:
    """The reading under which most entries are known, and how many those are."""
    top = entries[0].top
    starts = [*folders_above(case, top.name.passage), *case.homes]
    for entry in [entry for entry in entries if entry.parent is None][:8]:
        starts += [found.removesuffix(entry.path) for found in known[0].ending(entry.path)[:20]]
    readings = [
        {entry: posixpath.join(start, entry.path) for entry in entries} for start in dict.fromkeys(starts)
    ]
    # A lone top may be a folder of the repository, or only a caption such as the project's name.
    if all(entry.top == top for entry in entries):
        below = [entry for entry in entries if entry.parent]
        for start in dict.fromkeys(starts):
            readings.append({e: posixpath.join(start, e.path.removeprefix(f"{top.path}/")) for e in below})

    def counts(reading: dict[Entry, str]) -> tuple[int, int]:
        present = sum(place in known[0] for place in reading.values())
        return present, sum(any(place in paths for paths in known) for place in reading.values())

    best = max(readings, key=lambda reading: (sum(counts(reading)), counts(reading)[0]))
    return counts(best)[1], best
