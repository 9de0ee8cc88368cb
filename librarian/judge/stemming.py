"""Strips English endings, so that "caches", "cached" and "caching" meet. Other scripts pass through."""

_IRREGULAR = {
    "began": "begin", "bought": "buy", "broke": "break", "broken": "break", "built": "build",
    "chose": "choose", "chosen": "choose", "drawn": "draw", "gave": "give", "given": "give", "goes": "go",
    "held": "hold", "kept": "keep", "made": "make", "paid": "pay", "people": "person", "ran": "run",
    "sent": "send", "shown": "show", "taken": "take", "took": "take", "went": "go", "written": "write",
    "wrote": "write",
}  # fmt: skip
_ENDINGS = (("ies", "y"), ("ied", "y"), ("ments", ""), ("ment", ""), ("ing", ""), ("ed", ""), ("s", ""))
_SHORTEST_STEM = 3


def stem(word: str) -> str:
    """The stem of a word in lower case. It is a key for matching, not a word."""
    if not word.isascii():
        return word
    word = _IRREGULAR.get(word, word)
    if word.endswith(("s", "ed", "ment", "ing")) and not word.endswith(("ss", "us", "is", "eed")):
        for ending, replacement in _ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= _SHORTEST_STEM:
                word = word.removesuffix(ending) + replacement
                break
    if len(word) > _SHORTEST_STEM and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


def stems(words: str) -> frozenset[str]:
    """The stems of a list of words that white space separates."""
    return frozenset(map(stem, words.split()))


def word_set(words: str) -> frozenset[str]:
    """The same, with each word left as it is."""
    return frozenset(words.split())
