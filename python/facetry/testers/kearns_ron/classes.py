"""Telling two finite classes apart (Definition 4), and the weak learner that this yields (Theorem 12)."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facetry.errors import InputError
from facetry.testers.arrays import Floats, Labels
from facetry.testers.boxes import Box
from facetry.testers.inputs import read_dimension, read_generator, read_share
from facetry.testers.kearns_ron.sample_sizes import DEFAULT_BUDGET, affordable, draws
from facetry.testers.kearns_ron.tester import PropertyTester
from facetry.testers.kearns_ron.weak import STEP_FAILURE, WeakLearner, hybrid_gap, tastes
from facetry.testers.wording import counted, percent


@dataclass(frozen=True)
class Dichotomy:
    """`learner` weakly learns the functions numbered `members` of class `side`, which is 1 or 2."""

    side: int
    members: tuple[int, ...]
    learner: WeakLearner

    def __str__(self) -> str:
        return f"For {counted(len(self.members), 'function')} of class {self.side}, {self.learner}"


def two_classes(first: Sequence[Any], d: int, *, separation: float) -> PropertyTester:
    """Accepts the functions in `first`, and rejects any at least `separation` away from them."""
    separation, d = read_share("separation", separation, below=1), read_dimension(d)
    boxes = _boxes(first, d, np.random.default_rng(0))

    def decide(points: Floats, labels: Labels) -> Labels:
        fits = [(box(points.reshape(-1, d)).reshape(labels.shape) == labels).all(axis=1) for box in boxes]
        return np.asarray(np.any(fits, axis=0))

    return PropertyTester(
        "The two-class tester",
        f"each of {counted(len(boxes), 'function')}",
        f"any function that differs on at least {percent(separation)} from each of them",
        d,
        math.ceil(math.log(3 * len(boxes)) / -math.log1p(-separation)),
        decide,
    )


def dichotomy(
    tester: PropertyTester,
    first: Sequence[Any],
    second: Sequence[Any],
    *,
    gamma: float = 0.25,
    budget: int = DEFAULT_BUDGET,
    rng: Any = 0,
) -> Dichotomy:
    """Theorem 12: a weak learner for all but a share `gamma` of `second`, or else for all of `first`.

    `tester` accepts `first` and rejects `second`. The hybrids of any two functions predict one of them.
    Which one is found by simulation, within `budget` evaluations of the classes; no target is asked.
    """
    gamma, rng, gap = read_share("gamma", gamma, below=1), read_generator(rng), hybrid_gap(tester)
    ones, twos = _boxes(first, tester.d, rng), _boxes(second, tester.d, rng)
    # The two advantages add up to the gap. Their difference, in [-1, 1], is estimated within a quarter of it.
    trials = draws(gap / 8, STEP_FAILURE / (2 * len(ones) * len(twos)))
    affordable("Theorem 12", (len(ones) + len(twos)) * trials * tester.examples, "evaluations", None, budget)
    points = rng.random((trials, tester.examples, tester.d))
    places = rng.integers(tester.examples, size=trials)
    before, rows = np.arange(tester.examples) < places[:, None], np.arange(trials)
    tables = [
        [box(points.reshape(-1, tester.d)).reshape(trials, -1) for box in boxes] for boxes in (ones, twos)
    ]

    def predicts_second(one: Labels, two: Labels) -> bool:
        signs = one[rows, places].astype(np.int64) + two[rows, places] - 1
        return bool(tastes(tester, points, np.where(before, one, two), places) @ signs < 0)

    exposed = np.reshape(
        list(itertools.starmap(predicts_second, itertools.product(*tables))), (len(ones), -1)
    )
    rival, signal = int(exposed.sum(axis=1).argmax()), 3 * gap / 8
    if exposed[rival].mean() >= 1 - gamma:
        learner = WeakLearner("Theorem 12", tester, signal, [first[rival]], accepted=False)
        return Dichotomy(2, tuple(np.flatnonzero(exposed[rival]).tolist()), learner)
    tries = min(len(twos), math.ceil(-math.log(STEP_FAILURE) / gamma))
    return Dichotomy(1, tuple(range(len(ones))), WeakLearner("Theorem 12", tester, signal, second, tries))


def _boxes(functions: Sequence[Any], d: int, rng: np.random.Generator) -> list[Box]:
    if not isinstance(functions, Sequence) or not functions:
        raise InputError("a class must be a list of at least one function")
    return [Box(function, d, None, rng) for function in functions]
