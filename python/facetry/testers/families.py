"""The kinds of model that the tests ask about."""

from collections.abc import Callable
from dataclasses import dataclass

from facetry.testers.arrays import Labels
from facetry.testers.features import Features
from facetry.testers.fitting import Model, fit_networks, fit_trees
from facetry.testers.wording import counted


@dataclass(frozen=True)
class Family:
    """A member of size s cuts any axis-parallel line into at most `s + extra_pieces` pieces."""

    noun: str
    part: str
    parts: str
    extra_pieces: int
    #: Whether the size counts boxes, so that corners reveal it and every grid is a member.
    boxes: bool
    fit: Callable[[Features, Labels, int], list[Model]]

    def member(self, size: int, qualifier: str = "") -> str:
        """Such as `tree with at most 8 leaves`."""
        return f"{self.noun} {qualifier}{counted(size, self.part, self.parts)}"


TREES = Family("tree with", "leaf", "leaves", 0, True, fit_trees)
INTERVALS = Family("labelling by", "interval", "intervals", 0, True, fit_trees)
NETWORKS = Family("voting network with", "unit", "units", 1, False, fit_networks)
