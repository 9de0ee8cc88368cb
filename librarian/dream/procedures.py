"""Which lines of skills, commands and subagents are worth judging.

They are steps, templates and examples, often copied from elsewhere, and two of them never load together. What
does go wrong is a line that was copied from the project's instructions, and then changed on one side only.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link

_WORD = re.compile(r"\w+")
_ALIKE = 0.5  # of all the words in two lines, the share that both have
_FEWEST_WORDS = 4


def in_procedure(memory: Memory) -> bool:
    return memory.tracking is not None and memory.tracking.loading.is_procedure


def not_worth_judging(memories: Collection[Memory]) -> set[str]:
    """The lines of procedures that are like no line that loads with them."""
    steps = [memory for memory in memories if in_procedure(memory)]
    scopes = {step.scope for step in steps}
    holding = defaultdict(list)
    for memory in (memory for memory in memories if memory.scope in scopes):
        task = _task(memory) if in_procedure(memory) else None
        for word in _words(memory.text):
            holding[memory.scope, task, word].append(memory)

    def has_a_like(step: Memory) -> bool:
        places = [(step.scope, task) for task in (None, _task(step))]
        words = sorted(_words(step.text), key=lambda word: sum(len(holding[*at, word]) for at in places))
        rarest = words[: int(len(words) * (1 - _ALIKE)) + 1]  # a line that is alike has one of these
        return any(
            _may_clash(step, other) for word in rarest for at in places for other in holding[*at, word]
        )

    return {step.id for step in steps if not has_a_like(step)}


def as_it_holds(link: Link, loser: Memory, winner: Memory) -> Link | None:
    """Only a conflict counts. A procedure's date may be the day it was copied, so it wins none unasked."""
    if not (in_procedure(loser) or in_procedure(winner)):
        return link
    if link.verdict.label is Label.DUPLICATE or not _may_clash(loser, winner):
        return None
    if link.verdict.label is Label.UPDATE and in_procedure(winner) and _task(loser) != _task(winner):
        return replace(link, verdict=replace(link.verdict, label=Label.CONTESTED, substitution=None))
    return link


def _may_clash(one: Memory, other: Memory) -> bool:
    if _task(one) and _task(other) and _task(one) != _task(other):
        return False
    a, b = _words(one.text), _words(other.text)
    return a != b and min(len(a), len(b)) >= _FEWEST_WORDS and len(a & b) >= _ALIKE * len(a | b)


def _task(memory: Memory) -> str | None:
    return memory.tracking.loading.task if memory.tracking else None


@lru_cache(1 << 16)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))
