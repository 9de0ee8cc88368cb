"""Splits a text into words, and says what sort each is."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from librarian.judge.text.lexicon import FUNCTION_WORDS, NEGATIONS
from librarian.judge.text.rivals import job_of, usual_name
from librarian.judge.text.stems import stem


class Sort(IntEnum):
    """From `PLAIN` on, a word is content; from `NAME` on, it is a value."""

    MARK = 0
    FUNCTION = 1
    NEGATION = 2
    PLAIN = 3
    NAME = 4
    LITERAL = 5  # code, a path or an identifier
    NUMBER = 6


# Looking a member up on its class takes 90 ns before Python 3.12, which was a fifth of all judging.
MARK, FUNCTION, NEGATION, PLAIN, NAME, LITERAL, NUMBER = Sort
SETTING = "="  # opens the job of `LEVEL=debug`, so that it is a rival of `LEVEL=info`


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    key: str  # equal for two spellings of one thing
    sort: Sort
    terms: tuple[str, ...] = ()  # the stems inside it: `src/app_config.ts` has four
    job: str | None = None  # for a well-known tool, what it does; for a number, what it measures


# Chinese and Japanese put no spaces between words, so each character stands for one.
_UNSPACED = re.compile("ない|ません|[\u3040-\u30ff\u3400-\u9fff]")
_SPACE_BEFORE_UNSPACED = re.compile(f" (?={_UNSPACED.pattern})")
_LETTER = r"[\w\u0300-\u036f\u0900-\u0dff\u0e00-\u0eff]"  # `\w` leaves out the vowel signs of Indic scripts
_TOKEN = re.compile(
    rf"[-~.@$€£/#]{{0,3}}{_LETTER}++(?:(?:[-./:@+='#]{{1,3}}|(?<=\d),(?=\d{{3}}\b)){_LETTER}++)*+[/%+#]{{0,2}}"
    r"|[;:,.!?()—–→|。<>=≤≥❌🚫]|(?<= )-(?= )|(?<!\S)~~(?!\S)"
)
_STRUCK = re.compile(r"~~([^~\s][^~]*)~~")  # read as a clause under a negation
_TERM = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_NUMBER = re.compile(r"[-~$€£#v]?\d[\d.,:/-]*(?:[^\W\d]{1,7}|%)?\+?")
_HYPHENATED = re.compile(r"[^\W_]+(?:-[^\W\d_]+)+")
_CACHED_WORDS = 1 << 16


def split_words(text: str) -> list[Word]:
    """The words of a text in order, with the punctuation that ends a clause."""
    words: list[Word] = []
    for place, piece in enumerate(prose_and_code(text)):
        if " - " in piece:  # the one token that depends on the spaces around it
            words += _read(piece, place % 2)
        else:
            for run in piece.split():
                words += words_in(run, place % 2)
    return words


def prose_and_code(text: str) -> list[str]:
    """The text in pieces, of which every second one is code."""
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text).replace("’", "'"))
    if "~~" in text:
        text = _STRUCK.sub(r" ~~ \1 ; ", text)
    return text.replace("```", "`").split("`")


def _read(piece: str, is_code: int) -> tuple[Word, ...]:
    read = _code if is_code else _prose
    return tuple([word for token in _TOKEN.findall(piece) for word in read(token)])


words_in = lru_cache(_CACHED_WORDS)(_read)
"""The words in a run of characters between two spaces."""


def spell_out(words: Iterable[str]) -> str:
    """The words as a phrase, without the spaces that splitting put into Chinese and Japanese."""
    return _SPACE_BEFORE_UNSPACED.sub("", " ".join(words))


def _code(token: str) -> tuple[Word, ...]:
    if not (terms := _terms(token)):
        return ()
    if _NUMBER.fullmatch(token):
        return (Word(token, token.lower(), NUMBER, terms),)
    lower = usual_name(token.lower())
    job = job_of(lower, marked=True)
    key = stem(lower) if job or (token.isalpha() and token[1:].islower()) else token.rstrip("/")
    if not job and (setting := token.partition("="))[2].strip("="):
        return (Word(token, key, LITERAL, terms, f"{SETTING}{setting[0]}"),)
    return (Word(token, key.removeprefix("./"), LITERAL, (key,) if job else terms, job),)


@lru_cache(_CACHED_WORDS)
def _prose(token: str) -> tuple[Word, ...]:
    lower = token.lower()
    if lower in NEGATIONS or lower.endswith("n't"):
        return (Word(token, "not", NEGATION),)
    if lower in FUNCTION_WORDS and token != "US":
        return (Word(token, lower, FUNCTION),)
    if len(token) == 1 and not token.isalnum():
        return (Word(token, "-" if token in "—–→:" else token, MARK),)
    if lower.endswith("'s") and token.count("'") == 1:
        return _prose(token[:-2])
    if token.endswith("s") and token[:-1].isupper() and token.isalpha() and len(token) > 2:  # PRs, APIs
        return _prose(token[:-1])
    if job := job_of(usual_name(lower), marked=not token.islower()):
        key = stem(usual_name(lower))
        return (Word(token, key, NAME, (key,), job),)
    if _HYPHENATED.fullmatch(token):
        return tuple(word for part in token.split("-") for word in _prose(part))
    if token.isascii() and not (
        token.isalpha() and (token[1:].islower() or token.isupper() or len(token) < 2)
    ):
        return _code(token)
    if _NUMBER.fullmatch(token):
        return (Word(token, lower, NUMBER, (lower,)),)
    key = stem(lower)
    return (Word(token, key, PLAIN if token == lower else NAME, (key,)),)


def _terms(token: str) -> tuple[str, ...]:
    return tuple(map(_stem, _TERM.findall(token)))


@lru_cache(_CACHED_WORDS)
def _stem(term: str) -> str:
    return stem(term.lower())
