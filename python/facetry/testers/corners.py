"""Counting the corners of a function's regions in random windows of the cube.

The alternating sum of the labels at the 2^k corners of a small box is zero unless a region of the
function has a corner inside. One label owns at most s // 2 of a tree's s leaves, and each leaf has 2^k
corners. So a window of volume V, placed at random on the torus, expects at most 2^k (s // 2) V.
"""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from facetry import _core
from facetry.testers.arrays import Floats, Indices
from facetry.testers.boxes import Box
from facetry.testers.pilot import Probe

#: The confidence limit takes quadratic time, so more windows than this are averaged in groups.
MOST_GROUPS = 400
#: A point's key holds its window's number above this many bits of coordinates.
_BITS = 36
#: A window gets this many times the calls that its own corners take, spent over so many rounds.
_CALLS_PER_CORNER = 10
_ROUNDS = 12
#: With fewer windows, the confidence limit loses more than finer cells gain.
_FEW_WINDOWS = 40
#: A window's volume, in probes. Calls resolve far more along a single axis.
_VOLUME = 1.8
_LINE_LENGTH = 6

Keys = NDArray[np.int64]


def count_leaves(box: Box, probe: Probe, calls: int, tolerance: float, level: float) -> int:
    """A lower confidence limit on the leaves of any tree that errs on at most `tolerance` of the box."""
    k, end = len(probe.axes), box.calls + calls
    if calls < 2**k:
        return 1
    if tolerance:
        # Errors could gather wherever the labels steered the calls, so the lattice is fixed in advance.
        halvings = int(calls >= 60 * 3**k)
        widths = 2 ** (probe.log_widths + halvings)
        windows = _Windows(box, probe.axes, widths, calls // (2 + halvings) ** k)
        for axis in range(k * halvings):
            windows.halve(np.arange(len(windows.lows)), np.full(len(windows.lows), axis))
        explained = tolerance * 2 ** (k * halvings)
    else:
        widths, explained = (
            np.minimum(2**probe.log_widths * (_LINE_LENGTH if k == 1 else _VOLUME ** (1 / k)), 1),
            0,
        )
        windows = _Windows(
            box,
            probe.axes,
            widths,
            max((calls >> k) // _CALLS_PER_CORNER, min(_FEW_WINDOWS, calls >> k + 1) or 1),
        )
        windows.refine(end)
    counts = windows.corners()
    groups = np.array_split(counts, min(len(counts), MOST_GROUPS))
    corners = _core.mean_lower_limit([float(group.mean()) for group in groups], level)
    return max(1, 2 * math.ceil((corners / 2**k - explained) / widths.prod()))


class _Windows:
    """Windows at independent uniform places, cut into cells whose corners are labelled.

    However the labels steer the cuts, a window's count stays below the corners that it really holds.
    A point is one integer key, so a cell is the key of its lowest corner and a step along each axis.
    """

    def __init__(self, box: Box, axes: list[int], widths: Floats, count: int) -> None:
        k = len(axes)
        self.box, self.edges = box, np.eye(box.dimension)[axes] * widths[:, None]
        self.origins = box.rng.random((count, box.dimension))
        self.bits = np.array(list(itertools.product((0, 1), repeat=k)))
        self.places, self.side = _BITS // k * np.arange(k), 2 ** (_BITS // k - 1)
        self.lows = np.arange(count) << _BITS
        self.steps = np.tile(self.side << self.places, (count, 1))
        self.keys, self.labels = np.empty(0, dtype=np.int64), np.empty(0, dtype=np.int8)
        self._label(self._corner_keys())

    def corners(self) -> Floats:
        """Each window's sum, over its cells, of the size of their alternating sums."""
        sums = self._known(self._corner_keys()) @ (-1) ** self.bits.sum(axis=1)
        return np.bincount(self.lows >> _BITS, np.abs(sums)).astype(np.float64)

    def halve(self, cells: Indices, axes: Indices) -> None:
        """Cuts each of the cells across its axis."""
        self.steps[cells, axes] //= 2
        self.lows = np.append(self.lows, self.lows[cells] + self.steps[cells, axes])
        self.steps = np.vstack([self.steps, self.steps[cells]])
        self._label(self._corner_keys(cells))

    def refine(self, end: int) -> None:
        """Halves the cells that promise the most corners for a call, until the box has had `end` calls."""
        ration = max((end - self.box.calls) // _ROUNDS, len(self.bits))
        for _ in range(2 * _ROUNDS):
            promises, costs = self._promises()
            worth = promises / (costs + 0.1)
            axes = worth.argmax(axis=1)
            order = np.argsort(-worth.max(axis=1))[: np.count_nonzero(worth.any(axis=1))]
            cells = order[costs[order, axes[order]].cumsum() <= min(ration, end - self.box.calls)]
            if not len(cells):
                return
            self.halve(cells, axes[cells])

    def _promises(self) -> tuple[Floats, Indices]:
        """For each cell and axis, a guess at the corners that a cut reveals, and the calls that it takes."""
        corners, windows = self._corner_keys(), self.lows >> _BITS
        labels, lengths = self._known(corners), (self.steps >> self.places) / self.side
        volumes = lengths.prod(axis=1)
        promises, costs = np.empty(lengths.shape), np.empty(lengths.shape, dtype=np.intp)
        for axis, (length, upper) in enumerate(zip(lengths.T, self.bits.T == 1, strict=True)):
            changes = (labels[:, upper] != labels[:, ~upper]).mean(axis=1)
            # How often the label changes on a line through the window, as far as is known.
            restless = np.bincount(windows, changes * volumes / length)[windows] + 1
            promises[:, axis] = volumes * length * restless * (1 + 2 * changes**2) * (length * self.side > 1)
            middles = corners[:, ~upper] + self.steps[:, [axis]] // 2
            costs[:, axis] = np.count_nonzero(~self._is_known(middles), axis=1)
        return promises, costs

    def _corner_keys(self, cells: Indices | slice = slice(None)) -> Keys:
        return np.asarray(self.lows[cells, None] + self.steps[cells] @ self.bits.T)

    def _is_known(self, keys: Keys) -> NDArray[np.bool_]:
        return np.searchsorted(self.keys, keys, "right") > np.searchsorted(self.keys, keys)

    def _known(self, keys: Keys) -> NDArray[np.int8]:
        return self.labels[np.searchsorted(self.keys, keys)]

    def _label(self, keys: Keys) -> None:
        new = np.unique(keys[~self._is_known(keys)])
        offsets = (new[:, None] >> self.places) % (2 * self.side) / self.side
        labels = self.box((self.origins[new >> _BITS] + offsets @ self.edges) % 1)
        places = np.searchsorted(self.keys, new)
        self.keys, self.labels = np.insert(self.keys, places, new), np.insert(self.labels, places, labels)
