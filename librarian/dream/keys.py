"""Facts that have one value. Under one key, a new value is an update whatever its wording."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label, Link, Verdict
from librarian.domain.times import EARLIEST
from librarian.text.strings import exact_form


def key_links(memories: Iterable[Memory]) -> Iterator[Link]:
    values = defaultdict(list)
    for memory in memories:
        if memory.key:
            values[memory.scope, memory.key].append(memory)
    for (_, key), group in values.items():
        for old, new in pairwise(sorted(group, key=value_order)):
            dated = old.created_at and new.created_at and value_order(old)[:2] < value_order(new)[:2]
            if exact_form(old.text) != exact_form(new.text):
                evidence = (Evidence("same_key", f"both are the value of {key}, which has only one", 5.0),)
                label = Label.UPDATE if dated else Label.CONTESTED
                yield Link(old.id, new.id, Verdict(label=label, score=1.0, evidence=evidence))


def value_order(memory: Memory) -> tuple[object, int, str]:
    """The earliest first. Two that were added live in one instant were said in the order of their adding."""
    live = memory.created_at == memory.recorded_at and memory.created_at is not None
    return memory.created_at or EARLIEST, int(memory.id[1:]) if live else 0, memory.text
