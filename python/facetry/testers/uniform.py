"""Verdicts from far fewer rows than a fit needs, for a sample that is known to be uniform on the cube.

The cells that hold a pair are a uniform subset of all cells. The count of their first pairs that disagree
is then a sum of independent coins, so a binomial tail bounds it a whole unit or more from its mean.
"""

import math

import numpy as np
from gmpy2 import iroot

from facetry import binomial
from facetry.errors import InputError
from facetry.testers.cells import MOST_PARTS, sample_pairs
from facetry.testers.samples import Sample

#: The chance that a uniform sample is refused.
_FALSE_ALARM = 1e-6


def check_uniform(sample: Sample, claim: str) -> None:
    """Refuses a sample with a column that plainly is not uniform. Passing proves nothing."""
    columns = sample.features.columns
    rows = len(sample.firsts)
    most = math.sqrt(math.log(2 * len(columns) / _FALSE_ALARM) / (2 * rows))
    for axis, column in enumerate(columns):
        ordered = np.sort(column[sample.firsts])
        gap = np.abs(ordered - (np.arange(rows) + 0.5) / rows).max()
        if ordered[0] < 0 or ordered[-1] >= 1 or gap > most or 2 * len(np.unique(column)) < len(column):
            raise InputError(f"{claim}, but column {axis} is not spread evenly over [0, 1)")


def refutes(sample: Sample, cuts: int, tolerance: float, level: float) -> bool:
    """Whether too many pairs disagree for a model with this many cuts."""
    parts = min(3 * (cuts + 1), MOST_PARTS)
    disagree, pairs = _count(sample, parts)
    chance = min(cuts / (2 * parts) + 2 * tolerance, 1)
    return disagree >= pairs * chance + 1 and 1 - binomial.at_most(disagree - 1, pairs, chance) <= level


def confirms(sample: Sample, cells: int, tolerance: float, level: float) -> bool:
    """Whether so few pairs disagree that labelling at most this many cells of a grid fits."""
    disagree, pairs = _count(sample, min(int(iroot(cells, len(sample.features.columns))[0]), MOST_PARTS))
    return disagree <= pairs * tolerance - 1 and binomial.at_most(disagree, pairs, tolerance) <= level


def _count(sample: Sample, parts: int) -> tuple[int, int]:
    points = sample.features.columns.T[sample.firsts]
    pairs = sample.firsts[sample_pairs(points, [parts] * points.shape[1])]
    return int(np.not_equal(*sample.labels[pairs]).sum()), pairs.shape[1]
