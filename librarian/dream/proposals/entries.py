"""A part of an entry means nothing alone. It is a duplicate only along with the rest of its entry."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from librarian.domain.files import Role, label_of
from librarian.domain.memory import Memory
from librarian.domain.pairs import Label, Link, Tier
from librarian.dream.file_rules import is_history
from librarian.judge.layout import standing
from librarian.judge.verdicts import doubted
from librarian.text.strings import one_line

_ALONE = "part_of_an_entry", "the rest of its entry is not repeated"


def by_whole_entries(links: Sequence[Link], memories: Mapping[str, Memory]) -> list[Link]:
    """Where one entry repeats all of another, their links form a group. Other links of a part are doubted."""
    lines, labels = defaultdict(set), defaultdict(set)
    for memory in memories.values():
        if entry := _entry_of(memory):
            lines[entry].add(memory.id)
            labels[memory.source, label_of(memory.text)].add(entry)
    if not lines:
        return list(links)
    # Among notes on open work, only a form has parts: "Issue" and "Workaround", entry after entry.
    shared = Counter(
        e for (_, label), entries in labels.items() if label and len(entries) > 1 for e in entries
    )
    forms = {entry for entry, count in shared.items() if count > 1}

    def is_a_part(link: Link) -> bool:
        """A label that other entries have too names a part, as "Why" does. "Database" names a subject.

        So does any line of a log that another day repeats: "All tests pass" is news each time.
        """
        going, staying = memories[link.loser], memories[link.winner]
        role, label = standing(going).role, label_of(going.text)
        if role is Role.LOG:
            return bool(label) or (is_history(staying) and staying.source == going.source)
        if role is Role.STATUS:
            return bool(label) and _entry_of(going) in forms
        return bool(label) and len(labels[going.source, label]) > 1

    between = defaultdict(list)
    for link in links:
        ends = _entry_of(memories[link.loser]), _entry_of(memories[link.winner])
        if link.verdict.label is Label.DUPLICATE and ends[0] and ends[0] != ends[1]:
            between[ends].append(link)
    revised: dict[Link, Link] = {}
    for (going, staying), some in between.items():
        if not (parts := list(filter(is_a_part, some))):
            continue
        if staying and _says_it_all(some, lines[going]):
            name = _name(memories[some[0].loser])
            revised |= {k: replace(k, verdict=replace(k.verdict, substitution=name)) for k in some}
        else:
            likely = (link for link in parts if link.verdict.tier is Tier.LIKELY)
            revised |= {k: replace(k, verdict=doubted(k.verdict, *_ALONE)) for k in likely}
    return [revised.get(link, link) for link in links]


def _entry_of(memory: Memory) -> Hashable:
    entry = standing(memory).entry
    return entry and (memory.source, entry.line)


def _says_it_all(links: Iterable[Link], lines: set[str]) -> bool:
    return {link.loser for link in links if link.verdict.tier is Tier.LIKELY} >= lines


def _name(memory: Memory) -> str:
    entry = standing(memory).entry
    return f'the entry "{one_line(entry.title if entry else "", 60)}"'
