"""Names a change so that every line which one event touched gives the same name."""

import re

from rapidfuzz.distance import Postfix, Prefix

_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|.")


def event_name(was: str, now: str) -> str:
    """`runBunTests → runPnpmTests`, `ci/bun/ → ci/pnpm/` and `Bun → pnpm` are all "bun → pnpm"."""
    if was.lower() == now.lower():
        return f"{was} → {now}"
    old, new = ([piece.lower() for piece in _PIECE.findall(side)] for side in (was, now))
    start = Prefix.similarity(old, new)
    end = Postfix.similarity(old[start:], new[start:])
    cores = ["".join(side[start : len(side) - end]) for side in (old, new)]
    inside_a_name = (start > 0 or end > 1) and " " not in was + now
    if inside_a_name and all(len(core) > 2 and core[0].isalpha() for core in cores):
        return " → ".join(cores)
    words = was.isalpha() and now.isalpha()
    return f"{was} → {now}".lower() if words else f"{was} → {now}"
