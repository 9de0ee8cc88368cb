"""`check` fails a commit where a dream only asks, so it takes more to convince it.

A kept file returns to its subjects on purpose: it elaborates, sums up, and lists things that are alike.
A line that was left behind mostly still reads like the one that replaced it.
"""

import re
from dataclasses import replace
from itertools import combinations

from rapidfuzz.distance import LCSseq

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Tier
from librarian.domain.proposal import Proposal

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
# What an entry of a list or a table is about: "`--force`: …", "**Plans** …", "Prefix: `load_*`; …".
_KEY = re.compile(r"(?:[\w ]{1,20}: )?(`[^`]++`|\*\*[^*]++\*\*)")
# The share of two texts' words that they have in common, in order. docs/check.md says how these were set.
_REWORDED, _VARIANT, _RECOGNISABLE = 0.8, 0.7, 0.45
_RULE_WORDS, _PARAGRAPH_WORDS = 14, 24
_SURE, _CERTAIN = 0.75, 0.9


def tempered(proposal: Proposal) -> Proposal:
    """A likely proposal becomes a maybe, unless two of its lines stand up to a second reading."""
    pairs = combinations(proposal.memories, 2)
    return proposal if any(_stands(proposal, *pair) for pair in pairs) else replace(proposal, tier=Tier.MAYBE)


def _stands(proposal: Proposal, a: Memory, b: Memory) -> bool:
    one_file = a.source == b.source
    if not one_file and proposal.label is Label.UPDATE:  # notes written one after the other, not a whole
        return True
    first, second = (_WORD.findall(memory.text.lower()) for memory in (a, b))
    shared = 2 * LCSseq.similarity(first, second) / max(1, len(first) + len(second))
    if shared >= _REWORDED:
        return True
    if any(memory.text.rstrip("*_").endswith(":") for memory in (a, b)):  # it only leads in to what follows
        return False
    one_section = one_file and a.heading == b.heading
    if one_section and shared < _VARIANT and _are_separate_entries(a, b):
        return False
    longest, duplicate = max(len(first), len(second)), proposal.label is Label.DUPLICATE
    if longest <= _RULE_WORDS and _is_sentence(a.text) and _is_sentence(b.text) and not duplicate:
        return True
    elaborates = longest > _PARAGRAPH_WORDS and shared < _RECOGNISABLE
    sums_up = duplicate and one_file and not one_section and "`" in a.text + b.text
    return proposal.score >= (_CERTAIN if elaborates or sums_up else _SURE)


def _is_sentence(text: str) -> bool:
    return not _KEY.match(text) and (text.endswith((".", "!", "。")) or "`" not in text)


def _are_separate_entries(a: Memory, b: Memory) -> bool:
    first, second = _KEY.match(a.text), _KEY.match(b.text)
    return bool(first and second and first[1] != second[1])
