"""Recognises a text that was purged, so that nothing brings it back."""

import re
from collections.abc import Callable

from sqlalchemy import Connection

from librarian.library.context import Context
from librarian.store import erasing
from librarian.store.secrets import read_secret

KEY = "fingerprint.key"

_WORD = re.compile(r"[A-Za-z0-9_-]{8,}+")

IsPurged = Callable[[str], bool]


def recogniser(context: Context) -> IsPurged:
    with context.database.read() as connection:
        keys = [key for key in {read_secret(context.home, KEY), *erasing.shared_keys(connection)} if key]
        if not keys:
            return lambda text: False
        known = erasing.fingerprints(connection)
    return lambda text: any(
        erasing.fingerprint(key, part) in known for part in (text, *secret_words(text)) for key in keys
    )


def share_key(context: Context, connection: Connection) -> None:
    if key := read_secret(context.home, KEY):
        erasing.share_key(connection, key)


def secret_words(text: str) -> list[str]:
    """The words that nobody else would use. One that was purged is recognised in any sentence."""
    return [word for word in _WORD.findall(text) if not word.isdigit() and any(map(str.isdigit, word))]
