"""Theorem 13: with few examples, randomly labelled intervals look exactly like coin flips."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import numpy as np

from facetry import arguments
from facetry.testers.arrays import Floats, Labels
from facetry.testers.inputs import MOST_CALLS
from facetry.testers.kearns_ron.sample_sizes import DEFAULT_BUDGET, affordable
from facetry.testers.kearns_ron.tester import PropertyTester
from facetry.testers.wording import counted

MOST_INTERVALS = 10**10


@dataclass(frozen=True)
class Distinction:
    """How much more often the best tester accepts the intervals than coins. Testing takes 1/3.

    `measured` is from the runs, `exact` from the law of the collisions, and `bound` is the theorem's.
    """

    examples: int
    measured: float
    exact: float
    bound: float

    def __str__(self) -> str:
        return (
            f"From {counted(self.examples, 'example')}, the best tester has an advantage of {self.exact:.3f}"
            f" (measured {self.measured:.3f}; Theorem 13 allows at most {self.bound:.3f})."
        )


def equal_cells(s: int) -> PropertyTester:
    """A tester against a random function (Definition 3), for the labellings of `s` equal intervals.

    It accepts unless an interval holds both labels. That is the likelihood ratio test, so none is better.
    """
    s = arguments.whole("s", s, 1, MOST_INTERVALS)
    examples = next(drawn for drawn, chance in enumerate(_coins_pass(s)) if chance <= 1 / 3)

    def decide(points: Floats, labels: Labels) -> Labels:
        keys = np.sort(2 * (points[..., 0] * s).astype(np.int64) + labels, axis=1)
        return np.asarray(np.all(keys[:, 1:] ^ keys[:, :-1] != 1, axis=1))

    members = f"every labelling of {counted(s, 'equal interval')}"
    return PropertyTester("The collision tester", members, "fair coins", 1, examples, decide)


def lower_bound_experiment(
    s: int, sizes: Iterable[int], *, runs: int = 1000, budget: int = DEFAULT_BUDGET, rng: Any = 0
) -> list[Distinction]:
    """Pits the best tester against `s` randomly labelled intervals and against coins, at each sample size."""
    tester, rng = equal_cells(s), arguments.generator(rng)
    sizes = arguments.instance("sizes", sizes, Iterable)  # type: ignore[type-abstract]
    runs, sizes = (
        arguments.whole("runs", runs, 1, MOST_CALLS),
        [arguments.whole("a size", size, 1, 10**6) for size in sizes],
    )
    affordable("the experiment", 2 * runs * sum(sizes), "examples", None, budget)
    results, passing = [], list(islice(_coins_pass(s), max(sizes, default=0) + 1))
    for size in sizes:
        points, coins = rng.random((runs, size, 1)), rng.random((runs, size)) < 0.5
        # Each run has a function of its own: an interval takes the label of its first example.
        cells = (points[..., 0] * s).astype(np.int64) + s * np.arange(runs)[:, None]
        _, firsts, places = np.unique(cells, return_index=True, return_inverse=True)
        members = coins.ravel()[firsts][places]
        measured = float(tester.decide(points, members).mean() - tester.decide(points, coins).mean())
        results.append(Distinction(size, measured, 1 - passing[size], min(1, math.comb(size, 2) / s)))
    return results


def _coins_pass(s: int) -> Iterator[float]:
    """The chance after 0, 1, 2... examples. Each that falls in an occupied interval halves it."""
    # `chances[k]`: no interval has both labels so far, and k examples fell in an occupied one.
    chances, repeats = np.eye(1, 64)[0], np.arange(64)
    for drawn in count():
        yield float(chances.sum())
        occupied = ((drawn - repeats) / s).clip(0, 1)
        chances = chances * (1 - occupied) + np.append(0, (chances * occupied)[:-1] / 2)
