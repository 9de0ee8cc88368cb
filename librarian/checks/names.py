"""The files and symbols that a text is about."""

import re

from librarian.checks.claims.passages import LONGEST_LINE, Form, Passage
from librarian.checks.claims.paths import paths_in
from librarian.checks.claims.symbols import symbols_in

# A text with none of these names nothing, and most of a large store is such texts.
_MAY_NAME = re.compile(r"`|\w[/._]\w|\(\)")


def names_in(text: str) -> set[str]:
    """Each path and symbol that the text names. A member comes with its owner, as `Owner.member`."""
    if not _MAY_NAME.search(text):
        return set()
    passage = Passage(Form.PARAGRAPH, 1, text[:LONGEST_LINE])
    names = {path.name.removeprefix("./") for path in paths_in(passage, ())}
    for symbol in symbols_in(passage, ()):
        # In prose, a word such as "JavaScript" only looks like a class.
        if symbol.is_distinctive and (symbol.in_code or symbol.is_called or "_" in symbol.name):
            names.add(".".join((*symbol.owners, symbol.name)))
        elif symbol.in_code and symbol.name[0].isupper():
            names.add(symbol.name)
    return names
