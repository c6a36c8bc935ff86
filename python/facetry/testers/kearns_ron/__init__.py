"""The algorithms of Kearns and Ron, "Testing problems with sub-learning sample complexity".

They accept or reject under uniform inputs, at the sample sizes that their proofs need.
"""

from facetry.testers.kearns_ron.classes import Dichotomy, dichotomy, two_classes
from facetry.testers.kearns_ron.constructions import VotingNetwork, fitting_rectangle, slice_network
from facetry.testers.kearns_ron.learning import from_accurate_learner, from_learner
from facetry.testers.kearns_ron.lower_bound import Distinction, equal_cells, lower_bound_experiment
from facetry.testers.kearns_ron.tester import Decision, PropertyTester, amplified
from facetry.testers.kearns_ron.theorems import intervals, networks, trees, trees_on_one_grid
from facetry.testers.kearns_ron.weak import WeakHypothesis, WeakLearner, weak_learner

__all__ = [
    "Decision",
    "Dichotomy",
    "Distinction",
    "PropertyTester",
    "VotingNetwork",
    "WeakHypothesis",
    "WeakLearner",
    "amplified",
    "dichotomy",
    "equal_cells",
    "fitting_rectangle",
    "from_accurate_learner",
    "from_learner",
    "intervals",
    "lower_bound_experiment",
    "networks",
    "slice_network",
    "trees",
    "trees_on_one_grid",
    "two_classes",
    "weak_learner",
]
