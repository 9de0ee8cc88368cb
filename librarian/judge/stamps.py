"""Takes off a note the day on which it was last known to hold. That day is no part of what it says."""

import re

from librarian.judge.stemming import word_set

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


def unstamped(text: str) -> str:
    lowered = text.lower()
    rest = _BRACKETED.sub(" ", text) if "-" in text else text
    if "as of " in lowered or any(map(lowered.__contains__, _VERBS)):
        rest = _STAMP.sub(" ", rest)
    return rest if rest == text or len(rest.split()) >= _FEWEST_WORDS else text
