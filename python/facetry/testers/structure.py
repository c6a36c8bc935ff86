"""The structure test: do the labels depend on the features at all?"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry import _core, arguments
from facetry.errors import InputError
from facetry.testers.arrays import Floats
from facetry.testers.boxes import Box
from facetry.testers.inputs import read_calls, read_share, read_source
from facetry.testers.planning import visible_leaves
from facetry.testers.pools import Pool
from facetry.testers.samples import Sample
from facetry.testers.sizes import DEFAULT_CALLS
from facetry.testers.wording import counted

#: Each row holds a bit for each permutation.
MOST_PERMUTED_LABELS = 4 * 10**9
MOST_PERMUTATIONS = 100_000


@dataclass(frozen=True)
class StructureResult:
    """`pvalue` is exact for labels independent of the features. `rows` were used, `repeats` left out."""

    pvalue: float
    level: float
    rows: int
    repeats: int
    permutations: int
    constant: bool

    def __str__(self) -> str:
        basis = (
            f"p = {self.pvalue:.3g} from {counted(self.rows, 'row')} and {self.permutations:,} permutations"
        )
        if self.constant:
            finding = "Every row used has the same label, so there is no structure to find (p = 1)."
        elif self.pvalue <= self.level:
            finding = (
                f"The labels depend on the features ({basis}). That does not show that a small tree fits."
            )
        else:
            finding = (
                f"No structure was found ({basis}). That does not show that the labels are noise: this many"
                f" rows can miss a tree of more than about"
                f" {counted(visible_leaves(self.rows), 'leaf', 'leaves')}."
            )
        if not self.repeats:
            return finding
        return (
            f"{finding} Left out {counted(self.repeats, 'duplicate row')}, since copies look like structure."
        )


def structure_test(
    X: Any,
    y: Any = None,
    *,
    d: int | None = None,
    space: Any = None,
    max_calls: int = DEFAULT_CALLS,
    level: float = 0.05,
    permutations: int | None = None,
    keep_duplicates: bool = False,
    positive: Any = None,
    rng: Any = 0,
) -> StructureResult:
    """Tests whether the labels depend on the features, for any spread of the rows and any share of labels.

    Give rows and their labels, rows and a function that labels them, or a black box with `d` or `space`.
    A function gets at most `max_calls` points. `keep_duplicates` vouches that equal rows are independent
    observations. By default there are enough `permutations` for a p-value of a tenth of `level`.
    """
    level, max_calls = read_share("level", level), read_calls(max_calls)
    wanted = max(199, math.ceil(10 / level) - 1) if permutations is None else permutations
    permutations = arguments.whole("permutations", wanted, 1)
    sample = read_source(X, y, d, space, positive, rng)
    if isinstance(sample, Box):
        sample = Sample(*sample.draw(max_calls), sample.rng)
    elif isinstance(sample, Pool):
        sample = Sample(*sample.draw_neighbourhoods(max_calls), sample.rng)
    if permutations > (most := min(MOST_PERMUTATIONS, MOST_PERMUTED_LABELS // len(sample))):
        raise InputError(f"the test would need {permutations:,} permutations; the limit here is {most:,}")

    rows = np.arange(len(sample)) if keep_duplicates else sample.without_copies()
    labels, pvalue = sample.labels[rows], 1.0
    constant = bool(labels.all() or not labels.any())
    if not constant:
        coordinates = np.empty((len(sample.features.columns), len(rows)), dtype=np.uint64)
        for axis, column in enumerate(sample.features.columns):
            coordinates[axis] = _spread_evenly(column[rows])
        seed = int(sample.rng.integers(2**63))
        evidence = _core.structure_evidence(coordinates, labels, permutations, seed)[: permutations + 1]
        # Labellings that differ only by rounding count as ties.
        pvalue = float(np.mean(evidence >= evidence[0] * (1 - 1e-5)))
    return StructureResult(pvalue, level, len(rows), len(sample) - len(rows), permutations, constant)


def _spread_evenly(column: Floats) -> NDArray[np.uint64]:
    """Places the values in [0, 2^64) by a smoothed rank.

    Plain ranks would undo skew and outliers too, but would erase the unusually close pairs that the test
    lives on. Between knots many rows apart, the distances keep their proportions.
    """
    column = column / 2  # differences cannot overflow
    ordered = np.sort(column)
    knots = np.unique(np.append(ordered[:: max(16, math.isqrt(len(column)))], ordered[-1]))
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    shares = np.nan_to_num(np.interp(column, knots, ranks / (2 * len(column))))
    return np.array(shares.clip(0, np.nextafter(1, 0)) * 2.0**64, dtype=np.uint64)
