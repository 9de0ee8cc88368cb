"""Links memories to the files and symbols that they name. It is put off until a night, or until asked for."""

from sqlalchemy import Connection

from librarian.checks.run import EDITION
from librarian.store import names
from librarian.text.names import spellings


def are_current(connection: Connection) -> bool:
    return names.is_current(connection, EDITION)


def catch_up(connection: Connection) -> None:
    if not are_current(connection):
        names.catch_up(connection, EDITION, names_of)


def names_of(text: str) -> dict[str, bool]:
    """Each spelling that finds the text, and whether the text spells it so itself."""
    from librarian.checks.names import names_in

    every = [spellings(name) for name in names_in(text)]
    return {ending: False for own in every for ending in own[1:]} | {own[0]: True for own in every if own}
