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
from facetry.rules import Atom, Rule
from facetry.sources.programs import Program
from facetry.sources.smt import simplify
from facetry.sources.tables.fit import FitResult, fit
from facetry.space import Space
from facetry.testers import interval_test, labels_needed, size_bound, structure_test, tree_test, voting_test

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
    "interval_test",
    "labels_needed",
    "learn",
    "simplify",
    "size_bound",
    "structure_test",
    "tree_test",
    "voting_test",
]
