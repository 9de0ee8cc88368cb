"""Cuts two long texts down to where they differ, since models read only a text's first lines."""

import re

_LONG = 500  # characters; the embedder reads about twice this
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=。)|\n+")


def focus(old: str, new: str) -> tuple[str, str]:
    """The sentences that each text has and the other lacks, if both are long and mostly the same."""
    if min(len(old), len(new)) < _LONG:
        return old, new
    before, after = (_SENTENCE_END.split(text) for text in (old, new))
    common = set(before).intersection(after)
    was, now = ([sentence for sentence in side if sentence not in common] for side in (before, after))
    if 2 * sum(map(len, was + now)) > len(old) + len(new):
        return old, new
    # If one text holds all of the other, a sentence that they share stands for the rest.
    anchor = [] if was and now else [max(sorted(common), key=len)]
    return " ".join(anchor + was), " ".join(anchor + now)
