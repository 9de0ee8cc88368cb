"""Brings the links between memories and names up to date, for whatever is about to read them."""

from librarian.services.context import Context


def catch_up_names(context: Context) -> None:
    from librarian.services.memories import names

    with context.database.read() as connection:
        if names.are_current(connection):
            return
    with context.database.write() as connection:
        names.catch_up(connection)
