"""What an agent asks `propose` to put before the operator."""

from dataclasses import dataclass

UPDATE, DUPLICATE, STALE = LABELS = ("update", "duplicate", "stale")
SCORE = 0.5  # an agent gives no probability: this only ranks its word below what the judge is sure of


@dataclass(frozen=True, slots=True, kw_only=True)
class Suggestion:
    label: str
    memories: tuple[str, ...]  # their order means nothing
    why: str
    fix: str | None = None  # the outdated memory's text, as it should read
