"""Cuts two long texts down to where they differ, since models read only a text's first lines."""

import re

from rapidfuzz.distance import Postfix, Prefix

_LONG = 500  # characters; the embedder reads about twice this
_CONTEXT = 80  # characters kept on each side of a difference inside one long sentence
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=。)|\n+")


def focus(old: str, new: str) -> tuple[str, str]:
    """The parts in which two texts differ, if both are long and mostly the same. Otherwise both, whole."""
    for narrow in (_own_sentences, _without_shared_ends):
        if len(old) >= _LONG and len(new) >= _LONG:
            was, now = narrow(old, new)
            if 2 * (len(was) + len(now)) <= len(old) + len(new):
                old, new = was, now
    return old, new


def _own_sentences(old: str, new: str) -> tuple[str, str]:
    before, after = (_SENTENCE_END.split(text) for text in (old, new))
    common = set(before).intersection(after)
    was, now = ([sentence for sentence in side if sentence not in common] for side in (before, after))
    # If one text holds all of the other, a sentence that they share stands for the rest.
    anchor = [] if was and now else [max(sorted(common), key=len)]
    return " ".join(anchor + was), " ".join(anchor + now)


def _without_shared_ends(old: str, new: str) -> tuple[str, str]:
    start = max(Prefix.similarity(old, new) - _CONTEXT, 0)
    old, new = old[start:], new[start:]
    end = max(Postfix.similarity(old, new) - _CONTEXT, 0)
    return old[: len(old) - end], new[: len(new) - end]
