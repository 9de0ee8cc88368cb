"""Finds exact duplicates."""

from collections.abc import Callable, Hashable, Iterable

from librarian.domain.memory import Memory
from librarian.dream.order import said_order
from librarian.text.strings import exact_form


def exact_groups(memories: Iterable[Memory]) -> list[list[Memory]]:
    """Each set of copies within one scope, heading and key, the earliest said first."""
    copies = _repeated(memories, lambda memory: (memory.scope, memory.heading, exact_form(memory.text)))
    groups = [sorted(group, key=said_order) for same in copies for group in _by_key(same)]
    return sorted(groups, key=lambda group: said_order(group[0]))


def _by_key(copies: list[Memory]) -> list[list[Memory]]:
    """One value under two keys is two facts. A copy without a key belongs to the only key there is."""
    keys = {memory.key for memory in copies} - {None}
    return [copies] if len(keys) < 2 else _repeated(copies, lambda memory: memory.key)


def _repeated(memories: Iterable[Memory], key: Callable[[Memory], Hashable]) -> list[list[Memory]]:
    first: dict[Hashable, Memory] = {}
    groups: dict[Hashable, list[Memory]] = {}
    for memory in memories:
        if (earlier := first.setdefault(name := key(memory), memory)) is not memory:
            groups.setdefault(name, [earlier]).append(memory)
    return list(groups.values())
