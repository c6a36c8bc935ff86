"""Models fitted to labelled rows. One that passes on rows held out is the witness of a "yes"."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from facetry import _core
from facetry.testers.arrays import Floats, Labels
from facetry.testers.features import Features

#: A leaf that mends fewer errors than this is probably fitting noise.
NOISE_PRICE = 1.5
#: The search for a network tries each unit against each row many times.
MOST_UNITS = 127
MOST_VOTING_CELLS = 60_000


@dataclass(frozen=True)
class Model:
    """`predict` takes `columns[axis, row]`."""

    size: int
    predict: Callable[[Floats], Labels]


def fit_trees(features: Features, labels: Labels, leaves: int) -> list[Model]:
    """Trees with at most this many leaves: one that trusts every label, and one that expects noise."""
    encode = _order_categories(features, labels)
    columns = encode(features.columns)
    prices = (0, NOISE_PRICE)
    if len(columns) == 1:
        models = [_fit_intervals(columns, 0, labels, leaves, int(2 * price))[0] for price in prices]
    else:
        models = [_fit_tree(columns, labels, leaves, price) for price in prices]
    return [_after(encode, model, model.size) for model in {model.size: model for model in models}.values()]


def fit_networks(features: Features, labels: Labels, units: int) -> list[Model]:
    """Networks of at most this many units: the best along one axis (Lemma 9), and one over all axes."""
    encode = _order_categories(features, labels)
    columns = encode(features.columns)
    lines = [_fit_intervals(columns, axis, labels, units + 1, 1) for axis in range(len(columns))]
    line, _ = min(lines, key=lambda fitted: fitted[1])
    models = [_after(encode, line, line.size - 1)]
    if len(columns) > 1:
        rows = max(2000, MOST_VOTING_CELLS // len(columns))
        network = _Network(columns[:, :rows], labels[:rows]).grow(min(units, MOST_UNITS))
        models.append(_after(encode, network, network.size))
    return models


def _after(encode: Callable[[Floats], Floats], model: Model, size: int) -> Model:
    return Model(size, lambda columns: model.predict(encode(columns)))


def _order_categories(features: Features, labels: Labels) -> Callable[[Floats], Floats]:
    """Orders categories by their share of true labels, so that a threshold picks a good set of them."""
    ranks = {}
    for axis in np.flatnonzero(features.unordered):
        codes, places = np.unique(features.columns[axis], return_inverse=True)
        ranks[axis] = codes, (np.bincount(places, labels) / np.bincount(places)).argsort().argsort()

    def encode(columns: Floats) -> Floats:
        columns = columns.copy() if ranks else columns
        for axis, (codes, rank) in ranks.items():
            columns[axis] = np.interp(columns[axis], codes, rank)
        return columns

    return encode


def _fit_tree(columns: Floats, labels: Labels, leaves: int, least_price: float) -> Model:
    axis, cut, left, label, size = _core.fit_tree(columns, labels, min(leaves, len(labels)), least_price)

    def predict(columns: Floats) -> Labels:
        rows = np.arange(columns.shape[1])
        nodes = np.zeros_like(rows)
        while len(rows := rows[left[nodes[rows]] > 0]):
            at = nodes[rows]
            nodes[rows] = left[at] + (columns[axis[at], rows] > cut[at])
        return label[nodes]

    return Model(size, predict)


def _fit_intervals(columns: Floats, axis: int, labels: Labels, most: int, price: int) -> tuple[Model, int]:
    """The best labelling of one axis at the least price for a cut that keeps it to size, and its errors."""
    values, places = np.unique(columns[axis], return_inverse=True)
    surplus = np.bincount(places, 2.0 * labels - 1).astype(np.int64)
    high = max(price, len(labels))
    while price < high:
        middle = (price + high) // 2
        fits = np.count_nonzero(np.diff(_core.fit_intervals(surplus, middle))) < most
        price, high = (price, middle) if fits else (middle + 1, high)
    fitted = _core.fit_intervals(surplus, price)
    changes = np.flatnonzero(np.diff(fitted))
    cuts = values[changes] / 2 + values[changes + 1] / 2
    model = Model(len(cuts) + 1, lambda columns: (np.searchsorted(cuts, columns[axis]) % 2 == 1) ^ fitted[0])
    return model, int(np.count_nonzero(fitted[places] != labels))


class _Network:
    """Adds units greedily under the logistic loss, and refits each against the others."""

    def __init__(self, columns: Floats, labels: Labels) -> None:
        self.columns, self.signs = columns, 2 * labels.astype(np.int64) - 1
        self.order = np.argsort(columns, axis=1)
        ordered = np.take_along_axis(columns, self.order, axis=1)
        self.cuts = np.column_stack([ordered[:, :-1] / 2 + ordered[:, 1:] / 2, np.full(len(columns), np.inf)])
        self.allowed = np.diff(ordered, append=np.inf) > 0

    def grow(self, most: int) -> Model:
        """The network of at most this many units that errs least on the rows."""
        # The number of votes is odd. An even network's last is constant: the label that ties go to.
        units: list[tuple[int, float, int]] = []
        best, fewest, count = units, len(self.signs) + 1, 1
        while fewest and len(units) < most | 1:
            units = units.copy()
            votes = _votes(units, self.columns)
            for turn in [*range(len(units), count), *range(count), *range(count), *range(count)]:
                votes -= _votes(units[turn : turn + 1], self.columns)
                units[turn : turn + 1] = [self._best_unit(votes, constant=turn == most)]
                votes += _votes(units[turn : turn + 1], self.columns)
            if (errors := int(np.count_nonzero(votes * self.signs < 0))) < fewest:
                best, fewest = units, errors
            count = min((count * 3 // 2 + 1) | 1, most | 1)
        return Model(min(len(best), most), lambda columns: _votes(best, columns) > 0)

    def _best_unit(self, votes: NDArray[np.int64], *, constant: bool) -> tuple[int, float, int]:
        """The axis, the cut and the vote above it that lower the loss most."""
        margins = np.arange(-MOST_UNITS, MOST_UNITS + 1)
        worth = np.logaddexp(0, 1 - margins) - np.logaddexp(0, -1 - margins)
        gains = self.signs * worth[self.signs * votes + MOST_UNITS]
        if constant:
            return 0, np.inf, -1 if gains.sum() > 0 else 1
        above = (gains.sum() - 2 * gains[self.order].cumsum(axis=1)) * self.allowed
        axis, place = np.unravel_index(np.abs(above).argmax(), above.shape)
        return int(axis), float(self.cuts[axis, place]), 1 if above[axis, place] > 0 else -1


def _votes(units: list[tuple[int, float, int]], columns: Floats) -> NDArray[np.int64]:
    votes = np.zeros(columns.shape[1], dtype=np.int64)
    for axis, cut, vote in units:
        votes += np.where(columns[axis] > cut, vote, -vote)
    return votes
