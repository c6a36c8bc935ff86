"""Rules of thumb for what a question costs in labels, taken from trees with random cuts and labels."""

import math
from dataclasses import dataclass

from facetry import arguments
from facetry.testers.inputs import read_dimension, read_share
from facetry.testers.wording import counted, large, percent, roughly

#: Rows over the square root of the leaves, for 90% power in two dimensions.
_STRUCTURE_ROWS = 11


@dataclass(frozen=True)
class LabelPlan:
    """Estimates, not guarantees. `confirm` is None at a tolerance of 0, which no sample can confirm."""

    leaves: int
    d: int
    tolerance: float
    structure: int
    refute: int
    confirm: int | None

    def __str__(self) -> str:
        confirm = (
            f"{large(self.confirm)} labels to confirm a fit within {percent(self.tolerance)} if it is half"
            " the size"
            if self.confirm
            else "no number of labels to confirm an exact fit"
        )
        return (
            f"For a tree of {counted(self.leaves, 'leaf', 'leaves')} over {counted(self.d, 'feature')},"
            f" expect roughly {large(self.structure)} labelled rows to tell it from noise,"
            f" {self.refute:,} calls to a black box to rule out an exact fit if the truth is thirty times"
            f" larger, and {confirm}."
        )


def labels_needed(leaves: int, *, d: int = 2, tolerance: float = 0.05, level: float = 0.05) -> LabelPlan:
    """Roughly how many labels each question about a tree of this size takes. It spends none."""
    leaves, d = arguments.whole("leaves", leaves, 1), read_dimension(d)
    tolerance, level = read_share("tolerance", tolerance, zero=True), read_share("level", level)
    size = min(leaves, 10**100)
    # A path through a tree tests only so many features.
    active = min(d, max(1, math.log2(size) / 2))
    strictness = math.log(level) / math.log(0.05)
    structure = (40 + _STRUCTURE_ROWS * math.sqrt(size) * active / 2) * math.sqrt(strictness)
    refute = (200 * 2.5 ** min(active, 6) + 100 * d) * strictness
    confirm = roughly((3 * active * size + 40 * strictness) / tolerance) if tolerance else None
    return LabelPlan(leaves, d, tolerance, roughly(structure), roughly(refute), confirm)


def visible_leaves(rows: int) -> int:
    """Roughly the largest tree in the plane that the structure test tells from noise."""
    return roughly((rows / _STRUCTURE_ROWS) ** 2)
