"""Short rules for labelled rows, some of whose labels may be wrong."""

from facetry.learners.fitting.fit import FitResult, fit
from facetry.learners.fitting.points import fit_shape

__all__ = ["FitResult", "fit", "fit_shape"]
