"""Facetry turns a yes/no function of a few numbers into its exact rule."""

from facetry._core import __version__
from facetry.errors import (
    FacetryError,
    InconsistentOracleError,
    InputError,
    InputTypeError,
    MissingExtraError,
    OracleError,
    OutsideSpaceError,
    TeacherError,
    Undecided,
)
from facetry.learners import Learner, Queries, Result, learn
from facetry.learners.fitting import FitResult, fit
from facetry.rules import Atom, Rule
from facetry.sources.programs import Program
from facetry.sources.smt import simplify
from facetry.space import Space

__all__ = [
    "Atom",
    "FacetryError",
    "FitResult",
    "InconsistentOracleError",
    "InputError",
    "InputTypeError",
    "Learner",
    "MissingExtraError",
    "OracleError",
    "OutsideSpaceError",
    "Program",
    "Queries",
    "Result",
    "Rule",
    "Space",
    "TeacherError",
    "Undecided",
    "__version__",
    "fit",
    "learn",
    "simplify",
]
