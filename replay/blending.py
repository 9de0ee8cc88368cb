"""Fits the second look: how far to trust the NLI model's answers, and what its state says beyond them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from librarian.judge.forest import Odds
from librarian.judge.second_look import UNREAD, Blend, SecondLook, answers
from librarian.nlp.nli import Reading

Mask = NDArray[np.bool_]

_RIDGE = 2.0  # for each number of the state, once it has a variance of one
_FEWEST = 30  # readings of each answer; with fewer, the cheap odds stand


@dataclass(frozen=True, kw_only=True)
class Read:
    """Examples that the NLI model has read. The tuples hold "related" first, and then "conflict"."""

    rows: NDArray[np.intp]
    readings: Sequence[Reading]
    fold: NDArray[np.intp]
    weight: NDArray[np.float64]
    cheap: tuple[Odds, Odds]  # from judges that had not seen the pair's store
    truth: tuple[Mask, Mask]


def fit_second_look(model: str, read: Read, used: Mask) -> SecondLook:
    related, conflict = read.truth
    if min(np.count_nonzero(used & kind) for kind in (~related, conflict, related & ~conflict)) < _FEWEST:
        return UNREAD
    (own, other), (own_conflict, other_conflict) = _blends(read, 0, used), _blends(read, 1, used & related)
    return SecondLook(model, (own, own_conflict), (other, other_conflict))


def _blends(read: Read, question: int, used: Mask) -> tuple[Blend, Blend]:
    """A blend that reads the state, and one that does not."""
    readings = [read.readings[row] for row in np.flatnonzero(used)]
    truth, weight, fold = read.truth[question][used], read.weight[used], read.fold[used]
    said = answers(read.cheap[question][used], readings)
    other = Blend(tuple(_logistic(said, truth, weight).round(3).tolist()), np.zeros(0))
    if len(set(fold.tolist())) < 2:
        return other, other

    # The state has hundreds of numbers, so its say is weighed on stores that its weights have not seen.
    states = np.array([reading.state for reading in readings], dtype=float)
    unseen = np.zeros(len(truth))
    for number in np.unique(fold):
        slope, offset = _ridge(states[fold != number], truth[fold != number])
        unseen[fold == number] = states[fold == number] @ slope + offset
    *weights, trust = _logistic(np.column_stack([said, unseen]), truth, weight)
    slope, offset = _ridge(states, truth)
    weights[0] += trust * offset
    return Blend(tuple(np.round(weights, 3).tolist()), (trust * slope).round(4)), other


def _ridge(states: NDArray[np.float64], truth: Mask) -> tuple[NDArray[np.float64], float]:
    mean, spread = states.mean(axis=0), states.std(axis=0) + 1e-3
    scaled, target = (states - mean) / spread, 2.0 * truth - 1
    size = scaled.shape[1]
    slope = np.linalg.solve(scaled.T @ scaled + _RIDGE * size * np.eye(size), scaled.T @ target) / spread
    return slope, float(target.mean() - mean @ slope)


def _logistic(table: NDArray[np.float64], truth: Mask, weight: NDArray[np.float64]) -> NDArray[np.float64]:
    """The constant, then a weight for each column."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression().fit(table, truth, sample_weight=weight)
    return np.concatenate([model.intercept_, model.coef_[0]])
