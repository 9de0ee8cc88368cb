"""Fits what is added to the judge's log-odds: a bias, and a weight for each bounded signal.

The operator decides only what was queued, and accepts most of it. Fitted on that alone, an adjustment would
lift every pair, and flood the queue with ones that nobody has seen. So the undecided pairs of the same
memories take part too, as anchors: lifting one has a price.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from librarian.domain.memory import Memory
from librarian.domain.ports import ModelCache, Progress, no_progress
from librarian.dream.pairs.candidates import Shelf, distinct
from librarian.dream.pairs.lines import Lines
from librarian.dream.pairs.measure import measured
from librarian.dream.pairs.notes import among_notes, note_candidates
from librarian.dream.tuning.votes import Answer, Vote, by_scene, shares
from librarian.judge.forest import Odds, probability
from librarian.judge.lines import line_odds
from librarian.judge.model import Judge, load_judge
from librarian.judge.odds import HOPELESS, weigh
from librarian.judge.pairs import Pairs
from librarian.nlp.centred import CentredEmbedder
from librarian.settings import ModelSettings

Numbers = NDArray[np.float64]

_BOUND = 2  # a signal that goes beyond this is a count, and a weight on it would run wild on a long text
_PULL = 20.0  # toward the shipped judge: the precision of the prior on each standardised weight
_PULL_ON_BIAS = 2.0
_ANCHORING = 0.5  # the price, for each decision, of the anchors' mean squared lift in log-odds
_LEAST_SPREAD = 0.25  # so that a rare flag is not magnified
_SUREST = 0.999
_STEPS = 300
_DIGITS = 4


@dataclass(frozen=True)
class Sample:
    """Signals, in the order of `names`. A pair that the judge would no longer look at has none."""

    names: Sequence[str]
    voted: Mapping[Vote, Numbers]
    anchors: Numbers


def take_sample(
    votes: Sequence[Vote], models: ModelSettings, cache: ModelCache, progress: Progress = no_progress
) -> Sample:
    judge, _ = load_judge(models.judge)
    embedder = CentredEmbedder(models.embedder, cache, progress)
    names = sorted(load_judge()[0].among.signals)
    voted, anchors = {}, []
    decided = {vote.scene.texts(*vote.pair) for vote in votes}
    scenes = list(by_scene(votes))
    for done, (scene, some, members) in enumerate(scenes):
        progress("reading your decisions", done, len(scenes))
        wanted = {scene.texts(*vote.pair): vote for vote in some}
        for pairs, related in _weighed(list(scene.memories.values()), members, judge, embedder):
            lacking = np.zeros(len(pairs))
            table = np.column_stack([pairs.signals.get(name, lacking) for name in names]).astype(float)
            for old, new, row, own in zip(pairs.old, pairs.new, table, related, strict=True):
                if (texts := scene.texts(old.id, new.id)) in wanted:
                    voted[wanted[texts]] = row.copy()
                elif texts not in decided and own >= HOPELESS:
                    anchors.append(row.copy())
    table = np.array([*anchors, *voted.values()]).reshape(-1, len(names))
    usable = (np.abs(table).max(axis=0, initial=0) <= _BOUND) & (table != table[:1]).any(axis=0)
    return Sample(
        [name for name, use in zip(names, usable, strict=True) if use],
        {vote: row[usable] for vote, row in voted.items()},
        table[: len(anchors), usable],
    )


def _weighed(
    scope: Sequence[Memory], fresh: Collection[str], judge: Judge, embedder: CentredEmbedder
) -> Iterator[tuple[Pairs, Odds]]:
    memories, rows = distinct(among_notes(scope), fresh)
    if rows and len(memories) > 1:
        shelf = Shelf(memories, embedder.vectors([memory.text for memory in memories]))
        for pairs in measured(shelf, *note_candidates(shelf, rows), judge.worthy):
            yield pairs, weigh(judge, pairs).related
    for pairs in Lines(scope).measured(fresh):
        yield pairs, line_odds(judge, pairs.signals)


def adjust(
    sample: Sample, votes: Sequence[Vote], untuned: Mapping[Vote, Answer]
) -> tuple[float, dict[str, float]]:
    """The bias and the weights, by logistic regression on top of the untuned judge's own log-odds."""
    if not (votes := [vote for vote in votes if vote in sample.voted]):
        return 0.0, {}
    table, weights = np.array([sample.voted[vote] for vote in votes]), shares(votes)
    centre = np.average(table, axis=0, weights=weights)
    spread = np.vstack([table, sample.anchors]).std(axis=0).clip(_LEAST_SPREAD)
    decided, anchors = (
        np.column_stack([np.ones(len(rows)), (rows - centre) / spread]) for rows in (table, sample.anchors)
    )
    scores = np.minimum([untuned[vote].score for vote in votes], _SUREST)
    odds, yes = np.log(scores / (1 - scores)), np.array([vote.yes for vote in votes])
    hold = _ANCHORING * weights.sum() / max(len(anchors), 1)
    pull = np.array([_PULL_ON_BIAS, *[_PULL] * len(sample.names)])

    # Newton's method, with the curvature at its greatest, so that no step overshoots.
    inverse = np.linalg.inv(
        decided.T @ (decided * weights[:, None]) / 4 + hold * anchors.T @ anchors + np.diag(pull)
    )
    fitted = np.zeros(len(pull))
    for _ in range(_STEPS):
        misses = weights * (probability(odds + decided @ fitted) - yes)
        lifts = hold * np.maximum(anchors @ fitted, 0)
        fitted -= inverse @ (decided.T @ misses + anchors.T @ lifts + pull * fitted)
    slopes = (fitted[1:] / spread).round(_DIGITS)
    bias = round(float(fitted[0] - slopes @ centre), _DIGITS)
    return bias, {name: slope for name, slope in zip(sample.names, slopes.tolist(), strict=True) if slope}
