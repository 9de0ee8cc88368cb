"""When two texts are the same, and how to show one safely."""

import hashlib
import re
import unicodedata
from functools import lru_cache

# A code span or a quoted literal, whose letter case is part of its meaning; or a quotation mark left open.
_LITERAL = re.compile(r"""(`+[^`]*`*|"[^"]*"|“[^”“]*”|["“])""")
_PLAIN_WORD = re.compile(r"[(\[*]*(?P<word>[^\W\d_]+(?:['’-][^\W\d_]+)*)[)\]*,;:.!?]*")
# Capitals on these are emphasis. On any other word they may name a constant (PATH, DEBUG).
_EMPHASIS = frozenset(
    {"ALL", "ALWAYS", "DO", "DON'T", "IMPORTANT", "MUST", "NEVER", "NO", "NOT", "NOTE", "ONLY", "SHOULD"}
)
# A dot after a space, a slash or another dot is a path (`git add .`, `cd ..`), not a full stop.
_FULL_STOP = re.compile(r"(?<![\s./\\])\.$|。$")
# Controls (tab and newline aside), line separators, zero-width spaces and bidirectional overrides.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)


def exact_form(text: str) -> str:
    """The form in which exact duplicates are equal.

    Unicode NFC, collapsed white space, no final full stop, and lower case outside code, paths and
    identifiers. A doubtful word keeps its case, which sends the pair to the queue instead.
    """
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if _FULL_STOP.match(text, len(text) - 1):
        text = text[:-1]
    shouted = " " in text and text.isupper()
    pieces = _LITERAL.split(text)
    for place in range(0, len(pieces), 2):
        tokens = pieces[place].split(" ")
        pieces[place] = " ".join([token if token.islower() else _folded(token, shouted) for token in tokens])
    return "".join(pieces)


@lru_cache(1 << 14)
def _folded(token: str, shouted: bool) -> str:
    if not (plain := _PLAIN_WORD.fullmatch(token)):
        return token
    word = plain["word"]
    return token.lower() if shouted or word[1:] == word[1:].lower() or word in _EMPHASIS else token


def digest(*parts: str) -> str:
    """A short, stable name for a text, or for several together."""
    joined = "\x00".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(joined, digest_size=16).hexdigest()


def exact_digest(text: str) -> str:
    """The digest that exact duplicates share."""
    return digest(exact_form(text))


def visible(text: str) -> str:
    """The text with control and bidirectional characters spelt out, so a terminal cannot obey them."""
    return _INVISIBLE.sub(lambda m: m[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 80) -> str:
    """The start of a text, safe to show on one line."""
    line = " ".join(visible(text[: width * 8]).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """A number with its noun: "1 memory", "2,000 memories"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
