"""Strips English endings, so that "caches", "cached" and "caching" meet. Other scripts pass through."""

import Stemmer  # type: ignore[import-not-found]

STEMMER = f"snowball {Stemmer.version()}"  # a stored judgement holds only for the same stems
_SNOWBALL = Stemmer.Stemmer("english", 0)  # without its cache, which threads may not share
_IRREGULAR = {
    "began": "begin", "bought": "buy", "broke": "break", "broken": "break", "built": "build",
    "chose": "choose", "chosen": "choose", "drawn": "draw", "gave": "give", "given": "give", "goes": "go",
    "held": "hold", "kept": "keep", "made": "make", "paid": "pay", "people": "person", "ran": "run",
    "sent": "send", "shown": "show", "taken": "take", "took": "take", "went": "go", "written": "write",
    "wrote": "write",
}  # fmt: skip
# Snowball would make each of these one with a word that means something else to the judge: "important" with
# "import", "production" with "product".
_KEPT_WHOLE = frozenset({
    "acceptance", "consumer", "container", "contentful", "customer", "dependency", "developer", "fastly",
    "importance", "important", "informal", "integration", "likely", "locale", "location", "manager",
    "nightly", "optimizely", "optional", "production", "provider", "puppeteer", "severity", "weekly",
})  # fmt: skip


def stem(word: str) -> str:
    """The stem of a word in lower case. It is a key for matching, not a word."""
    singular = f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")
    if singular in _KEPT_WHOLE:
        return singular
    return str(_SNOWBALL.stemWord(_IRREGULAR.get(word, word))) if word.isascii() else word


def stems(words: str) -> frozenset[str]:
    """The stems of a list of words that white space separates."""
    return frozenset(map(stem, words.split()))


def word_set(words: str) -> frozenset[str]:
    """The same, with each word left as it is."""
    return frozenset(words.split())
