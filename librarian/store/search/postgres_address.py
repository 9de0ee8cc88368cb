"""Reaches the server, with the driver alone. No message made here holds the password."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from librarian.domain.errors import BadInput, StoreError
from librarian.extras import require
from librarian.text.strings import digest, one_line

if TYPE_CHECKING:
    import psycopg

_SCHEME = re.compile(r"\Apostgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)  # SQLAlchemy's spellings too
_SHAPE = "postgresql://user:password@host:5432/database, with any @, / or % in the password percent-encoded"
_DEFAULTS = {"connect_timeout": "10", "application_name": "librarian", "keepalives_idle": "60"}
_SCRATCH_SECONDS = 60

# pgvector may be installed in another schema than the store's. Whatever the server's own settings are, times
# come as UTC and floats whole; and it drops a client that has vanished, which frees that client's locks.
_SESSION = """
    SELECT current_schema(), current_setting('server_encoding'),
        set_config('search_path', concat_ws(', ', quote_ident(current_schema()),
            (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'vector')), false),
        set_config('lock_timeout', %s, false), set_config('TimeZone', 'UTC', false),
        set_config('DateStyle', 'ISO', false), set_config('extra_float_digits', '3', false),
        set_config('jit', 'off', false), set_config('tcp_keepalives_idle', '60', false)
"""


class Address:
    def __init__(self, url: str) -> None:
        if not _SCHEME.match(url := url.strip()):
            raise BadInput("the database URL is not one of PostgreSQL", hint=f"it looks like {_SHAPE}")
        require("postgres", "PostgreSQL")
        from psycopg import Error
        from psycopg.conninfo import conninfo_to_dict

        try:
            self._parts: dict[str, Any] = conninfo_to_dict(_SCHEME.sub("postgresql://", url))
            user, host, port, name = (str(self._parts.get(p, "")) for p in ("user", "host", "port", "dbname"))
            # Each of these is part of a password, most likely.
            if re.search("[@=]", host + name) or re.search("[:=]", user) or not re.fullmatch(r"[\d,]*", port):
                raise ValueError
        except (Error, ValueError):
            raise BadInput("the database URL cannot be read", hint=f"it looks like {_SHAPE}") from None
        self.name = one_line(f"postgresql://{user and user + '@'}{host}{port and ':' + port}/{name}", 200)
        options = str(self._parts.get("options", ""))  # they may name a schema
        self.identity = digest(host, port, name or user, options)

    def connect(self, patience: float, *, autocommit: bool = False) -> "psycopg.Connection[Any]":
        """`patience` is in seconds, for a lock. Raises `StoreError` or the driver's own error."""
        import psycopg

        # No prepared statements: one would go on reading a table that a temporary one has come to shadow.
        parts: dict[str, Any] = _DEFAULTS | self._parts | {"client_encoding": "utf8"}
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **parts)
        try:
            ((schema, encoding, *_),) = connection.execute(_SESSION, [f"{round(1000 * patience)}ms"])
            if schema is None:
                raise StoreError(
                    f"{self.name} has no schema for this user", hint="create the one in its search_path"
                )
            if encoding != "UTF8":
                raise StoreError(
                    f"{self.name} is in the encoding {encoding}, which cannot hold every text",
                    hint="createdb --encoding UTF8 --template template0 NAME",
                )
        except BaseException:
            connection.close()
            raise
        connection.autocommit = autocommit
        return connection


@contextmanager
def scratch_schema(url: str) -> Iterator[str]:
    """The URL of a new schema in that database, which is dropped at the end."""
    address, name = Address(url), f"librarian_scratch_{os.urandom(8).hex()}"
    from psycopg import Error

    def run(statement: str) -> None:
        try:
            with closing(address.connect(_SCRATCH_SECONDS, autocommit=True)) as connection:
                connection.execute(statement.encode())
        except Error as error:
            raise StoreError(
                f"cannot use a temporary schema in {address.name}: {cause(error)}",
                hint="it takes the CREATE privilege on the database; without a URL, it runs on SQLite alone",
            ) from None

    run(f"CREATE EXTENSION IF NOT EXISTS vector; CREATE SCHEMA {name}")
    try:
        url = url.strip().rstrip("?&")
        yield f"{url}{'&' if '?' in url else '?'}options=-csearch_path%3D{name}"  # the last one given counts
    finally:
        run(f"DROP SCHEMA {name} CASCADE")


def cause(error: BaseException) -> str:
    """The first line alone: the details that follow may quote a row."""
    return one_line(str(error).strip().partition("\n")[0], 300)
