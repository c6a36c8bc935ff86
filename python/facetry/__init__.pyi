from . import learners, testers
from ._core import __version__
from .errors import (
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
from .learners.incremental import Learner
from .learners.learn import learn
from .learners.result import Queries, Result
from .rules import Atom, Rule
from .sources.programs import Program
from .sources.smt import simplify
from .sources.tables.fit import FitResult, fit
from .space import Space
from .testers import interval_test, labels_needed, size_bound, structure_test, tree_test, voting_test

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
    "learners",
    "simplify",
    "size_bound",
    "structure_test",
    "testers",
    "tree_test",
    "voting_test",
]
