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
_CELL = re.compile(r"(?:^|; )([^:;`]{1,40}+): ")  # a row reads "Column: cell; Column: cell"
# The share of two texts' words that they have in common, in order. They were set on `replay.stale_lines`.
_REWORDED, _RECOGNISABLE = 0.7, 0.45
_RULE_WORDS, _PARAGRAPH_WORDS = 14, 24
_SURE, _SURE_OF_PARAGRAPHS, _SURE_ACROSS_SECTIONS = 0.6, 0.7, 0.8


def tempered(proposal: Proposal) -> Proposal:
    """A likely proposal becomes a maybe, unless two of its lines stand up to a second reading."""
    pairs = combinations(proposal.memories, 2)
    return proposal if any(_stands(proposal, *pair) for pair in pairs) else replace(proposal, tier=Tier.MAYBE)


def _stands(proposal: Proposal, a: Memory, b: Memory) -> bool:
    one_file = a.source == b.source
    dated_alike = (a.created_at is None) == (b.created_at is None)  # or the undated one only seems later
    if not one_file and dated_alike and proposal.label is Label.UPDATE:  # notes written one after the other
        return True
    one_section = one_file and a.heading == b.heading
    if one_section and _are_separate_rows(a, b):
        return False
    first, second = (_WORD.findall(memory.text.lower()) for memory in (a, b))
    shared = 2 * LCSseq.similarity(first, second) / max(1, len(first) + len(second))
    if shared >= _REWORDED:
        return True
    if any(memory.text.rstrip("*_").endswith(":") for memory in (a, b)):  # it only leads in to what follows
        return False
    if one_section and _are_separate_entries(a, b):
        return False
    longest, duplicate = max(len(first), len(second)), proposal.label is Label.DUPLICATE
    if longest <= _RULE_WORDS and _is_sentence(a.text) and _is_sentence(b.text) and not duplicate:
        return True
    names_things = any("`" in memory.text or _KEY.match(memory.text) for memory in (a, b))
    if duplicate and one_file and not one_section and names_things:  # a checklist or a glossary repeats
        return proposal.score >= _SURE_ACROSS_SECTIONS
    elaborates = longest > _PARAGRAPH_WORDS and shared < _RECOGNISABLE
    return proposal.score >= (_SURE_OF_PARAGRAPHS if elaborates else _SURE)


def _is_sentence(text: str) -> bool:
    return not _KEY.match(text) and (text.endswith((".", "!", "。")) or "`" not in text)


def _are_separate_entries(a: Memory, b: Memory) -> bool:
    first, second = _KEY.match(a.text), _KEY.match(b.text)
    return bool(first and second and first[1] != second[1])


def _are_separate_rows(a: Memory, b: Memory) -> bool:
    """Two rows of one table, about different things and with different things to say."""
    first, second = _CELL.split(a.text), _CELL.split(b.text)
    if first[0] or second[0] or len(first) < 5 or first[1::2] != second[1::2]:
        return False
    return first[2] != second[2] and first[4:] != second[4:]
