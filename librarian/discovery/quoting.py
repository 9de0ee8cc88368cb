"""Picks out the sentences in which a person corrects an agent, or says how things are always to be done."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from librarian.discovery.transcripts import Turn
from librarian.domain.secrets import REDACTED, secret_in
from librarian.domain.text import exact_form, visible

CORRECTION, PREFERENCE = "correction", "preference"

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
_LEAD = r"(?:(?:please|pls|also|and|but|ok|okay|oh|so|btw|fyi|just|again|note|important)[,:]? )*"
_OBJECTION = re.compile(
    r"(?i)(?:no|nope|wrong|actually|stop|wait|that['’]?s (?:wrong|not right))\s?[,.!:;—–-]+\s*"
)
_STANDING = re.compile(
    rf"(?i)^{_LEAD}(?:(?:in|for|when|before|after) [^,]{{3,60}}, )?(?:please )?(?:you (?:should|must) )?"
    r"(?:always|never|(?:do not|don['’]?t) ever|prefer) (?!mind|seen|heard|thought|knew|been"
    r"|\w+[^e]ed\b|\w+[^s]s\b)"
    r"|\b(?:from now on|going forward|in (?:the )?future,|as a rule\b|from here on)"
    rf"|^{_LEAD}(?:remember(?: that|:|,)|keep in mind|for future reference|(?:our|the team['’]s) "
    rf"(?:convention|rule) is)"
    rf"|^{_LEAD}(?:(?:in|for|on) [^,]{{3,30}},? )?(?:i (?:\w+ly |much |always )?prefer|i always "
    rf"(?:want|use)|i never want"
    r"|we (?:always|never|only use|prefer)|i (?:don['’]?t like|hate) (?:it )?when you|my preference is)\b"
)
_CONTRAST = r"(?:,? not|,? instead of|,? rather than|,? never) \S"
_CORRECTING = re.compile(
    rf"(?i)^{_LEAD}(?:(?:in|for|on) [^,]{{3,30}},? )?(?:"
    rf"(?:we|this (?:repo|repository|project|codebase|team)) (?:\w+ ){{1,2}}?.{{1,80}}{_CONTRAST}"
    r"|(?:we|this (?:repo|repository|project|codebase)) (?:don['’]?t|do not|doesn['’]?t|does not"
    r"|no longer) uses? "
    r"|(?:don['’]?t|do not) use .{2,80}\buse |stop \w+ing )"
    r"|\bi(?:['’]ve| have)? (?:already )?told you (?:\w+ )?(?:not to|to|that) "
)
# These are as often about the task in hand, so they count only after an objection.
_AFTER_OBJECTION = re.compile(
    rf"(?i)^{_LEAD}(?:use .{{1,80}}(?:{_CONTRAST}| instead)|(?:don['’]?t|do not) (?:use|commit|push"
    rf"|edit|add|mock) "
    rf"|we (?:use|keep|deploy|run)\b|.{{3,80}} (?:is|are|lives?|go(?:es)?|runs?|uses?) .{{1,80}}, not \S)"
)
_PASSING = re.compile(
    r"(?i)\b(?:for now|right now|this time|today|tomorrow|yet|at the moment|for the moment|maybe|perhaps"
    r"|(?:for|in) this (?:one|task|case|pr|change|commit|file|function|test|session)|line \d+|says"
    r"|said|kidding)\b"
    r"|\b(?:do|use|does|like|prefer|touch|doing|using|change|want) (?:that|this|it|those|these"
    r"|them)\b(?! when)"
    r"|\b(?:that|this|the (?:first|second|third|other|last|old|new)) (?:one|option|way|version|approach)\b"
    r"|\bthe (?:former|latter)\b|\bwe (?:never|always) (?:\w+[^e]ed|got|get|had|saw|did)\b"
)


class Quote(NamedTuple):
    text: str
    cue: str  # CORRECTION or PREFERENCE
    cwd: str | None = None


def quotes_in(turns: Iterable[Turn]) -> list[Quote]:
    """Word for word, less an opening "No,". One that holds a secret is left out."""
    found: dict[str, Quote] = {}
    for turn in turns:
        for paragraph in _typed(turn.text[:_LONGEST_TURN]):
            for text, cue in _cued(paragraph):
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


def _cued(lines: list[str]) -> Iterator[tuple[str, str]]:
    objected = False
    for sentence in (sentence for line in lines for sentence in _SENTENCE_END.split(line)):
        while objection := _OBJECTION.match(sentence):
            objected, sentence = True, sentence[objection.end() :]
        if len(sentence) > _LONGEST_QUOTE or len(sentence.split()) < _FEWEST_WORDS:
            continue
        if sentence.endswith(("?", ":")) or sentence[0] in "\"“'" or _PASSING.search(sentence):
            continue
        if _CORRECTING.search(sentence) or (objected and _AFTER_OBJECTION.search(sentence)):
            yield sentence, CORRECTION
        elif _STANDING.search(sentence):
            yield sentence, CORRECTION if objected else PREFERENCE
