"""Weak learning from testing, by the hybrid argument of Theorems 11 and 12.

Label a sample's first examples by the target and the rest by a rival. As the border moves across, the
tester changes its mind, so at some position it is sensitive to the label. Its taste there is a prediction.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry import arguments, binomial
from facetry.errors import InputError
from facetry.testers.arrays import Floats, Labels
from facetry.testers.boxes import Box
from facetry.testers.inputs import read_generator
from facetry.testers.kearns_ron.sample_sizes import DEFAULT_BUDGET, affordable, draws
from facetry.testers.kearns_ron.tester import PropertyTester
from facetry.testers.wording import counted, large

#: Each step of a reduction may fail this often, and there are at most four.
STEP_FAILURE = 1 / 12
#: The most examples that the tester is shown in all, most of them many times over.
MOST_WORK = 10**10
_BATCH = 2**18


def tastes(tester: PropertyTester, points: Floats, labels: Labels, places: Any) -> NDArray[np.int8]:
    """1 where only a true label at its place gets a sample accepted, -1 where only a false one, else 0."""
    labels, rows = labels.copy(), np.arange(len(labels))
    labels[rows, places] = True
    with_true = tester.decide(points, labels).astype(np.int8)
    labels[rows, places] = False
    return with_true - tester.decide(points, labels).astype(np.int8)


@dataclass(frozen=True, eq=False)
class _Hybrid:
    """A fixed sample with one open place. `sign` is -1 if the tester rejects the target."""

    tester: PropertyTester
    points: Floats
    labels: Labels
    place: int
    sign: int

    def votes(self, points: Floats) -> NDArray[np.int8]:
        votes = []
        for part in np.array_split(points, len(points) * len(self.labels) // _BATCH + 1):
            samples = np.tile(self.points, (len(part), 1, 1))
            samples[:, self.place] = part
            votes.append(tastes(self.tester, samples, np.tile(self.labels, (len(part), 1)), self.place))
        return np.concatenate(votes) * np.int8(self.sign)

    def predict(self, points: Floats, rng: np.random.Generator) -> Labels:
        return self.votes(points) + rng.uniform(-0.5, 0.5, len(points)) > 0


@dataclass(frozen=True)
class WeakHypothesis:
    """`advantage` is its accuracy less 1/2 on fresh examples, and `at_least` a 95% lower limit on that."""

    advantage: float
    at_least: float
    covered: bool
    calls: int
    evidence: str = field(repr=False)
    _hybrid: _Hybrid = field(repr=False)
    _rng: np.random.Generator = field(repr=False)

    def __str__(self) -> str:
        return self.evidence

    def predict(self, points: Any) -> Labels:
        """A label for each row of a (count, d) array. Where the tester is indifferent, it is a coin flip."""
        return self._hybrid.predict(np.reshape(points, (-1, self._hybrid.tester.d)), self._rng)


@dataclass(frozen=True)
class WeakLearner:
    """Reaches `advantage` over a coin flip from `examples` examples, with probability at least 2/3.

    The hybrids with a good rival have an advantage of `signal` on average. `tries` rivals are drawn, and
    None stands for coin flips. `accepted` is whether the tester accepts the targets.
    """

    name: str
    tester: PropertyTester
    signal: float
    rivals: Sequence[Any] = field(default=(None,), repr=False)
    tries: int = 1
    accepted: bool = True

    @property
    def advantage(self) -> float:
        """One hybrid has half the signal, and choosing it by a sample may lose half of that."""
        return self.signal / 4

    @property
    def examples(self) -> int:
        """The labels that build the hybrids, choose among them, and measure the choice."""
        return self._hybrids * self.tester.examples + 2 * draws(
            self.signal / 8, STEP_FAILURE / 2 / self._hybrids
        )

    @property
    def _hybrids(self) -> int:
        return self.tries * math.ceil(-math.log(STEP_FAILURE) / self.signal)

    def __str__(self) -> str:
        return (
            f"{self.name} reaches an advantage of {self.advantage:.3g} over a coin flip, with probability at"
            f" least 2/3, from {large(self.examples)} uniform examples."
        )

    def run(
        self,
        box: Any,
        *,
        size: int | None = None,
        budget: int = DEFAULT_BUDGET,
        positive: Any = None,
        rng: Any = 0,
    ) -> WeakHypothesis:
        """Learns a black box over [0, 1)^d from random examples. `size` overrides the theorem's number."""
        size, m = affordable(self.name, self.examples, "examples", size, budget), self.tester.examples
        rng = read_generator(rng)
        count = min(self._hybrids, size // (3 * m))
        if not count:
            raise InputError(
                f"size is {size:,}; a tester of {large(m)} examples needs at least {large(3 * m)}"
            )
        checks = (size - count * m) // 2
        if (work := 2 * m * checks * (count + 1)) > MOST_WORK:
            raise InputError(
                f"{self.name} would show the tester {large(work)} examples,"
                f" but the limit is {large(MOST_WORK)}; ask for a smaller sample with size="
            )
        target = Box(box, self.tester.d, positive, rng)
        rivals = [self.rivals[index] for index in rng.permutation(len(self.rivals))[: self.tries]]
        hybrids = [self._hybrid(target, rivals[index % len(rivals)]) for index in range(count)]
        features, labels = target.draw(checks)
        best = max(hybrids, key=lambda hybrid: hybrid.votes(features.columns.T) @ np.where(labels, 1, -1))

        features, labels = target.draw(checks)
        right = int(np.count_nonzero(best.predict(features.columns.T, rng) == labels))
        advantage, at_least = right / checks - 0.5, binomial.lower_limit(right, checks, 0.05) - 0.5
        covered = size >= self.examples
        promise = (
            f"{self.name} promises {self.advantage:.3g}."
            if covered
            else f"The theorem does not cover this run: it needs {large(self.examples)} examples."
        )
        evidence = (
            f"The hypothesis beats a coin flip by {advantage:.4f} on {counted(checks, 'fresh example')}"
            f" (at least {math.floor(at_least * 1e4) / 1e4} with 95% confidence;"
            f" {counted(target.calls, 'label')} in all). {promise}"
        )
        return WeakHypothesis(advantage, at_least, covered, target.calls, evidence, best, rng)

    def _hybrid(self, target: Box, rival: Any) -> _Hybrid:
        rng, m = target.rng, self.tester.examples
        points, place = rng.random((m, self.tester.d)), int(rng.integers(m))
        labels = rng.random(m) < 0.5 if rival is None else Box(rival, self.tester.d, None, rng)(points)
        own = slice(place) if self.accepted else slice(place + 1, None)
        labels[own] = target(points[own])
        return _Hybrid(self.tester, points, labels, place, 1 if self.accepted else -1)


def weak_learner(tester: PropertyTester) -> WeakLearner:
    """Theorem 11: a weak learner for the members of a tester that rejects fair coins."""
    return WeakLearner("Theorem 11", tester, hybrid_gap(tester))


def hybrid_gap(tester: PropertyTester) -> float:
    """How much likelier acceptance gets, on average, when one more example has a member's label."""
    if arguments.instance("tester", tester, PropertyTester).examples > MOST_WORK:
        raise InputError(f"{tester.name} needs {large(tester.examples)} examples, too many to learn from")
    return (1 - 2 * tester.failure) / tester.examples
