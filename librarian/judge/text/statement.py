"""Reads one text, once, into everything that comparing it with another needs."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from librarian.judge.text import cues, mood
from librarian.judge.text.lexicon import (
    AUXILIARIES,
    EXTENTS,
    NUMBERED_THINGS,
    OPPOSITES,
    PREPOSITIONS,
    QUALIFIERS,
)
from librarian.judge.text.quantities import join_quantities
from librarian.judge.text.stems import word_set
from librarian.judge.text.words import FUNCTION, MARK, NAME, NEGATION, NUMBER, PLAIN, Word, split_words

_CODE_SPAN = re.compile(r"`([^`]+)`")
_STEP = re.compile(r"^\*\*\d{1,2}[.)] ")  # a bold step's number is no part of what it says
_AS_OF = re.compile(r"\bas of ", re.IGNORECASE)
_LONGEST_LABEL = 12  # words before a colon or a dash; more than that is a sentence
_LONGEST_SUBJECT = 3
# A statement takes about 16 bytes for each character of its text and for 200 more, so this is 250 MB.
_KEPT_CHARS, _OVERHEAD_CHARS = 16_000_000, 200
_NOTHING: frozenset[str] = frozenset()  # shared, since even an empty set takes 200 bytes
_CASE_OPENERS = frozenset({"for", "on", "in", "when", "if", "during", "unless", "from"})
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:\d{{4}}-\d\d(?:-\d\d)?|\d\d?[./]\d\d?[./]\d{{4}}|(?:{_DAY} )?{_MONTH}(?: {_DAY})?(?:,? \d{{4}})?)\b"
)
_VERBS = sorted(word_set("checked confirmed decided measured noted recorded reviewed updated verified"))
# A clause of its own: in "it closes as of June", the date is the news.
_STAMP = re.compile(
    rf"(?:^|[(\[,;]|(?<=[.–—-] )) ?(?:as of {_DATE}[)\],:]?"
    rf"|(?:last )?(?:{'|'.join(_VERBS)})(?: on| in|:)? {_DATE}(?:[)\],:]|(?=[.;]|$)))",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"[(\[]\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?Z?)?[)\]]")
_FEWEST_WORDS = 2  # left over; "Last updated: 3 May" is a statement of its own


class Statement:
    """A text's words, values, subject, qualifiers, negations and cues."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = _demote_capitals(join_quantities(split_words(unstamped(_STEP.sub("", text)))))
        self.keys = [word.key for word in self.words]
        self.content = [word for word in self.words if word.sort >= PLAIN]
        self.content_keys = [word.key for word in self.content]
        self.by_key = {word.key: word for word in self.content}
        said = [term for word in self.content for term in word.terms]
        self.terms = frozenset(said)
        self.head = terms_of(self.content[:1])
        self.frame = frozenset([word.key for word in self.content if word.sort is PLAIN])
        spans = _CODE_SPAN.findall(text) if "`" in text else []
        self.spans = frozenset(spans) or _NOTHING
        self.command = spans[0].replace(":", " ").split() if spans else []  # its first piece of code
        self.repeated = _repeated(said) if len(said) > len(self.terms) else _NOTHING
        self.shape = [word.key if word.sort < PLAIN else "" for word in self.words]

        cut = self.keys.index("-") if "-" in self.keys[1:_LONGEST_LABEL] else 0
        self.label = terms_of(self.words[:cut])  # the "Logger" of "**Logger**: Pino"
        self.body = terms_of(self.words[cut:]) if cut else self.terms
        self.subject = self.label or _subject(self.words)
        self.cases = _NOTHING if _CASE_OPENERS.isdisjoint(self.keys) else _cases(self.words)
        qualified = not (QUALIFIERS.keys().isdisjoint(said) and NUMBERED_THINGS.isdisjoint(said))
        self.qualifiers = qualifiers_of(self.words) if qualified else {}
        self.opposable = sorted(OPPOSITES.keys() & self.keys)
        self.negations = [word.sort for word in self.words].count(NEGATION)
        if self.negations > 1 and self.words[0].text in "❌🚫":  # "❌ Do not …" says it once
            self.negations -= 1
        self.denied = _denied(self.words) if self.negations else _NOTHING

        lowered = [word.text.lower() for word in self.words]
        self.extents = {} if EXTENTS.keys().isdisjoint(lowered) else _extents(self.words, lowered)
        self.mentioned = self.untrue = _NOTHING
        self.looks_back = self.looks_ahead = False
        told, spelt = self.words, lowered
        if asides := mood.asides(self.words, lowered):
            self.mentioned, self.untrue = mood.mentioned(self.words, asides)
            self.looks_back = any(aside.is_past for aside in asides)
            self.looks_ahead = any(aside.is_a_plan for aside in asides)
            told = mood.without_the_unreal(self.words, asides)
            spelt = [word.text.lower() for word in told]
        self.changed, self.present = cues.change_words(told, spelt)
        if _AS_OF.search(text):  # which may have gone with its date
            self.changed.append("as of")
        self.given_up = cues.given_up(told, spelt, changed=bool(self.changed))
        for aside in (aside for aside in asides if aside.is_past):
            self.changed.append("used to" if lowered[aside.cue] == "to" else lowered[aside.cue])
            self.given_up += [word for word in self.words[aside.cue : aside.end] if word.key in self.untrue]
        self.renounced = self.denied | terms_of(self.given_up) if self.given_up else self.denied
        self.adds = cues.adds(lowered)
        self.as_well = self.adds and cues.as_well(lowered)
        self.event = cues.reports_event(self.words, lowered)

    @property
    def news(self) -> int:
        """How strongly the wording says that something changed: 0 to 3."""
        return 2 * bool(self.changed) + bool(self.present)


class _Statements(dict[str, Statement]):
    _chars = 0

    def __missing__(self, text: str) -> Statement:
        if self._chars > _KEPT_CHARS:
            self.clear()
            self._chars = 0
        self._chars += len(text) + _OVERHEAD_CHARS
        statement = self[text] = Statement(text)
        return statement


def reader() -> Callable[[str], Statement]:
    """Reads each text once, for as long as there is room to keep them."""
    return _Statements().__getitem__


def terms_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset([term for word in words for term in word.terms]) or _NOTHING


def _repeated(terms: Sequence[str]) -> frozenset[str]:
    return frozenset([a for a, b in pairwise(sorted(terms)) if a == b])


def qualifiers_of(words: Sequence[Word]) -> dict[str, set[str]]:
    """The cases that the words name, by class: {"environment": {"staging"}, "worker": {"worker 2"}}."""
    found: dict[str, set[str]] = {}
    before = ""
    for word in words:
        if word.sort is FUNCTION:  # "the cluster has 8 nodes" names no cluster 8
            before = ""
        for term in word.terms:
            if term in QUALIFIERS:
                kind, member = QUALIFIERS[term]
                found.setdefault(kind, set()).add(member)
            if before in NUMBERED_THINGS and _names_an_instance(word, term):
                found.setdefault(f"#{before}", set()).add(f"{before} {term.split()[0]}")
            before = term
    return found


def _extents(words: Sequence[Word], lowered: Sequence[str]) -> dict[str, Word]:
    """By class. "At most", "the most" and "how many" measure something else."""
    return {
        EXTENTS[lower]: word
        for word, lower, before in zip(words, lowered, ["", *lowered], strict=False)
        if lower in EXTENTS
        and word.sort <= NAME
        and not (EXTENTS[lower] == "most" and before in ("at", "the", "how", "too", "as"))
    }


def _names_an_instance(word: Word, term: str) -> bool:
    return word.job == "count" or (word.sort is not NUMBER and (term.isdigit() or len(word.text) == 1))


def _demote_capitals(words: list[Word]) -> list[Word]:
    """A capital that opens a sentence, or stands in a title before a colon, does not make a name."""
    title = next((place for place, word in enumerate(words[:6]) if word.key == "-"), 0)
    for place, word in enumerate(words):
        opens = place <= title or words[place - 1].key in (".", "-", "!", "?")
        if opens and word.sort is NAME and not word.job and not word.text.isupper():
            words[place] = Word(word.text, word.key, PLAIN, word.terms, word.job)
    return words


def _subject(words: Sequence[Word]) -> frozenset[str]:
    """The first run of content words, which in a short note is nearly always what it is about."""
    run: list[Word] = []
    for word in words:
        if word.sort >= PLAIN:
            run.append(word)
        elif run:
            break
        if len(run) == _LONGEST_SUBJECT:
            break
    return terms_of(run)


def _cases(words: Sequence[Word]) -> frozenset[str]:
    """The plain terms after "for", "when" and their like, which say where the statement holds."""
    inside: list[Word] = []
    taking = False
    for word in words:
        if word.sort is PLAIN and taking:
            inside.append(word)
        elif word.sort is MARK or word.key in PREPOSITIONS or word.key in _CASE_OPENERS:
            taking = word.key in _CASE_OPENERS
        elif word.key in AUXILIARIES:
            taking = False
    return terms_of(inside)


def _denied(words: Sequence[Word]) -> frozenset[str]:
    """The terms between a negation and the end of its clause, or before it if it ends the clause."""
    denied: list[Word] = []
    clause: list[Word] = []
    negated = False
    for word in [*words, Word("", "", MARK)]:
        if word.sort is MARK or word.key in ("but", "because", "so", "unless"):
            denied += clause if negated else []
            clause, negated = [], False
        elif word.sort is NEGATION:
            negated = True
        elif word.sort >= PLAIN:
            if negated:
                denied.append(word)
                clause = []
            else:
                clause.append(word)
    return terms_of(denied)


def unstamped(text: str) -> str:
    lowered = text.lower()
    rest = _BRACKETED.sub(" ", text) if "-" in text else text
    if "as of " in lowered or any(map(lowered.__contains__, _VERBS)):
        rest = _STAMP.sub(" ", rest)
    return rest if rest == text or len(rest.split()) >= _FEWEST_WORDS else text
