"""Recognises a text that was purged, so that nothing brings it back."""

import re
from collections.abc import Callable

from sqlalchemy import Connection

from librarian.services.context import Context
from librarian.store.changes import erase, purge_record
from librarian.store.home.key_files import FOLDER, ensure_secret, read_secret
from librarian.text.strings import digest

KEY = "fingerprint.key"

_WORD = re.compile(r"[A-Za-z0-9_-]{8,}+")

IsPurged = Callable[[str], bool]


def recogniser(context: Context) -> IsPurged:
    with context.database.read() as connection:
        if not (keys := keys_of(context, connection)):
            return lambda text: False
        known = erase.fingerprints(connection)
    return lambda text: any(
        erase.fingerprint(key, part) in known for part in (text, *secret_words(text)) for key in keys
    )


def keys_of(context: Context, connection: Connection) -> set[bytes]:
    """This home's, and those of teammates who have purged something."""
    held = (path.read_bytes() for path in (context.home / FOLDER).glob("fingerprint*.key"))
    return {*held, *erase.shared_keys(connection)}


def keep_keys(context: Context) -> None:
    """No backup holds a key, so the home keeps the teammates' for a store that is restored without them."""
    with context.database.read() as connection:
        shared = set(erase.shared_keys(connection)) - {read_secret(context.home, KEY)}
    for key in shared:
        ensure_secret(context.home, f"fingerprint-{digest(key.hex())[:12]}.key", key)


def keep_record(context: Context) -> None:
    """Copy to the home the purges that only the store knows: a teammate's, or an earlier release's."""
    with context.database.read() as connection:
        record = purge_record.of_store(connection)
    purge_record.add_to_home(context.home, record)
    keep_keys(context)


def secret_words(text: str) -> list[str]:
    """The words that nobody else would use. One that was purged is recognised in any sentence."""
    return [word for word in _WORD.findall(text) if not word.isdigit() and any(map(str.isdigit, word))]
