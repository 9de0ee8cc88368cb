"""Whether a file of code uses a name, or only speaks of it."""

import re

from librarian.repository.definitions import Source

_TYPE_NAME = re.compile(r"[A-Z]+[a-z0-9]+(?:[A-Z][a-z0-9]*)+")
_MAY_OPEN_A_COMMENT = re.compile(r"#|//|--\s|<!--|^\s*[*;]")
_TRIED = 5  # occurrences in one file


def plainly_uses(source: Source, name: str) -> bool:
    """A quick test that errs only towards "no": the name stands whole, and no comment can be open there."""
    text, at = source.text, -1
    for _ in range(_TRIED):
        if (at := text.find(name, at + 1)) < 0:
            break
        line = text[max(text.rfind("\n", 0, at) + 1, at - 300) : at]
        is_whole = not re.search(r"\w", line[-1:] + text[at + len(name) : at + len(name) + 1])
        is_in_block = text.rfind("/*", 0, at) > text.rfind("*/", 0, at) or text.count('"""', 0, at) % 2
        may_be_a_sentence = _TYPE_NAME.fullmatch(name) and re.search(r"[\"'>]", line)
        if is_whole and not (is_in_block or may_be_a_sentence or _MAY_OPEN_A_COMMENT.search(line)):
            return True
    return False


def spells(source: Source, name: str) -> bool:
    """Whether the name stands whole outside comments, letter for letter."""
    whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return bool(whole.search(source.text)) and (plainly_uses(source, name) or bool(whole.search(source.code)))


def uses(source: Source, name: str) -> bool:
    """Whether the name stands whole outside comments, in any style of joining its words.

    A type is held to more: a variable `orderBook`, or a sentence, does not show that there is an `OrderBook`.
    """
    is_type = _TYPE_NAME.fullmatch(name)
    letters = "[-_]*".join(map(re.escape, re.sub("[-_]", "", name)))
    start = r"(?<![^\W_])(?<![^\W_]_)" if name[:1].isalnum() else ""
    end = r"(?!_?[^\W_])" if name[-1:].isalnum() else ""
    shape = r"(?:(?-i:(?=[A-Z]))|(?=[a-z]+[-_]))" if is_type else ""
    pattern = re.compile(start + shape + letters + end, re.IGNORECASE)
    hint = re.sub("[-_]", "", name).lower()

    def stands_in(text: str) -> bool:
        lines = zip(text.split("\n"), text.lower().replace("_", "").replace("-", "").split("\n"), strict=True)
        return any(pattern.search(line) for line, squeezed in lines if hint in squeezed)

    return stands_in(source.text) and stands_in(source.syntax if is_type else source.code)
