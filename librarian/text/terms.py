"""Text as keywords, and as tokens that cost an agent its context."""

import re
import unicodedata

# Scripts that put no space between words, or join endings to them: Thai, kana, Han and Hangul.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+")
_HUMPED = re.compile(r"\b(?=\w*?[a-z][A-Z])[A-Za-z0-9]{2,80}\b")
_SIGNED = re.compile(r"\b([A-Za-z])(\+\+|#)(?![\w+#])")
_SIGNS = {"++": "plusplus", "#": "sharp"}
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_SEPARATORS = re.compile(r"[\x00-/:-@\[-`{-\xbf\s\u2000-\u206f\u3000-\u303f\ud800-\udfff]+")
_MOST_TERMS = 48  # of a query; a pasted page has said what it is about by then
_CHARS_PER_TOKEN = 4
_FILLER = frozenset(
    """a about all also am an and any are as at be been but by can could did do does for from get had has have
    he her here him his how i if in into is it its just me my of on or our please s she should so some t than
    that the their them then there these they this to up us was we were what when where which who why will
    with would you your""".split()  # noqa: SIM905
)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _with_parts(text: str) -> str:
    """`getUserName` is also found by `user`, and C++ is not C#."""
    text = _SIGNED.sub(lambda name: name[1] + _SIGNS[name[2]], unicodedata.normalize("NFKC", text))
    return " ".join([text, *(_HUMP.sub(" ", word) for word in _HUMPED.findall(text))])


def indexed_terms(text: str) -> str:
    """What the keyword index holds for a text. An unspaced run is its characters and their pairs."""
    return _UNSPACED.sub(lambda run: f" {' '.join([*run[0], *_pairs(run[0])])} ", _with_parts(text))


def words_of(text: str) -> list[str]:
    """In lower case, each once."""
    spaced = _UNSPACED.sub(lambda run: f" {' '.join(_pairs(run[0]) or run[0])} ", _with_parts(text))
    return [word for word in dict.fromkeys(_SEPARATORS.split(spaced.lower())) if word]


def query_terms(query: str) -> list[str]:
    words = words_of(query)
    return ([word for word in words if word not in _FILLER] or words)[:_MOST_TERMS]


def tokens(text: str) -> int:
    """An estimate that needs no tokenizer: four ASCII characters a token, and one for any other character."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // _CHARS_PER_TOKEN) + len(text) - plain
