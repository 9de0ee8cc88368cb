"""Shallow boosted trees, stored as plain lists and evaluated in NumPy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Signals = Mapping[str, NDArray[np.float32]]  # for each named signal, a value for each pair
Odds = NDArray[np.float64]  # natural log-odds

_AT_ONCE = 256  # pairs; their nodes then fit in the processor's cache


@dataclass(frozen=True, eq=False)
class Forest:
    """Complete binary trees of one depth, a row each. Node n has the children 2n + 1 and 2n + 2."""

    signals: tuple[str, ...]
    bias: float
    asks: NDArray[np.intp]  # the signal that each inner node looks at
    above: NDArray[np.float64]  # a value above this goes right
    values: NDArray[np.float64]  # at an inner node, the mean of the leaves below it

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Forest":
        """Raises `ValueError`, `KeyError` or `TypeError` for anything that is not a forest."""
        asks, above, values = (np.array(part, dtype=float) for part in zip(*data["trees"], strict=True))
        forest = cls(tuple(data["signals"]), float(data["bias"]), asks.astype(np.intp), above, values)
        trees, inner = asks.shape
        if above.shape != asks.shape or values.shape != (trees, 2 * inner + 1) or inner & (inner + 1):
            raise ValueError("its trees are not complete")
        if asks.min() < 0 or asks.max() >= len(forest.signals) or not np.isfinite(values).all():
            raise ValueError("its trees hold impossible values")
        return forest

    def to_json(self) -> dict[str, Any]:
        trees = zip(self.asks.tolist(), self.above.tolist(), self.values.tolist(), strict=True)
        return {"signals": list(self.signals), "bias": self.bias, "trees": [list(tree) for tree in trees]}

    def log_odds(self, signals: Signals) -> Odds:
        table = self._table(signals)
        odds = np.full(len(table), self.bias)
        for start in range(0, len(table), _AT_ONCE):
            *_, (_, _, leaves) = self._descend(table[start : start + _AT_ONCE])
            odds[start : start + _AT_ONCE] += self._at(self.values, leaves).sum(axis=1)
        return odds

    def contributions(self, signals: Signals) -> dict[str, Odds]:
        """What each signal adds to each pair's log-odds, above those of an average pair."""
        table = self._table(signals)
        total = np.zeros(table.size)
        for cells, parents, children in self._descend(table):
            gain = self._at(self.values, children) - self._at(self.values, parents)
            total += np.bincount(cells.ravel(), gain.ravel(), minlength=table.size)
        return dict(zip(self.signals, total.reshape(table.shape).T, strict=True))

    def _table(self, signals: Signals) -> NDArray[np.float32]:
        return np.column_stack([signals[name] for name in self.signals])

    def _descend(self, table: NDArray[np.float32]) -> Iterator[tuple[NDArray[np.intp], ...]]:
        """For each level: the table's cells that were read, the nodes left, and the nodes reached."""
        starts = np.arange(len(table))[:, None] * table.shape[1]
        nodes = np.zeros((len(table), len(self.asks)), dtype=np.intp)
        for _ in range(self.asks.shape[1].bit_length()):
            cells = starts + self._at(self.asks, nodes)
            children = 2 * nodes + 1 + (table.take(cells) > self._at(self.above, nodes))
            yield cells, nodes, children
            nodes = children

    @staticmethod
    def _at(by_tree: NDArray[Any], nodes: NDArray[np.intp]) -> NDArray[Any]:
        return by_tree.take(nodes + np.arange(0, by_tree.size, by_tree.shape[1]))


def probability(log_odds: Odds) -> Odds:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
