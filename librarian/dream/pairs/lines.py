"""Finds the pairs among a scope's lines of files, by their rare terms, and measures them for the judge."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from librarian.domain.memory import Memory
from librarian.domain.ports import Progress, no_progress
from librarian.dream.file_rules import applies_to, may_merge_into
from librarian.dream.order import is_later, said_order
from librarian.dream.pairs.candidates import Shelf
from librarian.dream.pairs.notes import are_lines, is_a_note
from librarian.judge.compare.clashes import is_of_a_known_kind, is_plain
from librarian.judge.compare.comparison import Comparison, compare
from librarian.judge.compare.losses import loss
from librarian.judge.compare.signals import text_signals
from librarian.judge.layout import headings_qualify, is_of_a_day, layout_signals, leads_in, standing
from librarian.judge.pairs import Pairs
from librarian.judge.text.statement import Statement, reader
from librarian.text.strings import exact_form

_SHARED_TERMS = 0.2  # the cosine of two lines' terms from which their words are compared
_FAMILY = 0.8  # a line that is this near to as close as a pair's two are is built on their template
_AS_FULL = 0.15  # a line may go though this much more of it is its own than of the one that stays
_AT_ONCE = 2_048  # pairs


class Lines:
    """The lines of one scope's files."""

    def __init__(self, memories: Iterable[Memory]) -> None:
        lines = (memory for memory in memories if memory.tracking)
        self._lines = sorted(lines, key=lambda m: (m.text, m.source or "", m.line or 0))
        self._forms = [exact_form(line.text) for line in self._lines]
        self._held = {(line.source, form) for line, form in zip(self._lines, self._forms, strict=True)}
        self._read = reader()
        self.candidates = 0

    def measured(self, fresh: Collection[str], progress: Progress = no_progress) -> Iterator[Pairs]:
        """The pairs that hold a fresh line, a batch at a time."""
        if len(self._lines) < 2 or all(map(is_a_note, self._lines)):
            return
        self._shelf = shelf = Shelf(self._lines, None)
        self._rarity = dict(zip(shelf.terms.ids, (shelf.terms.rarity**2).tolist(), strict=True))
        rows = [row for row, line in enumerate(self._lines) if line.id in fresh]
        near = zip(*(side.tolist() for side in shelf.candidates(rows, progress)), strict=True)
        a, b = np.array(sorted({*near, *self._copies(rows)}), dtype=np.intp).reshape(-1, 2).T
        cosines = shelf.terms.cosine(a, b)
        alike = cosines >= _SHARED_TERMS
        a, b, cosines = a[alike], b[alike], cosines[alike]
        self.candidates += len(a)
        shelf.search(np.union1d(a, b))
        first = {form: row for row, form in reversed(list(enumerate(self._forms)))}
        self._is_first = np.array([first[form] == row for row, form in enumerate(self._forms)])
        for start in range(0, len(a), _AT_ONCE):
            batch = (side[start : start + _AT_ONCE].tolist() for side in (a, b, cosines))
            if found := list(filter(None, map(self._measure, *batch))):
                olds, news, signals = zip(*found, strict=True)
                table = np.array([list(each.values()) for each in signals], dtype=np.float32)
                yield Pairs(olds, news, dict(zip(signals[0], table.T, strict=True)))

    def _copies(self, fresh: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Each copy with the last one said, since a text may have more copies than a line has neighbours."""
        groups, changed = defaultdict(list), set(fresh)
        for row, form in enumerate(self._forms):
            groups[form].append(row)
        for rows in (rows for rows in groups.values() if len(rows) > 2):
            last = max(rows, key=lambda row: _claim_to_stay(self._lines[row]))
            yield from ((min(r, last), max(r, last)) for r in rows if r != last and changed & {r, last})

    def _measure(self, a: int, b: int, cosine: float) -> tuple[Memory, Memory, dict[str, float]] | None:
        if not self._can_be_a_pair(a, b):
            return None
        old, new = self._by_time(self._lines[a], self._lines[b])
        pair = compare(old.text, new.text, self._read)
        if not (plain := is_plain(pair, dated=is_later(new, old))):
            if (going := self._to_go(old, new, pair)) is None:
                return None
            if going is new:
                old, new, pair = new, old, compare(new.text, old.text, self._read)
        signals = text_signals(pair) | layout_signals(old, new, pair)
        signals |= {
            "plain_clash": plain,
            "known_clash": plain and is_of_a_known_kind(pair),
            "same_words": pair.same_words,
            "dated": is_later(new, old),
            "shared_terms": cosine,
            "old_covered": self._covered(pair.old, pair.new),
            "new_covered": self._covered(pair.new, pair.old),
            "template": self._family(a, cosine) + self._family(b, cosine),
        }
        return old, new, signals

    def _can_be_a_pair(self, a: int, b: int) -> bool:
        one, other = self._lines[a], self._lines[b]
        if not are_lines(one, other) or applies_to(one) != applies_to(other):
            return False
        if self._forms[a] == self._forms[b]:
            # Under one heading they are exact copies, unless each belongs to the entry of another day.
            entries = {standing(one).entry, standing(other).entry}
            is_of_two_days = len(entries) == 2 and any(entry and entry.is_dated for entry in entries)
            if one.heading == other.heading and not is_of_two_days:
                return False
        elif one.source != other.source and self._is_repeated_beside(a, b) and self._is_repeated_beside(b, a):
            return False  # twin files: each has both lines, and that pair is judged there
        return not (leads_in(one) or leads_in(other) or headings_qualify(one, other))

    def _is_repeated_beside(self, row: int, other: int) -> bool:
        return (self._lines[other].source, self._forms[row]) in self._held

    def _by_time(self, one: Memory, other: Memory) -> tuple[Memory, Memory]:
        """Where times do not say, the one that speaks more of change counts as the later."""
        if not is_later(one, other) and not is_later(other, one):
            is_swapped = self._read(one.text).news > self._read(other.text).news
            return (other, one) if is_swapped else (one, other)
        return (other, one) if is_later(one, other) else (one, other)

    def _to_go(self, old: Memory, new: Memory, pair: Comparison) -> Memory | None:
        """Of two duplicates, the one that says less, if its readers would get the other."""
        said = {old.id: self._covered(pair.old, pair.new), new.id: self._covered(pair.new, pair.old)}
        able = [
            going
            for going, staying in ((old, new), (new, old))
            if may_merge_into(staying, going) and said[going.id] >= said[staying.id] - _AS_FULL
        ]
        if len(able) == 2:
            able.sort(key=_claim_to_stay)
            able.sort(key=lambda going: len((pair.old if going is old else pair.new).extents))  # "all" stays
            able.sort(key=lambda going: (bool(loss(pair, old_goes=going is old)), said[going.id] < 1))
        return able[0] if able else None

    def _covered(self, one: Statement, other: Statement) -> float:
        """The share of one text's terms that the other has, the rare ones counting most."""
        own, shared = (
            sum(self._rarity.get(term, 0.0) for term in sorted(terms))
            for terms in (one.terms, one.terms & other.terms)
        )
        return shared / own if own else 0.0

    def _family(self, row: int, cosine: float) -> int:
        shelf = self._shelf
        as_close = 2 * shelf.closeness[row] > _FAMILY * cosine  # half of closeness is for the vectors
        return int(np.count_nonzero(as_close & self._is_first[shelf.neighbours[row]]))


def _claim_to_stay(line: Memory) -> tuple[object, ...]:
    """A durable line before a day's, one that others depend on, then the later, then the one above."""
    return not is_of_a_day(line), not standing(line).stands_alone, said_order(line)[0], -(line.line or 0)
