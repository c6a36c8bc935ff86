"""The paper's section 2.1: a finite class as a matrix, its dual and its VC dimension."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry import arguments
from facetry.errors import InputError
from facetry.rules import Rule, Shape
from facetry.rules.formulas import gate
from facetry.space import Space


class FiniteClass:
    """Concepts on the points 0, 1, 2 and so on, given as a matrix with a row of 0 and 1 for each.

    `name` is that of the one variable of its `space`.
    """

    def __init__(self, concepts: Any, name: str = "x") -> None:
        try:
            matrix = np.array(concepts)
        except ValueError:
            raise InputError(
                "the concepts have different lengths; each needs a value at every point"
            ) from None
        if matrix.ndim != 2 or not matrix.size or not np.isin(matrix, (0, 1)).all():
            raise InputError("expected one or more concepts, each a row of 0 and 1 (or False and True)")
        self.matrix: NDArray[np.bool_] = matrix.astype(bool)
        self.matrix.flags.writeable = False
        self.space = Space({arguments.instance("name", name, str): (0, matrix.shape[1] - 1)})

    def __len__(self) -> int:
        return len(self.matrix)

    def __getitem__(self, index: int) -> Rule:
        return Rule.from_shape(self.space, as_ranges(self.matrix[index]))

    def dual(self) -> "FiniteClass":
        """The class in which the points are the concepts, and the concepts the points."""
        return FiniteClass(self.matrix.T, *self.space.names)

    @cached_property
    def cells(self) -> int:
        """The number of points that the concepts can tell apart."""
        return len(set(self._points()))

    @cached_property
    def vc_dimension(self) -> int:
        """The most points on which the concepts take every pattern. The time is exponential in it."""
        concepts = FiniteClass(np.unique(self.matrix, axis=0))
        everything = (1 << len(concepts)) - 1
        points = sorted({min(point, everything ^ point) for point in concepts._points()})
        size = 0
        while _shatters([everything], points, size + 1):
            size += 1
        return size

    def _points(self) -> list[int]:
        """Each point as the set of concepts that are true there."""
        return [
            int.from_bytes(row, "little")
            for row in map(bytes, np.packbits(self.matrix.T, axis=1, bitorder="little"))
        ]


def _shatters(groups: list[int], points: list[int], size: int) -> bool:
    """Whether some `size` of the points split every group of concepts in all possible ways."""
    if size == 0:
        return True
    least = 1 << (size - 1)
    useful = [p for p in points if all(least <= (g & p).bit_count() <= g.bit_count() - least for g in groups)]
    return any(
        _shatters([half for g in groups for half in (g & point, g & ~point)], useful[place + 1 :], size - 1)
        for place, point in enumerate(useful)
    )


def as_ranges(values: NDArray[np.bool_]) -> Shape:
    """The shape that has these values on the points 0, 1, 2 and so on."""
    edges = np.flatnonzero(np.diff(values, prepend=False, append=False)).tolist()
    runs = [gate("and", [start, ("not", start + 1)]) for start in range(0, len(edges), 2)]
    return [([(1, (0,))], ">=", edge) for edge in edges], gate("or", runs)
