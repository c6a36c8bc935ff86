"""Lower bounds that assume nothing about how the rows are spread.

Take disjoint pairs of rows with different labels. A model errs on each pair that none of its cuts
parts, so `pairs <= errors + cuts * crossing`, where `crossing` is the most pairs that one cut can part.
"""

import math

import numpy as np

from facetry import _core
from facetry.testers.arrays import Indices, Labels
from facetry.testers.features import Features


class Matchings:
    """At scale k, each cell of 2^k neighbouring rows is paired, row by row, with the cell beside it."""

    def __init__(self, features: Features) -> None:
        self._unordered = features.unordered
        self._ranks = np.array([np.searchsorted(np.sort(column), column) for column in features.columns])
        self.order = _core.median_order(self._ranks.T.astype(np.uint64, order="C"))
        self.scales = range((len(features) - 1).bit_length())

    def pairs(self, scale: int) -> Indices:
        """An array of shape (2, pairs)."""
        later = np.flatnonzero(np.arange(len(self.order)) >> scale & 1)
        return np.stack([self.order[later - (1 << scale)], self.order[later]])

    def crossing(self, pairs: Indices) -> int:
        """The most pairs that one cut parts. A cut of categories may set any of them apart."""
        most, rows = 0, len(self.order)
        for ranks, unordered in zip(self._ranks, self._unordered, strict=True):
            low, high = np.minimum(*ranks[pairs]), np.maximum(*ranks[pairs])
            opened = np.bincount(low, minlength=rows) - np.bincount(high, minlength=rows)
            most = max(most, int(np.count_nonzero(low != high) if unordered else opened.cumsum().max()))
        return most


def pieces(disagreements: float, errors: float, crossing: int) -> float:
    """One more than the cuts that the pairs force. Infinite if no cut can help."""
    if disagreements <= errors:
        return 1
    return 1 + math.ceil((disagreements - errors) / crossing - 1e-9) if crossing else math.inf


def least_pieces(features: Features, labels: Labels, errors: int, enough: float) -> float:
    """A certain lower bound on the leaves of a tree with at most this many errors on the rows."""
    twins = features.point_numbers()
    ones = np.bincount(twins, labels)
    if np.minimum(ones, np.bincount(twins) - ones).sum() > errors:
        return math.inf
    if len(features.columns) == 1 and not features.unordered[0]:
        return _least_intervals(features, labels, errors)
    least = 1.0 + (min(labels.sum(), (~labels).sum()) > errors)
    matchings = Matchings(features)
    for scale in matchings.scales:
        if least >= enough:
            break
        pairs = matchings.pairs(scale)
        pairs = pairs[:, np.not_equal(*labels[pairs])]
        if pairs.shape[1] > errors:
            least = max(least, pieces(pairs.shape[1], errors, matchings.crossing(pairs)))
    return int(least) if least < math.inf else least


def _least_intervals(features: Features, labels: Labels, errors: int) -> int:
    """On a line the least of `errors + price * cuts` is known for any price, and bounds the cuts."""
    places = np.unique(features.columns[0], return_inverse=True)[1]
    surplus = np.bincount(places, 2.0 * labels - 1).astype(np.int64)
    least = 1.0
    for price in np.unique(np.geomspace(1, len(labels), 60).astype(int)).tolist():
        fitted = _core.fit_intervals(surplus, price)
        cost = int(labels.sum() - surplus[fitted].sum() + price * np.count_nonzero(np.diff(fitted)))
        least = max(least, pieces(cost, errors, price))
    return int(least)
