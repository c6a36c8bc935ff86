"""Counting the corners of a function's regions in random windows of the cube.

The alternating sum of the labels at the 2^k corners of a small box is zero unless a region of the
function has a corner inside. One label owns at most s // 2 of a tree's s leaves, and each leaf has 2^k
corners. So a window of volume V, placed at random on the torus, expects at most 2^k (s // 2) V.
"""

import math

import numpy as np
from numpy.typing import NDArray

from facetry import _core
from facetry.testers.arrays import Floats
from facetry.testers.boxes import Box
from facetry.testers.pilot import Probe

#: The confidence limit takes quadratic time, so more windows than this are averaged in groups.
MOST_GROUPS = 400


def count_leaves(box: Box, probe: Probe, calls: int, tolerance: float, level: float) -> int:
    """A lower confidence limit on the leaves of any tree that errs on at most `tolerance` of the box."""
    k, end = len(probe.axes), box.calls + calls
    if calls < 2**k:
        return 1
    if tolerance:
        # Errors could gather wherever the labels steered the calls, so the lattice is fixed in advance.
        side = 3 if calls >= 30 * 4**k else 1
        widths = np.minimum(side * 2**probe.log_widths, 1)
        counts = _Windows(box, probe.axes, widths, calls // (side + 1) ** k, side).corners()
        explained = tolerance * side**k
    else:
        widths = np.minimum(2 * 2**probe.log_widths, 1)
        count = max(calls // 16, min(20, calls // 2**k))
        windows = _Windows(box, probe.axes, widths, count, 2 if calls >= count * 3**k else 1)
        windows.refine(end)
        counts, explained = windows.corners(), 0
    groups = np.array_split(counts, min(len(counts), MOST_GROUPS))
    corners = _core.mean_lower_limit([float(group.mean()) for group in groups], level)
    boxes = math.ceil((corners / 2**k - explained) / widths.prod())
    return max(1, 2 * boxes)


class _Windows:
    """Windows at independent uniform places, each labelled on a lattice of its own.

    However a lattice is refined, its count stays below the corners that the window really holds.
    """

    def __init__(self, box: Box, axes: list[int], widths: Floats, count: int, side: int) -> None:
        self.box, self.edges = box, np.eye(box.dimension)[axes] * widths[:, None]
        self.origins = box.rng.random((count, box.dimension))
        ticks = [np.linspace(0, 1, side + 1)] * len(axes)
        self.lattices = self._label([(window, ticks) for window in range(count)])

    def corners(self) -> Floats:
        """Each window's sum, over the cells of its lattice, of the size of their alternating sums."""
        counts = []
        for lattice in self.lattices:
            for axis in range(lattice.ndim):
                lattice = np.diff(lattice, axis=axis)
            counts.append(np.abs(lattice).sum())
        return np.array(counts, dtype=np.float64)

    def refine(self, end: int) -> None:
        """Halves the spacing where neighbours disagree most, until the box has had `end` calls."""
        ration = (end - self.box.calls) / 8
        needs = [_greatest_need(lattice) for lattice in self.lattices]
        while True:
            chosen, left = [], end - self.box.calls
            for window in sorted(range(len(needs)), key=needs.__getitem__, reverse=True):
                lattice, axis = self.lattices[window], needs[window][1]
                cost = lattice.size - lattice.size // lattice.shape[axis]
                if cost <= left and end - self.box.calls - left <= ration:
                    ticks = [np.linspace(0, 1, points) for points in lattice.shape]
                    ticks[axis] = (ticks[axis][1:] + ticks[axis][:-1]) / 2
                    chosen.append((window, ticks))
                    left -= cost
            if not chosen:
                return
            for (window, _), between in zip(chosen, self._label(chosen), strict=True):
                lattice, axis = self.lattices[window], needs[window][1]
                self.lattices[window] = np.insert(lattice, range(1, lattice.shape[axis]), between, axis)
                needs[window] = _greatest_need(self.lattices[window])

    def _label(self, requests: list[tuple[int, list[Floats]]]) -> list[NDArray[np.int16]]:
        """The labels on a lattice in each of some windows, from one batch of calls."""
        meshes = [np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1) for _, ticks in requests]
        points = [
            self.origins[window] + mesh.reshape(-1, len(self.edges)) @ self.edges
            for (window, _), mesh in zip(requests, meshes, strict=True)
        ]
        labels = self.box(np.concatenate(points) % 1)
        parts = np.split(labels.astype(np.int16), np.cumsum([len(part) for part in points[:-1]], dtype=int))
        return [part.reshape(mesh.shape[:-1]) for part, mesh in zip(parts, meshes, strict=True)]


def _greatest_need(lattice: NDArray[np.int16]) -> tuple[float, int]:
    """How much a finer spacing promises, and along which axis: most in large cells on restless lines."""
    needs = []
    for axis, points in enumerate(lattice.shape):
        changes_per_line = np.count_nonzero(np.diff(lattice, axis=axis)) * points / lattice.size
        needs.append((changes_per_line + 1.5) / math.sqrt(points - 1))
    axis = int(np.argmax(needs))
    return needs[axis] / math.prod(points - 1 for points in lattice.shape), axis
