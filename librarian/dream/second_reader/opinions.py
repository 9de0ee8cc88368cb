"""What to propose for a pair that the reasoner has labelled. It gives the label; all else is decided here."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from librarian.domain.files import Role, label_of
from librarian.domain.memory import Memory
from librarian.domain.pairs import Evidence, Label
from librarian.domain.proposal import OPINION, Action, Operation, Proposal, archiving_together
from librarian.domain.suggestion import SCORE
from librarian.dream.direction import fullest_of
from librarian.dream.file_rules import applies_to, can_stand_in, is_history, may_merge_into
from librarian.dream.finished import by_notes, wording
from librarian.dream.order import is_later, said_order
from librarian.dream.procedures import in_procedure
from librarian.judge.compare.clashes import is_plain
from librarian.judge.compare.comparison import compare
from librarian.judge.compare.losses import loss
from librarian.judge.layout import headings_qualify, is_of_a_day, leads_in, standing
from librarian.judge.verdicts import names_the_change
from librarian.phrases import short_path
from librarian.text.strings import one_line

_AS_FULL = 0.9  # with this share of its length, a duplicate can stand for a text
_MOST_SENTENCES = 3  # a longer note says more than the one thing that has changed
_NO_MERGE = Evidence("no_merge", "a merge might lose words or hide a rule, so reword one of them", 0.0)
_NO_SUCCESSOR = Evidence("no_successor", "the later one cannot take the other's place, so edit that", 0.0)


class Opinion(NamedTuple):
    """`lesser` is the memory that would go or be reworded, and `other` the one that shows why."""

    lesser: Memory
    other: Memory
    proposal: Proposal


def is_worth_reading(memory: Memory) -> bool:
    """Whether it says something by itself, and may give way to another."""
    return not (standing(memory).is_detail or leads_in(memory) or in_procedure(memory))


def can_be_a_pair(a: Memory, b: Memory) -> bool:
    """Keys say more than wording can, and two agents' files repeat each other on purpose."""
    if a.scope != b.scope or (a.key and b.key) or applies_to(a) != applies_to(b):
        return False
    readers = [set(standing(memory).readers) for memory in (a, b)]
    return readers[0] <= readers[1] or readers[1] <= readers[0]


def loses_nothing(going: Memory, staying: Memory) -> bool:
    """Whether a merge keeps every value, and leaves no entry without one of its parts."""
    place = standing(going)
    if place.entry and place.role is not Role.STATUS and label_of(going.text):
        return False
    return not loss(compare(going.text, staying.text), old_goes=True)


def opinion_on(a: Memory, b: Memory, label: Label, model: str, open_items: Collection[str]) -> Opinion | None:
    """None if the label calls for nothing, or the promises allow nothing."""
    a, b = sorted((a, b), key=said_order)
    if label is Label.DUPLICATE:
        return _on_a_repeat(a, b, _because(model, "they say the same"))
    if label not in (Label.UPDATE, Label.CONTESTED):
        return None
    why = _because(model, "they cannot both hold")
    if (order := _in_order(a, b, open_items)) is None:
        if is_history(a) or is_history(b):
            return None
        return _pair(a, b, Action.RESOLVE, Label.CONTESTED, why)
    old, new = order
    is_short = not old.tracking or wording.sentences_in(old.text) + old.text.count("\n\n") <= _MOST_SENTENCES
    takes_its_place = can_stand_in(new, old) and not is_of_a_day(new)
    if old.id in open_items and is_short and not (takes_its_place or old.pinned):
        return _finished(old, new, model)
    if is_history(old):
        return None
    if takes_its_place and is_short:
        return _pair(old, new, Action.SUPERSEDE, Label.UPDATE, why)
    return _pair(old, new, Action.NOTICE, Label.CONTESTED, why, _NO_SUCCESSOR)


def _on_a_repeat(a: Memory, b: Memory, why: Evidence) -> Opinion | None:
    """The fuller one stays, or else the later. Lines of files that no merge can join get a notice."""
    pair = compare(a.text, b.text)
    if not (pair.values_differ or headings_qualify(a, b)):
        for going, staying in ((b, a), (a, b)) if fullest_of((a, b)) is a else ((a, b), (b, a)):
            is_as_full = len(staying.text) >= _AS_FULL * len(going.text)
            if is_as_full and may_merge_into(staying, going) and loses_nothing(going, staying):
                return _pair(going, staying, Action.MERGE, Label.DUPLICATE, why)
    if not (a.tracking and b.tracking) or is_plain(pair, dated=False):
        return None
    # An index repeats its topics on purpose, and so does one reader's file another's.
    if a.tracking.readers != b.tracking.readers or Role.INDEX in (a.tracking.role, b.tracking.role):
        return None
    return _pair(a, b, Action.NOTICE, Label.DUPLICATE, why, _NO_MERGE)


def _in_order(a: Memory, b: Memory, open_items: Collection[str]) -> tuple[Memory, Memory] | None:
    """The earlier and the later: by when they were said, by their entries' titles, or by their wording."""

    def by_titles(new: Memory, old: Memory) -> bool:
        return bool(new.tracking and old.tracking) and by_notes.is_later(new, old)

    def by_wording(new: Memory, old: Memory) -> bool:
        is_done = wording.SAYS_DONE.search(new.text) and not wording.UNFINISHED.search(new.text)
        if is_done and old.id in open_items and new.id not in open_items:
            return True
        return names_the_change(compare(old.text, new.text))

    for follows in (is_later, by_titles, by_wording):
        if (forwards := follows(b, a)) != follows(a, b):
            return (a, b) if forwards else (b, a)
    return None


def _because(model: str, what: str) -> Evidence:
    return Evidence("reasoner", f"in the opinion of the model {model}, {what}", 1.0)


def _pair(lesser: Memory, other: Memory, action: Action, label: Label, *evidence: Evidence) -> Opinion:
    retires = action in (Action.MERGE, Action.SUPERSEDE)
    proposal = Proposal(
        action=action,
        label=label,
        score=SCORE,
        memories=tuple(sorted((lesser, other), key=said_order)),
        keep=other.id if retires else None,
        evidence=evidence,
        operations=(Operation(action, lesser.id, other.id),) if retires else (),
        kind=OPINION,
    )
    return Opinion(lesser, other, proposal)


def _finished(item: Memory, report: Memory, model: str) -> Opinion:
    place = f"in {short_path(str(report.source))}, " if report.tracking else ""
    why = _because(model, f'a later note overtakes it ({place}"{one_line(report.text, 160)}")')
    return Opinion(item, report, replace(archiving_together([item], OPINION, [why]), score=SCORE))
