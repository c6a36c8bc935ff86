"""Models that fit, with an upper confidence limit on their error."""

import math
from dataclasses import dataclass

import numpy as np

from facetry import binomial
from facetry.testers.arrays import Labels
from facetry.testers.boxes import Box
from facetry.testers.cells import MOST_PARTS, query_pairs
from facetry.testers.families import Family
from facetry.testers.features import Features
from facetry.testers.pilot import Probe
from facetry.testers.samples import Sample

#: More rows than this, for each part of the model, no longer improve a fit.
_ROWS_PER_PART = 2000
_ENOUGH_ROWS = 100_000


@dataclass(frozen=True)
class Witness:
    """Some model of this size errs on at most `error`. `fitted` is False if it is known only to exist."""

    size: int
    error: float
    fitted: bool = True


def held_out(rows: int, tolerance: float) -> int:
    """How many of the rows to keep from the fit: enough to certify an error well under the tolerance."""
    return min(rows // 2, max(rows // 5, math.ceil(60 / tolerance)))


def fit_and_check(
    family: Family, size: int, features: Features, labels: Labels, checks: list[Labels], level: float
) -> Witness:
    """Fits the rows before those that `checks` choose from, and bounds the error on each choice."""
    start = len(labels) - len(checks[0])
    training = slice(min(start, max(_ENOUGH_ROWS, _ROWS_PER_PART * size)))
    models = family.fit(features[training], labels[training], size)
    witnesses = []
    for model in models:
        wrong = model.predict(features.columns[:, start:]) != labels[start:]
        counts = [(int(wrong[rows].sum()), int(rows.sum())) for rows in checks]
        witnesses.append(
            Witness(model.size, max(binomial.upper_limit(*c, level / len(models)) for c in counts))
        )
    return min(witnesses, key=lambda witness: (witness.error, witness.size))


def from_sample(family: Family, size: int, sample: Sample, tolerance: float, level: float) -> Witness:
    """Repeats may be copies or independent draws, so the fit must pass both with and without them."""
    held = held_out(len(sample), tolerance)
    checks = [np.ones(held, dtype=bool)]
    if sample.may_have_copies:
        checks.append(np.isin(np.arange(len(sample) - held, len(sample)), sample.firsts))
    return fit_and_check(family, size, sample.features, sample.labels, checks, level)


def from_grid(
    family: Family, size: int, box: Box, singles: list[Probe], calls: int, tolerance: float, level: float
) -> Witness | None:
    """Certifies a grid with more cells than there are calls. None if a first few pairs give no hope."""
    parts = _grid(singles if family.boxes else singles[:1], box.dimension, size + family.extra_pieces)
    trial = min(calls // 8, math.ceil(3 / tolerance))
    if not trial or query_pairs(box, parts, trial).mean() > tolerance:
        return None
    pairs = min(calls // 2 - trial, math.ceil(60 / tolerance))
    error = binomial.upper_limit(int(query_pairs(box, parts, pairs).sum()), pairs, level)
    return Witness(math.prod(parts) - family.extra_pieces, error, fitted=False)


def _grid(singles: list[Probe], dimension: int, cells: int) -> list[int]:
    """At most this many cells, halving them along the axis where they are longest for the function."""
    parts = [1] * dimension
    scales = {single.axes[0]: 2 ** single.log_widths[0] for single in singles}
    while True:
        axis = min(scales, key=lambda axis: parts[axis] * scales[axis])
        finer = min(2 * parts[axis], cells // (math.prod(parts) // parts[axis]), MOST_PARTS)
        if finer == parts[axis]:
            return parts
        parts[axis] = finer
