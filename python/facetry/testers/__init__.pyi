from . import kearns_ron
from .planning import LabelPlan, labels_needed
from .sizes import SizeBound, size_bound
from .structure import StructureResult, structure_test
from .verdicts import Verdict, interval_test, tree_test, voting_test

__all__ = [
    "LabelPlan",
    "SizeBound",
    "StructureResult",
    "Verdict",
    "interval_test",
    "kearns_ron",
    "labels_needed",
    "size_bound",
    "structure_test",
    "tree_test",
    "voting_test",
]
