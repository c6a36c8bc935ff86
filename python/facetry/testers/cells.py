"""Pairs of points that share a cell of a grid over the unit cube.

Labelling each cell by its majority errs no more often than such pairs disagree. Conversely, the pairs
of a small model seldom disagree, since few cells meet its cuts. Both need uniform points.
"""

from collections.abc import Sequence

import numpy as np

from facetry import _core
from facetry.testers.arrays import Floats, Indices, Labels
from facetry.testers.boxes import Box

#: Floats cannot place two points in a narrower cell.
MOST_PARTS = 2**44


def query_pairs(box: Box, parts: Sequence[int], count: int) -> Labels:
    """Whether each of `count` fresh pairs disagrees. Axis i is cut into `parts[i]` equal parts."""
    cells = box.rng.integers(parts, size=(count, 1, box.dimension))
    points = (cells + box.rng.random((count, 2, box.dimension))) / np.array(parts)
    labels = box(np.minimum(points, np.nextafter(1, 0)).reshape(-1, box.dimension))
    return np.not_equal(labels[::2], labels[1::2])


def sample_pairs(points: Floats, parts: Sequence[int], blocks: Indices | int = 0) -> Indices:
    """The first two rows of each cell, as an array of shape (2, pairs). Rows pair only within a block.

    A block's cells that hold a pair are a uniform subset of all cells. Later pairs would not be independent.
    """
    cells = np.empty((len(points), len(parts) + 1), dtype=np.uint64)
    cells[:, :-1], cells[:, -1] = points * np.array(parts), blocks
    return _core.cell_pairs(cells).reshape(-1, 2).T
