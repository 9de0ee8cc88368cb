"""What has been purged, as uids and fingerprints. The home has a copy, which outlives the database."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from sqlalchemy import Connection

from librarian.domain.errors import StoreError
from librarian.store.changes import erase
from librarian.store.home.private import write_whole

FOLDER = "purges"
_FILE = "record.json"


@dataclass(frozen=True, kw_only=True)
class PurgeRecord:
    erased: frozenset[str] = frozenset()  # the uids of the memories that went whole
    cleaned: frozenset[str] = frozenset()  # the uids of those that lost only their past, a tag or the like
    marks: frozenset[str] = frozenset()  # the fingerprints of the texts

    def __bool__(self) -> bool:
        return bool(self.erased or self.cleaned or self.marks)

    def __or__(self, other: "PurgeRecord") -> "PurgeRecord":
        return PurgeRecord(
            erased=self.erased | other.erased,
            cleaned=self.cleaned | other.cleaned,
            marks=self.marks | other.marks,
        )


def of_store(connection: Connection) -> PurgeRecord:
    return PurgeRecord(
        erased=frozenset(erase.purged_uids(connection)),
        cleaned=frozenset(erase.cleaned_uids(connection)),
        marks=frozenset(erase.fingerprints(connection)),
    )


def of_home(home: Path) -> PurgeRecord:
    path = home / FOLDER / _FILE
    try:
        lists = json.loads(path.read_bytes())
        return PurgeRecord(**{name: frozenset(values) for name, values in lists.items()})
    except FileNotFoundError:
        return PurgeRecord()
    except (ValueError, TypeError, AttributeError):
        raise StoreError(
            f"{path}, the record of what was purged, is damaged",
            hint="delete it: it is written again from the store, if that can still be read",
        ) from None


def add_to_home(home: Path, more: PurgeRecord) -> None:
    """The caller holds the dream's lock."""
    known = of_home(home)
    if (both := known | more) != known:
        lists = {name: sorted(values) for name, values in asdict(both).items()}
        write_whole(home / FOLDER / _FILE, json.dumps(lists))
