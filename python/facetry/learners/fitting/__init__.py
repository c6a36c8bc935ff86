"""Short rules for labelled rows, some of whose labels may be wrong."""

from facetry.learners.fitting.fit import FitResult, fit

__all__ = ["FitResult", "fit"]
