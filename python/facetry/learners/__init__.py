"""Learning a rule by queries: one loop, and the engines that plug into it."""

from facetry.learners.incremental import Learner
from facetry.learners.learn import learn
from facetry.learners.result import Queries, Result

__all__ = ["Learner", "Queries", "Result", "learn"]
