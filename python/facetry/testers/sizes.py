"""How many leaves any tree needs."""

import math
from dataclasses import dataclass
from typing import Any

from facetry.testers import lower
from facetry.testers.boxes import Box
from facetry.testers.corners import count_leaves
from facetry.testers.families import TREES
from facetry.testers.inputs import read_calls, read_share, read_source
from facetry.testers.pilot import Pilot
from facetry.testers.pools import Pool
from facetry.testers.samples import Sample
from facetry.testers.wording import counted, percent

DEFAULT_CALLS = 2000
NOISE_WARNING = (
    " The labels change at the finest scale that was probed, as noise does;"
    " if they are noisy, raise the tolerance."
)


@dataclass(frozen=True)
class SizeBound:
    """With probability 1 - `level`, a tree with fewer than `at_least` leaves errs on more than `tolerance`.

    `at_least` is infinite if equal rows disagree too often for any tree. `at_limit` means that the labels
    look like noise down to the narrowest probe. `calls` counts the labels used.
    """

    at_least: int | float
    tolerance: float
    level: float
    calls: int
    where: str
    at_limit: bool = False

    def __str__(self) -> str:
        basis = f"{percent(1 - self.level)} confidence, {counted(self.calls, 'label')}"
        if self.at_least == 1:
            return f"No size was ruled out ({basis}). That does not show that a small tree fits."
        errs = f"more than {percent(self.tolerance)}" if self.tolerance else "part"
        if self.at_least == math.inf:
            return (
                f"Equal rows have different labels, so every tree errs on {errs} of {self.where} ({basis})."
            )
        return (
            f"A tree needs at least {int(self.at_least):,} leaves: every"
            f" {TREES.member(int(self.at_least), 'fewer than ')} errs on {errs} of {self.where} ({basis})."
            f" That does not show that so many are enough.{NOISE_WARNING * self.at_limit}"
        )


def size_bound(
    source: Any,
    y: Any = None,
    *,
    d: int | None = None,
    space: Any = None,
    max_calls: int = DEFAULT_CALLS,
    tolerance: float = 0,
    level: float = 0.05,
    positive: Any = None,
    rng: Any = 0,
) -> SizeBound:
    """A lower confidence limit on the leaves of any tree that errs on at most `tolerance`.

    Give a black box with `d` or `space`; its bound can far exceed `max_calls`. Rows with their labels, or
    with a function that labels them, give a much weaker bound that holds however they are spread.
    """
    tolerance, level = read_share("tolerance", tolerance, zero=True), read_share("level", level)
    max_calls = read_calls(max_calls)
    source = read_source(source, y, d, space, positive, rng)
    if isinstance(source, Box):
        pilot = Pilot(source, max_calls, tolerance)
        if not pilot.singles:
            examples = Sample(*source.draw(max_calls - source.calls), source.rng)
            least = lower.from_sample(examples, tolerance, level)
            return SizeBound(least, tolerance, level, source.calls, source.where)
        probe = pilot.choose(source.dimension)
        leaves = count_leaves(source, probe, max_calls - source.calls, tolerance, level)
        return SizeBound(leaves, tolerance, level, source.calls, source.where, probe.at_floor)
    if isinstance(source, Pool):
        least = lower.from_pool(source, max_calls, tolerance, level)
        return SizeBound(least, tolerance, level, source.calls, source.where)
    return SizeBound(lower.from_sample(source, tolerance, level), tolerance, level, len(source), source.where)
