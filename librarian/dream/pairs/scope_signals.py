"""The named signals that the rest of a scope gives about a pair."""

import numpy as np
from numpy.typing import NDArray

from librarian.dream.pairs.candidates import Shelf
from librarian.dream.pairs.nearest import NEIGHBOURS, NOBODY
from librarian.dream.pairs.term_index import Rows
from librarian.judge.compare.signals import ABSENT
from librarian.judge.text.stems import word_set

Column = NDArray[np.float32]

_FAMILY = 0.1  # neighbours within this closeness of the pair's are built on the same template
_REWORDED = 0.6  # the closeness from which a later text is most often a new version of an earlier one
_LARGEST_EDIT = 200  # more memories than this at one moment are an import
MANY = 40  # the size from which a scope's statistics are as good as they get

NEIGHBOUR_SIGNALS = word_set(
    """cosine rare_terms closeness dated timing old_batch new_batch best_rank worst_rank best_lead
    worst_lead lead_as_successor lead_as_predecessor lead_in_new_batch lead_in_old_batch above_crowd
    family batch_rewrites same_edit"""
)
# The signals that mean something else, or nothing, when a scope holds little but the pair.
SCOPE_SIGNALS = (NEIGHBOUR_SIGNALS - {"cosine"}) | word_set(
    """scope_size was_still_said now_said_before rarest_shared shared_weight on_topic other_subject
    swapped_elsewhere lost_for_good gained_is_new"""
)


def neighbour_signals(shelf: Shelf, old: Rows, new: Rows) -> dict[str, Column]:
    """How the pairs stand among their neighbours. Cheap enough for every candidate."""
    old_rank, new_rank = shelf.rank(old, new), shelf.rank(new, old)
    close = shelf.closeness[old, np.minimum(old_rank, NEIGHBOURS - 1)]
    cosine = shelf.space.cosine(old, new)
    then, now = shelf.times[old], shelf.times[new]
    apart = shelf.are_in_order(old, new)
    # When all of a scope was written at once, as a single file is, that says nothing about a pair.
    together = (then == now) & (shelf.times != shelf.times[0]).any()

    def lead(rows: Rows, others: Rows, among: NDArray[np.bool_] | bool = True) -> Column:
        """By how much the pair is closer than the row's best other neighbour."""
        rivals = (shelf.neighbours[rows] != others[:, None]) & among
        return np.asarray(close - np.where(rivals, shelf.closeness[rows], 0).max(axis=1, initial=0))

    old_times, new_times = shelf.times[shelf.neighbours[old]], shelf.times[shelf.neighbours[new]]
    old_lead, new_lead = lead(old, new), lead(new, old)
    successor, predecessor = ~(old_times <= then[:, None]), ~(new_times >= now[:, None])
    crowds = [np.maximum(shelf.closeness[rows, 1:8], 0).mean(axis=1) for rows in (old, new)]
    floor = np.maximum(close - _FAMILY, NOBODY)[:, None]
    rewrites, same_edit = _edits(shelf, old, new)
    signals = {
        "batch_rewrites": rewrites,
        "same_edit": same_edit,
        "cosine": cosine,
        "rare_terms": 2 * close - cosine,
        "closeness": close,
        "dated": apart,
        "timing": apart.astype(float) - together,
        "old_batch": np.minimum(shelf.batch_sizes[old], MANY),
        "new_batch": np.minimum(shelf.batch_sizes[new], MANY),
        "scope_size": np.full(len(old), min(len(shelf.memories), MANY)),
        "best_rank": np.minimum(old_rank, new_rank),
        "worst_rank": np.maximum(old_rank, new_rank),
        "best_lead": np.maximum(old_lead, new_lead),
        "worst_lead": np.minimum(old_lead, new_lead),
        "lead_as_successor": lead(old, new, successor),
        "lead_as_predecessor": lead(new, old, predecessor),
        "lead_in_new_batch": np.where(apart, lead(old, new, old_times == now[:, None]), old_lead),
        "lead_in_old_batch": np.where(apart, lead(new, old, new_times == then[:, None]), new_lead),
        "above_crowd": close - (crowds[0] + crowds[1]) / 2,
        "family": (shelf.closeness[old] > floor).sum(axis=1) + (shelf.closeness[new] > floor).sum(axis=1),
    }
    return {name: column.astype(np.float32) for name, column in signals.items()}


def edited_with(shelf: Shelf, old: Rows, new: Rows) -> Rows:
    """The other rows whose neighbours `neighbour_signals` reads."""
    return np.flatnonzero(np.isin(shelf.times, shelf.times[new[_in_an_edit(shelf, old, new)]]))


def _in_an_edit(shelf: Shelf, old: Rows, new: Rows) -> NDArray[np.bool_]:
    sizes = shelf.batch_sizes[new]
    return np.asarray((shelf.times[old] < shelf.times[new]) & (sizes > 1) & (sizes <= _LARGEST_EDIT))


def _edits(shelf: Shelf, old: Rows, new: Rows) -> tuple[Column, Column]:
    """A commit that rewords some lines probably reworded this one too.

    Gives the share of the others said with `new` that reword an earlier memory, and how many of them
    reword one that was said with `old`.
    """
    now = shelf.times[new]
    share = np.where(shelf.times[old] < now, 0, ABSENT).astype(np.float32)
    same = share.copy()
    batched = _in_an_edit(shelf, old, new)
    for moment in np.unique(now[batched]):
        members = shelf.said_at(moment)
        near = shelf.neighbours[members]
        reworded = (shelf.times[near] < moment) & (shelf.closeness[members] > _REWORDED)
        sources = near[np.arange(len(members)), reworded.argmax(axis=1)]
        rows = np.flatnonzero(batched & (now == moment))
        others = reworded.any(axis=1) & (members != new[rows, None]) & (sources != old[rows, None])
        share[rows] = others.mean(axis=1)
        same[rows] = (others & (shelf.times[sources] == shelf.times[old[rows], None])).sum(axis=1)
    return share, same
