"""An examiner for `check`, which has no cache of vectors and runs on every commit.

Embedding is most of its cost, and most lines of a long document resemble no other. So a long document is
first judged on its words alone, and only the lines that come near a finding are embedded and judged again.
docs/linting.md says what that loses.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from librarian.domain.memory import Memory
from librarian.domain.spreading import Crew
from librarian.dream.candidates import Shelf
from librarian.dream.contexts import applies_to
from librarian.dream.examiner import Examiner, Scope
from librarian.dream.first_look import hopeful
from librarian.dream.nearest import SketchedSpace
from librarian.dream.term_index import Rows
from librarian.judge.forest import probability

_EMBEDDED_WHOLE = 100  # lines; they take about a third of a second
_MARKED_UP = 0.3  # of its lines: real instruction files have from 0.35 up, stores of notes up to 0.26
_NOTE_CHARS = 200
_SHARED_TERMS = 0.15  # the cosine of two lines' terms from which their words are compared
_WORTH_EMBEDDING = 0.1  # a pair's probability by its words alone


class ShortlistExaminer(Examiner):
    def _candidates(self, scopes: Sequence[Scope], crew: Crew) -> Iterator[tuple[Shelf, Rows, Rows]]:
        for members, changed in scopes:
            if len(members) <= _EMBEDDED_WHOLE or not _is_a_document(members):
                yield from super()._candidates([(members, changed)], crew)
            elif rows := self._shortlist(members, changed):
                embedded = self._embedder.vectors([members[row].text for row in rows], crew)
                vectors = np.zeros((len(members), embedded.shape[1]), dtype=np.float32)
                vectors[rows] = embedded
                shelf = Shelf(members, vectors, crew, SketchedSpace)
                a, b = shelf.candidates(changed, self._progress)
                both = np.isin(a, rows) & np.isin(b, rows)
                yield shelf, a[both], b[both]

    def _shortlist(self, members: Sequence[Memory], changed: Sequence[int]) -> list[int]:
        shelf = Shelf(members, np.zeros((len(members), 1), dtype=np.float32), space=SketchedSpace)
        a, b = shelf.candidates(changed, self._progress)
        # Lines that apply to different folders never make a finding.
        _, area = np.unique([applies_to(memory) or "" for memory in members], return_inverse=True)
        alike = (area[a] == area[b]) & (shelf.terms.cosine(a, b) >= _SHARED_TERMS)
        # A short note under no heading is often another's paraphrase, with few of its words.
        ids = {memory.id for memory in members if memory.heading is None and len(memory.text) <= _NOTE_CHARS}
        for weighed in hopeful(self._judge, shelf, a[alike], b[alike], self._progress):
            near = weighed.pairs.take(np.flatnonzero(probability(weighed.related) >= _WORTH_EMBEDDING))
            ids.update(memory.id for memory in (*near.old, *near.new))
        return [row for row, memory in enumerate(members) if memory.id in ids]


def _is_a_document(members: Sequence[Memory]) -> bool:
    """Plain notes say one thing in different words, which only their vectors show."""
    return sum("`" in m.text or "**" in m.text for m in members) >= _MARKED_UP * len(members)
