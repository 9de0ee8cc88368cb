"""Fits a forest with scikit-learn, and copies it into the plain form that the judge evaluates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from librarian.judge.forest import Forest, Signals

# Where a signal can only argue one way, saying so keeps a tree from learning one store's accidents.
# Likeness is not among them: the most alike pairs of all are often lookalikes.
_ARGUES_FOR = """old_subject_kept new_subject_known same_subject old_head_kept new_head_known best_lead
    worst_lead lead_as_successor lead_as_predecessor lead_in_new_batch lead_in_old_batch announces disowns
    denial opposites reversed rival_named one_valued timing same_neighbour same_qualifier program_changed
    batch_rewrites same_edit whole_inside shared_terms old_covered same_key known_clash"""
_ARGUES_AGAINST = """best_rank worst_rank family other_qualifier lone_qualifier own_cases many_valued adds
    events other_subject label_echo argument_changed argument_added echoes crossed chained
    logs parallel_headings other_key other_row headings_name_code follows_heading template old_depended_on"""
_DIRECTIONS = dict.fromkeys(_ARGUES_FOR.split(), 1) | dict.fromkeys(_ARGUES_AGAINST.split(), -1)
_DIGITS = 3


def fit_forest(
    signals: Signals,
    names: Sequence[str],
    truth: NDArray[np.bool_],
    weights: NDArray[np.float64],
    *,
    trees: int,
    depth: int,
    monotone: bool = True,
) -> Forest:
    """Rows that weigh nothing are left out."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    used = weights > 0
    table = np.column_stack([signals[name][used] for name in names])
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        max_depth=depth,
        learning_rate=14 / trees if trees > 100 else 0.12,
        min_samples_leaf=20,
        l2_regularization=10,
        max_features=0.3,
        max_bins=48,
        monotonic_cst=[_DIRECTIONS.get(name, 0) if monotone else 0 for name in names],
        early_stopping=False,
        random_state=0,
    ).fit(table, truth[used], sample_weight=weights[used])
    # scikit-learn has no public way to read these trees, so the copy is checked against it below.
    parts = zip(*(_complete(tree.nodes, depth) for (tree,) in model._predictors), strict=True)
    asks, above, values = map(np.array, parts)
    bias = round(float(model._baseline_prediction.item()), _DIGITS)
    forest = Forest(tuple(names), bias, asks, above.round(5), values.round(_DIGITS))
    sample = {name: signals[name][used][:500] for name in names}
    if np.abs(forest.log_odds(sample) - model.decision_function(table[:500])).mean() > 0.05:
        raise RuntimeError("this version of scikit-learn stores its trees in another way")
    return forest


def _complete(nodes: Any, depth: int) -> tuple[list[int], list[float], list[float]]:
    """A tree as three lists. A leaf above the last level is repeated down to it."""
    inner = 2**depth - 1
    asks, above, values = [0] * inner, [0.0] * inner, [0.0] * (2 * inner + 1)

    def fill(node: Any, place: int) -> float:
        if place >= inner:
            values[place] = float(node["value"])
            return values[place]
        left, right = (node, node) if node["is_leaf"] else (nodes[node["left"]], nodes[node["right"]])
        if not node["is_leaf"]:
            asks[place], above[place] = int(node["feature_idx"]), float(node["num_threshold"]) + 1e-5
        below = fill(left, 2 * place + 1), fill(right, 2 * place + 2)
        values[place] = float(np.average(below, weights=(left["count"], right["count"])))
        return values[place]

    fill(nodes[0], 0)
    return asks, above, values
