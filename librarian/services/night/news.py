"""What a person is told of the nights: counts, and nobody's text. A hook imports this, so it stays light."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from librarian.text.strings import counted

DESKTOP, HOOK = "desktop", "hook"  # the ways of telling, named as their settings are
FAILURE = "The last dream did not finish. `librarian status` says why."

_FOLDER = "news"
_FAILED = "failed"


def summary(*, waiting: int, applied: int) -> str:
    """Empty if there is no news."""
    wait = f"{counted(waiting, 'proposal')} to review: `librarian review`."
    made = f"{counted(applied, 'change')} made overnight: `librarian log`."
    return " ".join(words for count, words in ((waiting, wait), (applied, made)) if count)


def last_told(home: Path, way: str) -> datetime | None:
    return max(filter(None, map(_time_in, (home / _FOLDER).glob(f"{way}-*"))), default=None)


def take_turn(home: Path, way: str, now: datetime) -> bool:
    """True once a local day, for whichever process asks first."""
    today = home / _FOLDER / f"{way}-{now.astimezone().date()}"
    try:
        _note(today, now, is_first=True)
        for earlier in set(today.parent.glob(f"{way}-*")) - {today}:
            earlier.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def note_failure(home: Path, now: datetime) -> None:
    """A damaged store, or a dream that was killed, cannot record its own failure."""
    with suppress(OSError):
        _note(home / _FOLDER / _FAILED, now, is_first=False)


def clear_failure(home: Path) -> None:
    with suppress(OSError):
        (home / _FOLDER / _FAILED).unlink()


def last_failure(home: Path) -> datetime | None:
    return _time_in(home / _FOLDER / _FAILED)


def _note(path: Path, now: datetime, *, is_first: bool) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(0o600, exist_ok=not is_first)
    path.write_text(now.isoformat())


def _time_in(path: Path) -> datetime | None:
    with suppress(OSError, ValueError):
        return datetime.fromisoformat(path.read_text()).astimezone()
    return None
