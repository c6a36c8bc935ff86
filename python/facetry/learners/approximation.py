"""Short rules for an oracle that has no short exact one: fitted to one sample, measured on another."""

import math
from collections.abc import Iterable
from time import monotonic
from typing import NamedTuple

import numpy as np

from facetry import binomial
from facetry.learners.engine import Setting
from facetry.learners.fitting.lists import DecisionList, ListSearch
from facetry.learners.fitting.points import points_of
from facetry.oracles import checks
from facetry.oracles.budget import Budget
from facetry.oracles.checks import Rules
from facetry.oracles.driver import Driver
from facetry.rules import Rule
from facetry.space import sampling
from facetry.space.columns import Array

#: The points that a rule is fitted to, and measured on, if no tolerance asks for more.
_SAMPLE = 3000
_MAX_SAMPLE = 50_000
#: A sample is large enough to hold this many tolerated mistakes.
_MISTAKES = 60
#: A rule that misses the tolerance is fitted again to twice the points, so many times in all.
_ATTEMPTS = 3
_FIT_SECONDS = 10


class Approximation(NamedTuple):
    """Rules, and how they did on points that played no part in making them."""

    rules: Rules
    wrong: int
    tried: int
    #: With `checks.CONFIDENCE`, the rules are wrong on less than this share of random points.
    error_bound: float

    def evidence(self) -> str:
        """The measurement, in sentences."""
        space = next(iter(self.rules.values())).space
        return (
            f"{checks.agreeing(self.rules)} on {self.tried - self.wrong:,} of {self.tried:,}"
            f" fresh random points ({sampling.distribution(space)}),"
            f" so with {checks.CONFIDENCE:.0%} confidence"
            f" the error is under {checks.percent(self.error_bound)} of such points. The space: {space}."
        )


class Approximator:
    """`best` is the measured approximation with the lowest bound on its error."""

    def __init__(self, driver: Driver, budget: Budget, setting: Setting, rng: np.random.Generator) -> None:
        self.best: Approximation | None = None
        self._driver, self._budget, self._setting, self._rng = driver, budget, setting, rng
        self._measured = 0

    def run(self, tolerance: float | None) -> Approximation:
        """The shortest rule found within the tolerance or else the one that the answers bear out."""
        size = min(_MAX_SAMPLE, max(_SAMPLE, math.ceil(_MISTAKES / tolerance) if tolerance else 0))
        points, readings = self._sample(size)
        for _ in range(_ATTEMPTS if tolerance else 1):
            candidates = self._fit(points, readings, tolerance)
            fresh, answers = self._sample(min(len(points), _MAX_SAMPLE))
            found = self._choose(candidates, fresh, answers, tolerance)
            if self.best is None or found.error_bound < self.best.error_bound:
                self.best = found
            if tolerance and found.error_bound <= tolerance:
                break
            points, readings = np.concatenate([points, fresh]), np.concatenate([readings, answers])
        assert self.best is not None
        return self.best

    def _sample(self, wanted: int) -> tuple[Array, Array]:
        """As many points as wanted, if that leaves calls and time for what follows."""
        driver, budget = self._driver, self._budget
        pace = driver.waited / max(budget.calls, 1)
        affordable = min((budget.max_calls - budget.calls) * 0.6, budget.remaining * 0.3 / max(pace, 1e-9))
        points = sampling.draw(self._setting.space, self._rng, max(1, int(min(wanted, affordable))))
        return points, checks.readings_at(driver, points)

    def _fit(self, points: Array, readings: Array, tolerance: float | None) -> list[Rules]:
        """The rules that describe the points in the fewest bits, and shorter ones. None memorises noise."""
        space, outcome = self._setting.space, self._driver.outcome
        values = outcome.targets if outcome.several else [False, True]
        places = {value: place for place, value in enumerate(values)}
        labels = np.array([places[reading] for reading in readings.tolist()])
        rows = points_of(space, points.tolist(), self._setting.degree)

        def search(aim: float | None, *starts: DecisionList) -> DecisionList:
            deadline = monotonic() + min(_FIT_SECONDS, self._budget.remaining / 6)
            return ListSearch(rows, labels, len(values), aim, self._budget.check).fit(
                np.ones(len(labels), dtype=bool), self._setting.seed, deadline, starts
            )

        lists = [search(None)]
        least = float(np.mean(lists[0].predictions != labels))
        if tolerance:
            # The margins are for the luck of both samples.
            spread = math.sqrt(tolerance * (1 - tolerance) / len(points))
            aims = [tolerance - margin * spread for margin in (4, 2)]
        else:
            aims = [least * factor + 1 / len(points) for factor in (1.4, 2)]
        lists += [search(aim, lists[0]) for aim in aims if least < aim < 1]
        return [
            {value: Rule.from_shape(space, shapes[places[value]]) for value in outcome.targets}
            for shapes in map(DecisionList.shapes, lists)
        ]

    def _choose(
        self, candidates: list[Rules], points: Array, readings: Array, tolerance: float | None
    ) -> Approximation:
        """The shortest that is within the tolerance or, failing that, within a standard error of the best.

        The candidates share the risk, so the bound holds for whichever is chosen.
        """
        self._measured += 1
        risk, measured = checks.round_risk(self._measured) / len(candidates), []
        for rules in candidates:
            wrong = len(checks.mistakes(rules, points, readings))
            bound = binomial.upper_limit(wrong, len(points), risk)
            measured.append(Approximation(rules, wrong, len(points), bound))
        fewest = min(each.wrong for each in measured)
        good = [each for each in measured if each.error_bound <= (tolerance or 0)]
        good = good or [each for each in measured if each.wrong <= fewest + math.sqrt(fewest)]
        return min(good, key=lambda each: (count_atoms(each.rules.values()), each.wrong))


def count_atoms(rules: Iterable[Rule]) -> int:
    """The distinct comparisons of the rules together."""
    return len({comparison for rule in rules for comparison in rule.comparisons})
