"""A hook's way to the store, which is a file or a server."""

import threading
from collections.abc import Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from librarian.agents.hooks.call import Call, Trouble
from librarian.domain.errors import LibrarianError
from librarian.domain.memory import DecayPolicy
from librarian.plain_settings import database_url
from librarian.store.search.reader import FILE_NAME, PlainReader, open_plain

if TYPE_CHECKING:
    from librarian.store.search.postgres_reader import PostgresReader

_PATIENCE_SECONDS = 0.3  # for a locked database
_TELLING_SHARE = 0.5  # of a hook's time, on top of it


def opened(call: Call) -> AbstractContextManager[PlainReader]:
    return _server(call) or open_plain(
        Path(call.home), DecayPolicy(call.settings("half_life")), call.now, _PATIENCE_SECONDS
    )


def name(call: Call) -> str:
    return "the server's database" if database_url(call.home) else str(Path(call.home) / FILE_NAME)


def tell_any_server(call: Call, used: Collection[str]) -> None:
    """Or what a teammate uses every day would fade."""
    if not (server := _server(call)):
        return

    def tell() -> None:
        try:
            with server as plain:
                plain.note_uses(used, call.now)
        except LibrarianError as error:
            call.fail(Trouble(f"a use was not counted: {error.message}"))

    telling = threading.Thread(target=tell, daemon=True)
    telling.start()
    telling.join(_TELLING_SHARE * call.settings("hooks")["seconds"])
    if telling.is_alive():
        call.fail(Trouble("a use was not counted, since the database was too slow"))


def _server(call: Call) -> "AbstractContextManager[PostgresReader] | None":
    try:
        url = database_url(call.home)
    except (ValueError, RecursionError):
        raise Trouble("config.toml cannot be read, so it is not known which database to use") from None
    if not url:
        return None
    from librarian.store.search.postgres_address import Address

    address = Address(url)  # first, since it explains a missing driver
    from librarian.store.search import postgres_reader

    return postgres_reader.open_plain(
        address, DecayPolicy(call.settings("half_life")), call.now, _PATIENCE_SECONDS
    )
