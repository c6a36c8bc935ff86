"""Labelled rows, in random order, and what to make of rows that repeat."""

import math
from functools import cached_property

import numpy as np

from facetry.testers.arrays import Indices, Labels
from facetry.testers.features import Features

#: Distinct rows that fill this share of the grid of their columns' values repeat by nature.
DISCRETE_FILL = 0.25


class Sample:
    """Rows drawn independently from some population, perhaps with copies of them added."""

    where = "the population that these rows were drawn from"

    def __init__(self, features: Features, labels: Labels, rng: np.random.Generator) -> None:
        order = rng.permutation(len(labels))
        self.features, self.labels, self.rng = features[order], labels[order], rng
        self.twins = self.features.point_numbers()
        self.counts = np.bincount(self.twins)
        #: The first row of each distinct point, in rising order.
        self.firsts = np.flatnonzero(np.diff(np.maximum.accumulate(self.twins), prepend=-1))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def may_have_copies(self) -> bool:
        """Whether rows repeat although the columns have enough values to tell them apart."""
        if len(self.firsts) == len(self):
            return False
        grid = math.prod(len(np.unique(column[self.firsts])) for column in self.features.columns)
        return len(self.firsts) / grid < DISCRETE_FILL or len(self) < 2 * len(self.firsts)

    def without_copies(self) -> Indices:
        """Rows among which copies are too rare to pass for structure. The labels play no part in the choice.

        In a discrete table a copy cannot be told from a tie. Keeping one in 2 sqrt(points) of a point's rows
        there holds the effect of a share c of copies to about c standard deviations.
        """
        if self.may_have_copies or len(self.firsts) == len(self):
            return self.firsts
        kept = np.maximum(self.counts // (2 * math.sqrt(len(self.counts))), 1)
        order = np.argsort(self.twins, kind="stable")
        repeat = np.arange(len(self)) - np.repeat(self.counts.cumsum() - self.counts, self.counts)
        return np.sort(order[repeat < kept[self.twins[order]]])
