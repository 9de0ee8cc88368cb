"""How strong the memories are, and how they would fade if none were used again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from librarian.domain.memory import ARCHIVE_BELOW, DecayPolicy, Memory, MemoryFilter
from librarian.dream.health import STALE_BELOW
from librarian.store.memories.reader import MemoryReader, sample

SAMPLE = 5_000  # puts a share within about 1.4 points, 19 times in 20
_BANDS = 20
_DAYS = tuple(range(0, 731, 10))  # two years show the half-life of the most durable type twice
_USES = (0, 3, 20)
_WEAKEST = 8


@dataclass(frozen=True, kw_only=True)
class Band:
    low: float
    high: float
    fading: int
    lasting: int  # pins, lessons and lines of tracked files


@dataclass(frozen=True, kw_only=True)
class Curve:
    """A fully confident memory's strength on each of `Fading.days`."""

    type: str
    half_life: float
    uses: int
    strengths: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Fading:
    active: int
    sampled: int  # if fewer than `active`, the counts are estimates and `weakest` is of the sample
    archive_below: float = ARCHIVE_BELOW
    stale_below: float = STALE_BELOW
    bands: tuple[Band, ...]
    days: tuple[int, ...] = _DAYS  # active days from now
    remaining: tuple[int, ...]  # on each of those, the memories that have not faded
    curves: tuple[Curve, ...]
    weakest: tuple[Memory, ...]  # of those that can fade


def measure(reader: MemoryReader, scope: str | None, most: int = SAMPLE) -> Fading:
    policy = reader.policy
    seen, active = sample(reader, MemoryFilter(scope=scope), most)
    weight = active / max(1, len(seen))
    mortal = [memory for memory in seen if policy.can_fade(memory)]
    counts = Counter((min(_BANDS - 1, int(m.strength * _BANDS)), policy.can_fade(m)) for m in seen)
    return Fading(
        active=active,
        sampled=len(seen),
        bands=tuple(
            Band(
                low=band / _BANDS,
                high=(band + 1) / _BANDS,
                fading=round(weight * counts[band, True]),
                lasting=round(weight * counts[band, False]),
            )
            for band in range(_BANDS)
        ),
        remaining=tuple(active - round(weight * faded) for faded in _faded_by_day(mortal, policy)),
        curves=tuple(
            Curve(
                type=type,
                half_life=half_life,
                uses=uses,
                strengths=tuple(round(policy.strength(type, 1, False, uses, day), 4) for day in _DAYS),
            )
            for type, half_life in sorted(policy.half_lives.items(), key=lambda item: item[1])
            for uses in _USES
        ),
        weakest=tuple(sorted(mortal, key=lambda memory: memory.strength)[:_WEAKEST]),
    )


def _faded_by_day(mortal: Sequence[Memory], policy: DecayPolicy) -> list[int]:
    alike = Counter((m.type, m.confidence, m.use_count, m.idle_days) for m in mortal)
    return [
        sum(
            count
            for (type, confidence, uses, idle), count in alike.items()
            if policy.strength(type, confidence, False, uses, idle + day) < ARCHIVE_BELOW
        )
        for day in _DAYS
    ]
