"""Links memories to the files and symbols that they name. It is put off until a night, or until asked for."""

from sqlalchemy import Connection

from librarian.checks.registry import EDITION
from librarian.services.context import Context
from librarian.store import names
from librarian.text.names import spellings


def catch_up_names(context: Context) -> None:
    """For whatever is about to read the links. It takes the write lock only if they are behind."""
    with context.database.read() as connection:
        if names.is_current(connection, EDITION):
            return
    with context.database.write() as connection:
        catch_up(connection)


def catch_up(connection: Connection) -> None:
    if not names.is_current(connection, EDITION):
        names.catch_up(connection, EDITION, names_of)


def names_of(text: str) -> dict[str, bool]:
    """Each spelling that finds the text, and whether the text spells it so itself."""
    from librarian.checks.claims import names_in

    every = [spellings(name) for name in names_in(text)]
    return {ending: False for own in every for ending in own[1:]} | {own[0]: True for own in every if own}
