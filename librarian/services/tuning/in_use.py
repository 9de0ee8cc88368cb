"""Which tuning the judge is to use."""

from pathlib import Path
from typing import NamedTuple

from librarian.store.home.tunings import Tuning, TuningFolder


class InUse(NamedTuple):
    path: Path | None = None
    tuning: Tuning | None = None
    warnings: tuple[str, ...] = ()


def tuning_in_use(home: Path) -> InUse:
    """The one in force, unless this release's judge cannot apply it. A damaged one raises `BadInput`."""
    if (filed := TuningFolder(home).in_force()) is None:
        return InUse()
    from librarian.judge.model import load_judge

    tuning = filed.read()
    if lacking := tuning.weights.keys() - set(load_judge()[0].among.signals):
        why = f"the tuning {filed.id} is ignored, since the judge no longer has the signal '{min(lacking)}'"
        return InUse(warnings=(f"{why}: run `librarian tune`, or `librarian tune --rollback`",))
    return InUse(filed.path, tuning)
