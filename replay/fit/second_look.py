"""Fits the second look: how far to trust the NLI model's answers, and what its state says beyond them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from librarian.judge.forest import Odds, probability
from librarian.judge.second_look import ROWS, UNREAD, Blend, SecondLook, answers
from librarian.nlp.nli import NliAnswer

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]

_OTHER_STYLE = 0.25  # what a pair of notes counts for in the row for documents, and the other way round
_RIDGE = 1.5  # for each number of the state, once it has a variance of one
_FEWEST = 30  # readings of each answer; with fewer, the cheap odds stand


@dataclass(frozen=True, kw_only=True)
class Target:
    """The answer for each reading, and its cheap log-odds and weight: first alone, then in its scope."""

    truth: Mask
    cheap: tuple[Odds, Odds]  # from judges that had not seen the pair's store
    weight: tuple[Numbers, Numbers]


@dataclass(frozen=True, kw_only=True)
class NliExamples:
    """Examples that the NLI model has read."""

    rows: NDArray[np.intp]
    readings: Sequence[NliAnswer]
    fold: NDArray[np.intp]
    document: Numbers
    distinct: Mask  # the first example of each pair of texts
    related: Target
    conflict: Target


def fit_second_look(model: str, read: NliExamples, used: Mask) -> SecondLook:
    related, conflict = read.related.truth, read.conflict.truth
    if min(np.count_nonzero(used & kind) for kind in (~related, conflict, related & ~conflict)) < _FEWEST:
        return UNREAD
    own, other = zip(
        _blends(read, read.related, used), _blends(read, read.conflict, used & related), strict=True
    )
    return SecondLook(model, own, other)


def _blends(read: NliExamples, target: Target, used: Mask) -> tuple[Blend, Blend]:
    """A blend that reads the state, and one that does not."""
    readings = [read.readings[row] for row in np.flatnonzero(used).tolist()]
    truth, fold, distinct = target.truth[used], read.fold[used], read.distinct[used]
    states = np.array([reading.state for reading in readings], dtype=float)
    # The state is asked partly for what the cheap signals get wrong.
    residual = 2 * truth - probability(target.cheap[1][used])
    own, other, slopes = [], [], []
    for share in (1 - read.document[used], read.document[used]):
        # The state has hundreds of numbers, so its say is weighed on stores that its weights have not seen.
        emphasis, unseen = np.maximum(share, _OTHER_STYLE), np.zeros(len(truth))
        for number in np.unique(fold):
            if (rest := distinct & (fold != number)).any():
                slope, offset = _ridge(states[rest], residual[rest], emphasis[rest])
                unseen[fold == number] = states[fold == number] @ slope + offset
        slope, offset = _ridge(states[distinct], residual[distinct], emphasis[distinct])
        for cheap, weight in zip(target.cheap, target.weight, strict=True):
            said, counts = answers(cheap[used], readings), weight[used] * (share + _OTHER_STYLE / 10)
            other.append(_logistic(said, truth, counts))
            constant, *weights, trust = _logistic(np.column_stack([said, unseen]), truth, counts)
            slopes.append(trust * slope)
            own.append([constant + trust * offset, *weights])
    return Blend(np.round(own, 3), np.round(slopes, 4)), Blend(np.round(other, 3), np.zeros((ROWS, 0)))


def _ridge(states: Numbers, target: Numbers, weight: Numbers) -> tuple[Numbers, float]:
    mean, spread = np.average(states, axis=0, weights=weight), states.std(axis=0) + 1e-3
    scaled = (states - mean) / spread
    size, weighted = scaled.shape[1], scaled.T * weight
    slope = np.linalg.solve(weighted @ scaled + _RIDGE * size * np.eye(size), weighted @ target) / spread
    return slope, float(np.average(target, weights=weight) - mean @ slope)


def _logistic(table: Numbers, truth: Mask, weight: Numbers) -> Numbers:
    """The constant, then a weight for each column."""
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression().fit(table, truth, sample_weight=weight)
    return np.concatenate([model.intercept_, model.coef_[0]])
