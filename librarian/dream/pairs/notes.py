"""Which pairs are judged as a store's short notes, and which as lines of files."""

import re
from collections.abc import Sequence

import numpy as np

from librarian.domain.memory import Memory
from librarian.domain.ports import Progress, no_progress
from librarian.dream.pairs.candidates import Shelf
from librarian.dream.pairs.term_index import Rows

_NOTE_CHARS = 200
_MARKUP = re.compile(r"\*\*|`|\]\(|\[\[")


def is_a_note(memory: Memory) -> bool:
    """Whether it is judged as a store's short notes are: it is one, or a plain line under no heading."""
    if memory.tracking is None:
        return True
    is_bare = memory.heading == memory.tracking.applies_to and memory.tracking.entry is None
    return is_bare and len(memory.text) <= _NOTE_CHARS and not _MARKUP.search(memory.text)


def are_lines(a: Memory, b: Memory) -> bool:
    """Whether the pair is one for the judge of lines."""
    return bool(a.tracking and b.tracking) and not (is_a_note(a) and is_a_note(b))


def among_notes(scope: Sequence[Memory]) -> Sequence[Memory]:
    """Those that may be in a pair of notes. A memory that is in no file is held against every line."""
    return list(filter(is_a_note, scope)) if all(memory.tracking for memory in scope) else scope


def note_candidates(
    shelf: Shelf, fresh: Sequence[int], progress: Progress = no_progress
) -> tuple[Rows, Rows]:
    a, b = shelf.candidates(fresh, progress)
    in_files = np.array([memory.tracking is not None for memory in shelf.memories])
    notes = np.array(list(map(is_a_note, shelf.memories)))
    kept = ~(in_files[a] & in_files[b]) | (notes[a] & notes[b])
    return a[kept], b[kept]
