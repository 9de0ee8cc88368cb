"""Tells which of a file's lines are memories that it had before. Pure."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz import fuzz, process

from librarian.agent_files.edit.carry_over import gaps_between, unchanged_lines
from librarian.agent_files.parse.document import Document, Line
from librarian.domain.memory import Memory

# How alike, out of 100, a new line must be to a vanished one to be its rewording.
_ALIKE_IN_PLACE = 50
_ALIKE_ELSEWHERE = 75
_MOST_COMPARISONS = 4_000_000  # in one place of a file; past that it was rewritten, not edited


class Seen(NamedTuple):
    document: Document
    line: Line


@dataclass
class Alignment:
    kept: list[tuple[Memory, Seen]] = field(default_factory=list)
    moved: list[tuple[Memory, Seen]] = field(default_factory=list)
    edited: list[tuple[Memory, Seen]] = field(default_factory=list)
    returned: list[tuple[Memory, Seen]] = field(default_factory=list)
    new: list[Seen] = field(default_factory=list)
    deleted: list[Memory] = field(default_factory=list)


def align(
    files: Sequence[tuple[Document, Sequence[Memory]]],
    homeless: Sequence[Memory],
    absent: Sequence[Memory],
    past_texts: Mapping[str, Iterable[str]],
) -> Alignment:
    """Match one scope's changed `files`, each with its active memories in order.

    `homeless` memories are active, but their file is missing. `absent` ones have left a file.
    """
    result = Alignment()
    old: dict[str, Memory] = {}
    new: list[Seen] = []
    gaps: dict[Hashable, int] = {}  # a vanished memory and a new line share a gap if they stand in one place
    for document, memories in files:
        keys = [[f"{each.heading}\n{each.text}" for each in side] for side in (memories, document.lines)]
        unchanged = unchanged_lines(*keys)
        for at, new_at in unchanged.items():
            result.kept.append((memories[at], Seen(document, document.lines[new_at])))
        for start, end, new_start, new_end in gaps_between(unchanged, len(memories), len(document.lines)):
            lines = [Seen(document, line) for line in document.lines[new_start:new_end]]
            old |= {memory.id: memory for memory in memories[start:end]}
            new += lines
            gaps |= dict.fromkeys([*(memory.id for memory in memories[start:end]), *lines], len(gaps))

    result.moved, new = _by_text([*old.values(), *homeless], new, lambda memory: [memory.text])
    for memory, _ in result.moved:
        old.pop(memory.id, None)
    result.returned, new = _by_text(absent, new, lambda memory: [memory.text])
    back = {memory.id for memory, _ in result.returned}
    others = [*old.values(), *(memory for memory in absent if memory.id not in back)]
    as_before, new = _by_text(others, new, lambda memory: past_texts.get(memory.id, ()))
    for memory, seen in as_before:
        (result.edited if old.pop(memory.id, None) else result.returned).append((memory, seen))

    by_file = defaultdict(list)
    for seen in new:
        by_file[seen.document].append(seen)
    for document, memories in files:
        vanished = [memory for memory in memories if memory.id in old]
        for memory, seen in _reworded(vanished, by_file[document], gaps):
            result.edited.append((old.pop(memory.id), seen))
    edits = {seen for _, seen in result.edited}
    result.new, result.deleted = [seen for seen in new if seen not in edits], list(old.values())
    return result


def _by_text(
    memories: Sequence[Memory], lines: list[Seen], texts: Callable[[Memory], Iterable[str]]
) -> tuple[list[tuple[Memory, Seen]], list[Seen]]:
    """Pairs of equal text, and the lines left over. The same file and heading are matched first."""
    pairs, taken = [], set()
    for depth in (3, 2, 1):
        waiting: dict[Hashable, deque[Memory]] = defaultdict(deque)
        for memory in memories:
            for text in texts(memory):
                waiting[(text, memory.source, memory.heading)[:depth]].append(memory)
        left = []
        for seen in lines:
            candidates = waiting[(seen.line.text, str(seen.document.path), seen.line.heading)[:depth]]
            while candidates and candidates[0].id in taken:
                candidates.popleft()
            if candidates:
                taken.add(candidates[0].id)
                pairs.append((candidates[0], seen))
            else:
                left.append(seen)
        lines = left
    return pairs, lines


def _reworded(
    memories: Sequence[Memory], lines: Sequence[Seen], gaps: Mapping[Hashable, int]
) -> list[tuple[Memory, Seen]]:
    if not memories or not lines:
        return []
    if len(memories) * len(lines) > _MOST_COMPARISONS:  # then only lines that stand in one place are compared
        places: dict[int, tuple[list[Memory], list[Seen]]] = defaultdict(lambda: ([], []))
        for memory in memories:
            places[gaps[memory.id]][0].append(memory)
        for seen in lines:
            places[gaps[seen]][1].append(seen)
        if len(places) == 1:
            return []
        return [pair for sides in places.values() for pair in _reworded(*sides, gaps)]
    if lines[0].document.topic and len(memories) == 1:
        return [(memories[0], lines[0])]
    texts = [memory.text for memory in memories], [seen.line.text for seen in lines]
    alike = process.cdist(*texts, scorer=fuzz.ratio, score_cutoff=_ALIKE_IN_PLACE)
    candidates = []
    for row, column in zip(*(axis.tolist() for axis in alike.nonzero()), strict=True):
        in_place = gaps[memories[row].id] == gaps[lines[column]]
        if in_place or alike[row, column] >= _ALIKE_ELSEWHERE:
            candidates.append((-float(alike[row, column]), not in_place, row, column))
    pairs, rows, columns = [], set(), set()
    for *_, row, column in sorted(candidates):
        if row not in rows and column not in columns:
            pairs.append((memories[row], lines[column]))
            rows.add(row)
            columns.add(column)
    return pairs
