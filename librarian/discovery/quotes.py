"""Picks out the sentences in which a person corrects an agent, or says how things are always to be done."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from librarian.discovery.transcripts import Turn
from librarian.discovery.wishes import OBJECTION, cue_of
from librarian.text.secrets import REDACTED, secret_in
from librarian.text.strings import exact_form, visible

_LONGEST_TURN = 20_000
_LONGEST_PARAGRAPH = 800  # people paste longer ones, and seldom type them
_MOST_LINES = 5  # of a typed paragraph
_LONGEST_QUOTE = 240
_FEWEST_WORDS = 3
_FENCED = re.compile(r"(?s)(```|~~~|\"\"\").*?(?:\1|\Z)")
_OPENING_TAG = re.compile(r"<([a-z][\w-]{2,40})(?: [^<>\n]{0,200})?>", re.I)
_NOT_TYPED = re.compile(
    r"\s{2}|\t|[>$#|+\[{]|//|/?\*\W|\d{2,4}[-:/]\d\d|[A-Z]{4,8}\s+[^a-z]|\S+:\d+|(?i:npm |hint:"
    r"|warn\w*:|error\b)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+")


class Quote(NamedTuple):
    text: str
    cue: str  # "correction" or "preference"
    cwd: str | None = None


def quotes_in(turns: Iterable[Turn]) -> list[Quote]:
    """Word for word, less an opening "No,". One that holds a secret is left out."""
    found: dict[str, Quote] = {}
    for turn in turns:
        for paragraph in _typed(turn.text[:_LONGEST_TURN]):
            for text, cue in _cued(paragraph, turn.is_refusal):
                if not secret_in(text) and REDACTED not in text and visible(text) == text:
                    found.setdefault(exact_form(text), Quote(text, cue, turn.cwd))
    return list(found.values())


def _typed(text: str) -> Iterator[list[str]]:
    """The paragraphs that are not code, quotations, logs or the harness's additions."""
    introduced = False  # a line that ends in a colon comes before something pasted
    for paragraph in re.split(r"\n[ \t\r]*+\n", _FENCED.sub("\n\n```\n\n", _untagged(text))):
        lines = paragraph.strip("\r\n").splitlines()
        own = []
        for line in lines:
            if introduced or _NOT_TYPED.match(line):
                break
            own.append(re.sub(r"^(?:[-*]|\d\.) ", "", line.strip()))
            introduced = line.rstrip().endswith(":") and not re.search(r"(?i)rules|remember|from now", line)
        if len(own) <= _MOST_LINES and sum(map(len, own)) <= _LONGEST_PARAGRAPH:
            yield own
        introduced &= paragraph != "```"


def _untagged(text: str) -> str:
    """A tag that opens a line and is never closed takes the rest with it."""
    kept, done = [], 0
    for tag in _OPENING_TAG.finditer(text):
        if tag.start() < done:
            continue
        end = text.find(closing := f"</{tag[1]}>", tag.end())
        if end >= 0 or text[: tag.start()][-1:] in ("", "\n"):
            kept.append(text[done : tag.start()])
            done = len(text) if end < 0 else end + len(closing)
    return "\n\n".join([*kept, text[done:]])


def _cued(lines: list[str], objected: bool) -> Iterator[tuple[str, str]]:
    for sentence in (sentence for line in lines for sentence in _SENTENCE_END.split(line)):
        while objection := OBJECTION.match(sentence):
            objected, sentence = True, sentence[objection.end() :]
        if len(sentence) > _LONGEST_QUOTE or len(sentence.split()) < _FEWEST_WORDS:
            continue
        if (
            not sentence.endswith(("?", ":"))
            and sentence[0] not in "\"“'"
            and (cue := cue_of(sentence, objected))
        ):
            yield sentence, cue
