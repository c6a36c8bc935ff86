"""A user's oracle as a function on the unit cube."""

import random
from typing import Any

import numpy as np

from facetry.errors import InputError
from facetry.oracles.calling import BlackBox
from facetry.space import Category, Space
from facetry.space.columns import Array, integer_array
from facetry.testers.arrays import Floats, Labels
from facetry.testers.features import Features

#: Up to here, scaling a float hits every value of a variable about equally often.
_SCALABLE = 2**32


class Box:
    """Counts its calls. A space is stretched over the cube in order, so trees stay trees."""

    def __init__(self, oracle: Any, domain: Space | int, positive: Any, rng: np.random.Generator) -> None:
        self.rng, self.calls = rng, 0
        #: Each variable's lowest code and number of values. Empty for the cube itself.
        self._ranges: list[tuple[int, int]] = []
        if isinstance(domain, Space):
            space, self.where = domain, "the space"
            for name, (low, high) in zip(space.names, space.bounds, strict=True):
                if low is None or high is None:
                    raise InputError(f"{name} has no end, so points cannot be drawn evenly; give it a range")
                self._ranges.append((low, high - low + 1))
        else:
            space, self.where = Space({f"x{axis}": float for axis in range(domain)}), f"[0, 1)^{domain}"
        self.dimension = len(space)
        self.unordered = np.array(
            [isinstance(v, Category) and v.high > 1 for v in space.variables], dtype=bool
        )
        self._oracle = BlackBox(oracle, space, positive)

    def __call__(self, points: Floats) -> Labels:
        """The labels of some points of [0, 1)^d."""
        self.calls += len(points)
        return np.array(self._oracle.labels(self._codes(points)) if len(points) else [], dtype=bool)

    def draw(self, count: int) -> tuple[Features, Labels]:
        """Independent uniform examples."""
        points = self.rng.random((count, self.dimension))
        columns = points.T.copy()
        for column, (_, size) in zip(columns, self._ranges, strict=False):
            if size <= _SCALABLE:
                np.floor(column * size, out=column)
        return Features(columns, self.unordered), self(points)

    def _codes(self, points: Floats) -> Array:
        if not self._ranges:
            return points
        columns = [
            _offsets(column, size) + low for column, (low, size) in zip(points.T, self._ranges, strict=True)
        ]
        return integer_array(np.stack(columns, axis=1))


def _offsets(coordinates: Floats, size: int) -> Array:
    if size <= _SCALABLE:
        return (coordinates * size).astype(np.int64).astype(object)
    # A float stands for many values. It always picks the same one, so probes keep their shape.
    ticks = (coordinates * 2**53).astype(np.int64).tolist()
    return np.array(
        [(tick * size + random.Random(tick).randrange(size)) >> 53 for tick in ticks], dtype=object
    )
