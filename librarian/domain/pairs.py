"""What the judge says of two memories."""

from dataclasses import dataclass
from enum import StrEnum


class Label(StrEnum):
    DUPLICATE = "duplicate"
    UPDATE = "update"
    CONTESTED = "contested"
    CONDITIONAL = "conditional"
    UNRELATED = "unrelated"


class Tier(StrEnum):
    LIKELY = "likely"
    MAYBE = "maybe"


@dataclass(frozen=True, slots=True)
class Evidence:
    """A named reason behind a label. `detail` is a plain phrase; a positive weight argues for acting."""

    signal: str
    detail: str
    weight: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    label: Label
    score: float  # the probability that the two are a duplicate or a conflict
    evidence: tuple[Evidence, ...] = ()
    tier: Tier = Tier.LIKELY
    substitution: str | None = None  # what links of one cause share: "bun → pnpm", or a repeated entry


@dataclass(frozen=True, slots=True)
class Link:
    """A duplicate, update or contested pair. A contested pair has no direction, so its order is by text."""

    loser: str
    winner: str
    verdict: Verdict
