"""Tests of how complicated a yes/no function is, from far fewer labels than learning it takes."""

from facetry.testers import kearns_ron
from facetry.testers.planning import LabelPlan, labels_needed
from facetry.testers.sizes import SizeBound, size_bound
from facetry.testers.structure import StructureResult, structure_test
from facetry.testers.verdicts import Verdict, interval_test, tree_test, voting_test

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
