"""The algorithms of Ben-David, Bshouty and Kushilevitz, "A Composition Theorem for Learning Algorithms"."""

from facetry.learners.composition import bounds
from facetry.learners.composition.bounded import Example, Memory, SpaceBoundedLearner
from facetry.learners.composition.branches import Branches
from facetry.learners.composition.finite import FiniteClass
from facetry.learners.composition.halfspaces import Halfspaces
from facetry.learners.composition.methods import alone, composed

__all__ = [
    "Branches",
    "Example",
    "FiniteClass",
    "Halfspaces",
    "Memory",
    "SpaceBoundedLearner",
    "alone",
    "bounds",
    "composed",
]
