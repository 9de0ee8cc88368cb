"""Recognises a text that was purged, so that nothing brings it back."""

from collections.abc import Callable

from librarian.library.context import Context
from librarian.store import erasing
from librarian.store.secrets import read_secret

KEY = "fingerprint.key"

IsPurged = Callable[[str], bool]


def recogniser(context: Context) -> IsPurged:
    if not (key := read_secret(context.home, KEY)):
        return lambda text: False
    with context.database.read() as connection:
        known = erasing.fingerprints(connection)
    return lambda text: erasing.fingerprint(key, text) in known
