"""The rectangle of Lemma 4 and the network of Lemma 9."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facetry import arguments
from facetry.errors import InputError
from facetry.testers.arrays import Floats, Labels
from facetry.testers.features import read_features


def fitting_rectangle(sides: Any, k: int) -> Floats:
    """Lemma 4: the sides of a rectangle that fits in a share `k^(1 - d)` of the given ones, a row each.

    If their volumes are at least v, its volume is at least `v^(1 + (d - 1) / k)`.
    """
    columns, k = read_features(sides).columns, arguments.whole("k", k, 1)
    if columns.min() <= 0 or columns.max() > 1:
        raise InputError("the sides of the rectangles must lie above 0 and at most at 1")
    for axis in range(len(columns) - 1, 0, -1):
        # Rectangles whose earlier sides span a similar volume cannot be much too short along this axis.
        volume = np.log(columns[: axis + 1]).sum(axis=0).min()
        bins = np.ceil(k * np.log(columns[:axis]).sum(axis=0) / (volume or -1)).clip(1, k)
        names, counts = np.unique(bins, return_counts=True)
        columns = columns[:, bins == names[counts.argmax()]]
    return np.asarray(columns.min(axis=1))


@dataclass(frozen=True)
class VotingNetwork:
    """Each unit `(axis, cut, vote)` gives `vote` where `x[axis] >= cut`, else `-vote`. Ties are true."""

    units: tuple[tuple[int, float, int], ...]

    def predict(self, points: Any) -> Labels:
        """The majority at each row of a (count, d) array."""
        columns = np.asarray(points).T
        votes = np.zeros(len(points), dtype=np.int64)
        for axis, cut, vote in self.units:
            votes += np.where(columns[axis] >= cut, vote, -vote)
        return votes >= 0


def slice_network(cuts: Any, labels: Any, *, axis: int = 0) -> VotingNetwork:
    """Lemma 9: a network with at most one unit a slice that gives the slices between `cuts` their labels."""
    axis = arguments.whole("axis", axis, 0)
    places = read_features(cuts).columns.ravel() if np.size(cuts) else np.empty(0)
    if (np.diff([0, *places, 1]) <= 0).any() or np.size(labels) != len(places) + 1:
        raise InputError("expected cuts that rise strictly between 0 and 1, and one more label than cuts")
    if not np.isin(labels, (-1, 0, 1)).all():
        raise InputError("expected labels that are true or false, 1 or 0, or 1 or -1")
    votes = np.where(np.equal(labels, 1), 1, -1).tolist()
    units = [(axis, cut, votes[i + 1]) for i, cut in enumerate(places.tolist()) if votes[i] != votes[i + 1]]
    # An even number of alternating votes ties on the first slice, so a constant vote settles it.
    return VotingNetwork(tuple(units if len(units) % 2 else [*units, (axis, 0.0, votes[0])]))
