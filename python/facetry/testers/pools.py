"""Unlabelled rows, and a function that labels them at a price."""

from functools import cached_property
from typing import Any

import numpy as np

from facetry.oracles.calling import BlackBox
from facetry.space import Space
from facetry.testers.arrays import Indices, Labels
from facetry.testers.features import Features, read_features
from facetry.testers.matching import Matchings


class Pool:
    """Pays for each distinct row once. The oracle gets the values as the user gave them."""

    where = "the pool's rows"

    def __init__(self, points: Any, oracle: Any, positive: Any, rng: np.random.Generator) -> None:
        self.features, self.rng, self.calls = read_features(points), rng, 0
        if hasattr(points, "columns"):
            names = [str(name) for name in points.columns]
            self._values = np.stack(
                [np.asarray(points[name]).astype(object) for name in points.columns], axis=1
            )
            if hasattr(oracle, "predict") and all(type(value) in (int, float) for value in self._values[0]):
                self._values = np.asarray(points)
        else:
            names = [f"x{axis}" for axis in range(len(self.features.columns))]
            self._values = np.asarray(points).reshape(len(self.features), -1)
        self._oracle = BlackBox(oracle, Space(dict.fromkeys(names, float)), positive)
        self._twins = self.features.point_numbers()
        self._known = np.full(len(self._twins), -1, dtype=np.int8)

    @cached_property
    def matchings(self) -> Matchings:
        """The rows, paired at every scale."""
        return Matchings(self.features)

    def __call__(self, rows: Indices) -> Labels:
        """The labels of some rows."""
        points, first = np.unique(self._twins[rows], return_index=True)
        if (new := self._known[points] < 0).any():
            self.calls += int(new.sum())
            self._known[points[new]] = self._oracle.labels(self._values[rows[first[new]]])
        return self._known[self._twins[rows]].astype(bool)

    def draw(self, count: int) -> tuple[Features, Labels]:
        """Rows drawn with replacement."""
        rows = self.rng.integers(len(self.features), size=count)
        return self.features[rows], self(rows)

    def draw_neighbourhoods(self, count: int) -> tuple[Features, Labels]:
        """Distinct rows: half of them anywhere, and half in small clusters, which show fine structure."""
        order = self.matchings.order
        clusters = self.rng.permutation(len(order) // 8 + 1)[: count // 16]
        clustered = np.isin(np.arange(len(order)) // 8, clusters)
        rows = np.concatenate([order[clustered], self.rng.permutation(order[~clustered])])[:count]
        return self.features[rows], self(rows)
