"""Lower confidence limits on the pieces of any model that fits. Infinity means that none does."""

import math

import numpy as np

from facetry import binomial
from facetry.testers.arrays import Indices
from facetry.testers.matching import least_pieces, pieces
from facetry.testers.pools import Pool
from facetry.testers.samples import Sample


def from_sample(sample: Sample, tolerance: float, level: float, enough: float = math.inf) -> float:
    """A model that fits the population errs on few of the rows, and the rows rule that out.

    Repeats may be copies or independent draws, so the bound must hold both with and without them.
    """

    def bound(rows: Indices | slice) -> float:
        labels = sample.labels[rows]
        errors = binomial.most_successes(len(labels), tolerance, level)
        return least_pieces(sample.features[rows], labels, errors, enough)

    least = bound(slice(None))
    return min(least, bound(sample.firsts)) if tolerance and sample.may_have_copies else least


def from_pool(pool: Pool, calls: int, tolerance: float, level: float) -> float:
    """Picks a scale of matching with a third of the calls, and estimates its disagreements with the rest."""
    matchings, errors = pool.matchings, math.floor(tolerance * len(pool.features))

    def bound(scale: int, draws: int, level: float) -> float:
        pairs = matchings.pairs(scale)
        drawn = pairs[:, pool.rng.integers(pairs.shape[1], size=draws)]
        disagree = np.count_nonzero(np.not_equal(*pool(drawn.ravel()).reshape(2, draws)))
        rate = binomial.lower_limit(int(disagree), draws, level)
        return pieces(rate * pairs.shape[1], errors, matchings.crossing(pairs))

    scales = matchings.scales[:: math.ceil(len(matchings.scales) / 8) or 1]
    if not scales:
        return 1
    trial = calls // (6 * len(scales))
    best = max(scales, key=lambda scale: (bound(scale, trial, 0.25), scale))
    return bound(best, calls // 2 - trial * len(scales), level)
