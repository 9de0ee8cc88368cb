"""The operator's adjustments to the judge: a numbered JSON file each, with no memory's text in it.

The highest that has not been rolled back is in force. Rolling back renames it, so a damaged one goes too.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from librarian.domain.errors import BadInput, StoreError
from librarian.domain.times import iso
from librarian.store.home.private import private_folder, write_whole
from librarian.text.strings import one_line

_FORMAT = 1
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError)
_NAME = re.compile(r"t([1-9][0-9]{0,8})(\.rolled-back)?\.json")


@dataclass(frozen=True, kw_only=True)
class Tuning:
    id: str | None = None  # None until it is adopted
    at: datetime
    decisions: int  # that it was fitted on
    last_change: int  # the latest of them; it has seen none that came after
    bias: float
    weights: Mapping[str, float]


@dataclass(frozen=True)
class Filed:
    number: int
    path: Path
    rolled_back: bool

    @property
    def id(self) -> str:
        return f"t{self.number}"

    def read(self) -> Tuning:
        try:
            data = json.loads(self.path.read_text(encoding="utf-8-sig"))
            if data["format"] != _FORMAT:
                raise ValueError("another release wrote it")
            tuning = Tuning(
                id=self.id,
                at=datetime.fromisoformat(data["at"]),
                decisions=int(data["decisions"]),
                last_change=int(data["last_change"]),
                bias=float(data["bias"]),
                weights={name: float(weight) for name, weight in data["weights"].items()},
            )
            if not all(map(math.isfinite, (tuning.bias, *tuning.weights.values()))):
                raise ValueError("its weights are not finite")
        except _UNREADABLE as error:
            why = f"it lacks {error}" if isinstance(error, KeyError) else one_line(str(error), 160)
            raise BadInput(
                f"the tuning {self.path} cannot be read: {why}", hint="librarian tune --rollback"
            ) from None
        return tuning


class TuningFolder:
    def __init__(self, home: Path) -> None:
        self._path = home / "tunings"

    def filed(self) -> list[Filed]:
        """The latest first."""
        names = ((path, _NAME.fullmatch(path.name)) for path in self._path.glob("t*.json"))
        found = (Filed(int(name[1]), path, bool(name[2])) for path, name in names if name)
        return sorted(found, key=lambda filed: -filed.number)

    def in_force(self) -> Filed | None:
        return next((filed for filed in self.filed() if not filed.rolled_back), None)

    def adopt(self, tuning: Tuning) -> Tuning:
        id = f"t{max((filed.number for filed in self.filed()), default=0) + 1}"
        with self._explaining():
            private_folder(self._path)
            write_tuning(tuning, self._path / f"{id}.json")
        return replace(tuning, id=id)

    def roll_back(self, filed: Filed) -> None:
        with self._explaining():
            filed.path.rename(filed.path.with_name(f"{filed.id}.rolled-back.json"))

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(
                f"{self._path} cannot be written: {error.strerror}. Nothing was changed."
            ) from None


def write_tuning(tuning: Tuning, path: Path) -> None:
    """Whole or not at all, and for its owner alone."""
    data = {"format": _FORMAT} | asdict(tuning) | {"at": iso(tuning.at)}
    del data["id"]
    write_whole(path, json.dumps(data, indent=1) + "\n")
