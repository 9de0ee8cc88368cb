"""The home's backups. Each is a SQLite database, whichever database it was taken from."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from pathlib import Path

from librarian.domain.errors import BadInput, LibrarianError, Refused
from librarian.store.db import soundness
from librarian.store.home.private import private_folder

Copy = Callable[[Path], None]
"""Fills an empty file with the store."""

KEEP = 5
KEEP_WEEKS = 5  # this one and four before it, so the oldest backup is at least three weeks old
_ROTATED = ("dream", "migration")
_DAY_OF_A_DREAM = re.compile(r"\d+-(\d{8})T\d{6}Z-dream")


def folder(home: Path) -> Path:
    return home / "backups"


def existing(home: Path) -> list[Path]:
    """The oldest first. They are numbered, since a clock can be pinned or set back."""
    return sorted(folder(home).glob("[0-9]*-*.db"), key=_number)


def _number(backup: Path) -> int:
    head = backup.name.partition("-")[0]
    return int(head) if head.isdecimal() else 0


def next_path(home: Path, occasion: str, now: datetime) -> Path:
    private_folder(folder(home))
    number = max(map(_number, existing(home)), default=0) + 1
    return folder(home) / f"{number:04}-{now:%Y%m%dT%H%M%SZ}-{occasion}.db"


def before_dream(home: Path, copy: Copy, store: str, now: datetime) -> Path:
    """Older backups go only once this one has been checked. Raises `Damaged`, and then none goes."""
    target = next_path(home, "dream", now)
    starts_a_week = target in _first_of_each_week([*existing(home), target])
    _automatic(_checked(copy, store, thorough=starts_a_week), target, "dream")
    rotated = [path for path in existing(home) if path.stem.endswith(_ROTATED)]
    for old in set(rotated[:-KEEP]).difference(_first_of_each_week(rotated)):
        old.unlink(missing_ok=True)
    return target


def before_migration(home: Path, copy: Copy, now: datetime) -> Path:
    """Unchecked, so that a store with one bad page can still be opened. It displaces no other backup."""
    return _automatic(copy, next_path(home, "migration", now), "migration")


def _automatic(copy: Copy, target: Path, occasion: str) -> Path:
    # The caller holds a lock, so an unfinished copy was left by a process that was killed.
    for abandoned in target.parent.glob(f".{occasion}-*"):
        abandoned.unlink(missing_ok=True)
    return write(copy, target, prefix=f".{occasion}-")


def _first_of_each_week(paths: Sequence[Path]) -> list[Path]:
    """Of the latest weeks in which a dream made a backup. Weeks without one push none out."""
    firsts: dict[tuple[int, int], Path] = {}
    for path in paths:
        if named := _DAY_OF_A_DREAM.fullmatch(path.stem):
            with suppress(ValueError):  # somebody else's name
                year, week, _ = date.fromisoformat(named[1]).isocalendar()
                firsts.setdefault((year, week), path)
    return list(firsts.values())[-KEEP_WEEKS:]


def _checked(copy: Copy, store: str, *, thorough: bool) -> Copy:
    def copy_and_check(file: Path) -> None:
        copy(file)
        soundness.require_sound(file, store, thorough=thorough)

    return copy_and_check


def keep_for_good(backup: Path) -> None:
    """Take it out of the rotation."""
    if backup.stem.endswith(_ROTATED):
        backup.rename(backup.with_stem(f"{backup.stem.rpartition('-')[0]}-kept"))


def manual(home: Path, copy: Copy, store: str, target: Path | None, now: datetime) -> Path:
    """A backup that was asked for. It is never rotated away, and never overwrites a file."""
    if target is None:
        target = next_path(home, "manual", now)
    elif target.is_dir():
        target = target / f"librarian-{now:%Y%m%dT%H%M%SZ}.db"
    if target.exists():
        raise Refused(f"{target} exists, and was left as it is", hint="name a new file")
    if not target.parent.is_dir():
        raise BadInput(f"cannot back up to {target}: there is no folder {target.parent}")
    return write(_checked(copy, store, thorough=True), target)


def write(copy: Copy, target: Path, prefix: str = ".backup-") -> Path:
    """The target appears whole, or not at all."""
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=prefix)
    os.close(handle)
    try:
        copy(Path(name))
        return Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def working_copy(home: Path, backup: Path) -> Iterator[Path]:
    """To open or to change, which would otherwise alter the backup itself."""
    private_folder(folder(home))
    with tempfile.NamedTemporaryFile(dir=folder(home), prefix=".restore-") as copy:
        shutil.copyfile(backup, copy.name)
        yield Path(copy.name)


def check(backup: Path) -> None:
    if not backup.is_file():
        raise BadInput(f"there is no file {backup}", hint="`librarian restore` lists the backups")
    if problem := soundness.problem_of_backup(backup):
        raise BadInput(f"{backup} is not a sound backup: {problem}. Nothing was changed.")


def latest_sound(home: Path) -> Path | None:
    """A store that a restore replaced is passed over: somebody chose to leave it."""
    for backup in reversed(existing(home)):
        if not backup.stem.endswith("replaced"):
            with suppress(LibrarianError):
                check(backup)
                return backup
    return None
