"""The English wordings that mark a sentence as meant to outlast the task in hand."""

import re

CORRECTION, PREFERENCE = "correction", "preference"

OBJECTION = re.compile(
    r"(?i)(?:no|nope|wrong|actually|stop|wait|that['’]?s (?:wrong|not right))\s?[,.!:;—–-]+\s*"
)

_OPENING = (
    r"^(?:(?:please|pls|also|and|but|ok|okay|oh|so|btw|fyi|just|again|note|important)[,:]? )*"
    r"(?:(?:in|for|on|when|before|after) [^,]{3,60}, |in this \w+ )?(?:please )?"
)
_DONT = r"(?:do not|don'?t)"
_WE = r"(?:we|this (?:repo|repository|project|codebase|team))"
# What a team does by habit, as against what it wants, needs or finds just now.
_PRACTISE = (
    r"(?:use|prefer|deploy|release|keep|store|put|run|write|test|build|name|commit|merge|squash|rebase|push"
    r"|pin|format|indent|follow|mock|edit|log|tag|sign|review|target|support)s?\b"
)
# An order: not a past tense, a third person, or the start of a noun phrase.
_ORDER = r"(?!(?:mind|seen|heard|thought|knew|been|had|the|an?|in|on|at|\w+[^e]ed|\w+[^s]s|\w{3,}ing)\b)"
_CONTRAST = r",? (?:not|instead of|rather than|never) \S"
_NAME = r"(?!(?:an?|the|\d+)\b)\S+"


def _any_of(*wordings: str) -> re.Pattern[str]:
    return re.compile("|".join(wordings), re.IGNORECASE)


_STANDING = _any_of(
    rf"{_OPENING}(?:make sure (?:you|to) |remember to )?(?:always|never|{_DONT} ever|prefer) {_ORDER}",
    r"\b(?:should|must) (?:always|never) (?!have|happen)",
    r"\b(?:from now on|from here on|going forward(?! with)|in (?:the )?future,|as a rule\b)",
    rf"{_OPENING}(?:next time,|(?:whenever|every time|any time) you [^,]{{3,80}}, {_ORDER}(?!it|i|you)\w)",
    rf"{_OPENING}(?:remember(?: that|:|,)|keep in mind|for future reference|our (?:convention|rule) is)",
    rf"{_OPENING}(?:i(?:'d| would)? (?:\w+ly |much |always )?prefer|my preference is)\b",
    rf"{_OPENING}i (?:always (?:want|use)|never want|(?:{_DONT} like|hate) (?:it )?when you)\b",
    rf"{_OPENING}{_WE} (?:always|never|only) {_PRACTISE}",
    rf"{_OPENING}(?:remember to |i (?:want|need|would like) you to (?:always|never) ){_ORDER}",
    rf"{_OPENING}i (?:{_DONT} )?like (?!(?:that|this|it|the|your?|how|what|where)\b)",
    rf"{_OPENING}{_WE} {_PRACTISE} .{{1,80}} (?:here|in this (?:repo|repository|project|codebase|team))\b",
    # A prohibition that names no particular thing is about every such thing.
    rf"{_OPENING}{_DONT} (?:{_PRACTISE}|add )(?! ?(?:the|that|this|th[eo]se|it|a|an|my|your?|anything)\b)",
    rf"{_OPENING}{_DONT} {_PRACTISE} .{{1,60}} (?:in|to|on|for) (?:every|any|all|\w+s\b)",
    rf"{_OPENING}(?:i )?{_DONT} .{{3,100}} (?:without (?:asking|checking|my)|unless (?:i|necessary|asked))\b",
)
_CORRECTING = _any_of(
    rf"{_OPENING}{_WE} {_PRACTISE}.{{1,80}}{_CONTRAST}",
    rf"{_OPENING}{_WE} (?:{_DONT}|doesn'?t|does not|no longer) uses? ",
    rf"{_OPENING}(?:no |you should )?use {_NAME}(?: \S+)?,? (?:not|never|instead of|rather than) {_NAME}",
    rf"{_OPENING}{_DONT} use .{{2,80}}\buses? ",
    rf"{_OPENING}stop (?:us|add|putt|writ|creat|commit|ask|suggest|apologi|includ|mak)\w*ing ",
    r"\bi(?:'ve| have)? (?:already )?told you (?:\w+ )?(?:not to|to|that) ",
)
# These are as often about the task in hand, so they count only after an objection.
_AFTER_AN_OBJECTION = _any_of(
    rf"{_OPENING}use {_NAME}.{{0,80}}{_CONTRAST}",
    rf"{_OPENING}(?:{_DONT}|{_WE}) {_PRACTISE}",
    r"^.{3,80} (?:lives?|go(?:es)?|belongs?|runs?|uses?|is|are) .{1,80}, not \S",
)
# It is bound to the moment, or points at something that only the conversation holds.
_PASSING = _any_of(
    r"\b(?:for now|right now|this time|today|tomorrow|yet|(?:at|for) the moment|maybe|perhaps|kidding)\b",
    r"\b(?:(?:for|in) this (?:one|task|case|pr|change|commit|file|function|test|session))\b",
    r"\b(?:line \d+|says|said)\b",
    r"\b(?:do|use|does|like|prefer|touch|doing|using|change|want) "
    r"(?:that|this|it|those|these|them)\b(?! when| repo| project)",
    r"\b(?:that|this|the (?:first|second|third|other|last|old|new)) (?:one|option|way|version|approach)\b",
    r"\bthe (?:former|latter)\b|^(?:it|this|that) (?:should|must)\b",
)


def cue_of(sentence: str, objected: bool) -> str | None:
    """`objected`: it follows a "No," or the like."""
    sentence = sentence.replace("’", "'")
    if _PASSING.search(sentence):
        return None
    if _CORRECTING.search(sentence) or (objected and _AFTER_AN_OBJECTION.search(sentence)):
        return CORRECTION
    return (CORRECTION if objected else PREFERENCE) if _STANDING.search(sentence) else None
