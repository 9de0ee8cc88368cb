"""Names a change so that every line which one event touched gives the same name."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from librarian.judge.compare.comparison import Comparison
from librarian.judge.text.rivals import job_of, usual_name

_DISTINCTIVE = re.compile(r"\d{4}|\d\.\d")  # as a port or a version is
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|.")


def event_name(was: str, now: str) -> str:
    """`runBunTests → runPnpmTests`, `ci/bun/ → ci/pnpm/` and `Bun → pnpm` are all "bun → pnpm"."""
    if was.lower() == now.lower():
        return f"{was} → {now}"
    old, new = ([piece.lower() for piece in _PIECE.findall(side)] for side in (was, now))
    if tools := _tools_inside(old, new):
        return tools
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    cores = ["".join(side[start : len(side) - end]) for side in (old, new)]
    inside_a_name = (start > 0 or end > 1) and " " not in was + now
    if inside_a_name and all(len(core) > 2 and core[0].isalpha() for core in cores):
        return " → ".join(cores)
    words = was.isalpha() and now.isalpha()
    return f"{was} → {now}".lower() if words else f"{was} → {now}"


def group_of(pair: Comparison) -> str | None:
    """The event behind an update. Many things go from 3 to 5, so a small amount is named with its subject."""
    if not (change := pair.substitution()):
        return None
    name = event_name(*change)
    if pair.rivals or not pair.numbers or _DISTINCTIVE.search(name):
        return name
    place = pair.old.content.index(pair.numbers.was[0])
    nearest_first = (*reversed(pair.old.content[:place]), *pair.old.content[place + 1 :])
    subject = next((word for word in nearest_first if word.key in pair.new.by_key), None)
    return f"{usual_name(subject.text.lower())} {name}" if subject else name


def _tools_inside(old: Sequence[str], new: Sequence[str]) -> str | None:
    """`yarn.lock → pnpm-lock.yaml` is part of the switch from yarn to pnpm."""
    was, now = (
        {
            job: piece
            for piece in reversed(side)
            if piece not in other and (job := job_of(piece, marked=False))
        }
        for side, other in ((old, new), (new, old))
    )
    return next((f"{was[job]} → {now[job]}" for job in was if job in now), None)
