"""Reads the labelled nights in `gold_corpus/nights/`, whose format its README gives."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, TypeAdapter, ValidationError

import gold_corpus
from librarian.domain.errors import BadInput
from librarian.domain.memory import MemoryType, Record

NIGHTS = Path(gold_corpus.__file__).parent / "nights"


class Statement(BaseModel, extra="forbid", frozen=True):
    """A memory, and what happens to it."""

    text: str
    said: AwareDatetime | None
    day: date  # when it is imported
    scope: str | None = None  # None: its case's
    confidence: float = 1.0
    pinned: bool = False
    repeats: int | None = None  # it is an exact copy of this memory of its case, counted from 1
    used: tuple[date, ...] = ()
    fades: date | None = None  # the day whose dream must archive it


class Case(BaseModel, extra="forbid", frozen=True):
    """Memories that belong together, the earliest said first, and what they are to one another."""

    name: str
    label: Literal[
        "exact",
        "duplicate",
        "update",
        "contested",
        "conditional",
        "unrelated",
        "rejection",
        "decay",
        "ordinary",
    ]
    kind: str
    scope: str
    type: MemoryType = MemoryType.FACT
    demo: bool = False
    event: str | None = None  # shared by the updates that one substitution caused
    rejected: date | None = None  # the day on which the operator says no to its proposal
    memories: tuple[Statement, ...]

    @property
    def ids(self) -> tuple[str, ...]:
        """The external id of each memory, in order."""
        return tuple(f"{self.name}.{number}" for number in range(1, len(self.memories) + 1))

    @property
    def copies(self) -> list[tuple[str, ...]]:
        """The sets of its memories that are exact duplicates."""
        if self.label == "exact":
            return [self.ids]
        both = zip(self.ids, self.memories, strict=True)
        return [(self.ids[memory.repeats - 1], id) for id, memory in both if memory.repeats]

    def records(self, day: date) -> list[Record]:
        """Its memories that are imported on that day."""
        return [
            Record(
                external_id=id,
                text=memory.text,
                scope=memory.scope or self.scope,
                type=self.type,
                confidence=memory.confidence,
                pinned=memory.pinned,
                created_at=memory.said,
            )
            for id, memory in zip(self.ids, self.memories, strict=True)
            if memory.day == day
        ]


class Floor(BaseModel, extra="forbid", frozen=True):
    precision: float
    recall: float


def statements(cases: Iterable[Case]) -> dict[str, Statement]:
    return {id: memory for case in cases for id, memory in zip(case.ids, case.memories, strict=True)}


def load_cases(folder: Path = NIGHTS) -> list[Case]:
    path = folder / "cases.jsonl"
    cases = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            cases.append(Case.model_validate_json(line))
        except ValidationError as error:
            raise _unreadable(f"{path}:{number}", error) from None
    return cases


def load_floors() -> dict[str, Floor]:
    path = NIGHTS / "floors.json"
    try:
        return TypeAdapter(dict[str, Floor]).validate_json(path.read_bytes())
    except ValidationError as error:
        raise _unreadable(str(path), error) from None


def _unreadable(place: str, error: ValidationError) -> BadInput:
    problem = error.errors()[0]
    field = ".".join(str(part) for part in problem["loc"])
    return BadInput(f"{place}: {field}: {problem['msg']}", hint="gold_corpus/README.md gives the format")
