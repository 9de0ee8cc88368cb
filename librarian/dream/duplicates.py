"""Finds exact duplicates."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from librarian.domain.memory import Memory
from librarian.domain.text import exact_form
from librarian.dream.ordering import said_order


def exact_groups(memories: Iterable[Memory]) -> list[list[Memory]]:
    """Each set of copies within one scope, heading and key, the earliest said first."""
    groups = [
        sorted(group, key=said_order)
        for alike in _repeated(memories, _loose_key)
        for group in _repeated(alike, lambda memory: exact_form(memory.text))
    ]
    return sorted(groups, key=lambda group: said_order(group[0]))


def _loose_key(memory: Memory) -> Hashable:
    """Coarser than the exact form and ten times cheaper, so that few texts need the exact one."""
    letters = "".join(unicodedata.normalize("NFC", memory.text).casefold().split())
    return memory.scope, memory.heading, memory.key, letters.rstrip(".。")


def _repeated(memories: Iterable[Memory], key: Callable[[Memory], Hashable]) -> list[list[Memory]]:
    groups = defaultdict(list)
    for memory in memories:
        groups[key(memory)].append(memory)
    return [group for group in groups.values() if len(group) > 1]
