"""The files and symbols that a text is about."""

import re


def names_in(text: str) -> set[str]:
    """Each path and symbol that the text names, as it spells them."""
    return set(re.findall(r"`([^`\s()]+)(?:\(\))?`", text))
