"""Short rules for an oracle that has no short exact one: fitted to one sample, measured on another."""

import math
from collections.abc import Iterable
from time import monotonic
from typing import NamedTuple

import numpy as np

from facetry import binomial
from facetry.learners.boundaries import near_boundaries
from facetry.learners.engine import Setting
from facetry.learners.fitting.lists import DecisionList, ListSearch
from facetry.learners.fitting.points import points_of
from facetry.oracles import checks
from facetry.oracles.budget import Budget
from facetry.oracles.checks import Rules
from facetry.oracles.driver import Driver
from facetry.oracles.labels import Answer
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
#: A rule of up to so many atoms is sharpened, up to so many times, with so many points for each atom.
_SHARPENED_ATOMS, _SHARPENINGS, _POINTS_PER_ATOM = 8, 5, 150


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
            candidates = self._candidates(points, readings, tolerance)
            fresh, answers = self._sample(min(len(points), _MAX_SAMPLE), afresh=True)
            found = self._choose(candidates, fresh, answers, tolerance)
            if self.best is None or found.error_bound < self.best.error_bound:
                self.best = found
            if tolerance and found.error_bound <= tolerance:
                break
            points, readings = np.concatenate([points, fresh]), np.concatenate([readings, answers])
        assert self.best is not None
        return self.best

    def _affordable(self, wanted: int, share: float) -> int:
        """As many points as wanted, if they take at most this share of the calls and time that are left."""
        budget = self._budget
        pace = max(self._driver.waited / max(budget.calls, 1), 1e-9)
        return max(
            1, int(min(wanted, share * (budget.max_calls - budget.calls), share * budget.remaining / pace))
        )

    def _sample(self, wanted: int, *, afresh: bool = False) -> tuple[Array, Array]:
        points = sampling.draw(self._setting.space, self._rng, self._affordable(wanted, share=0.5))
        return points, checks.readings_at(self._driver, points, afresh=afresh)

    def _candidates(self, points: Array, readings: Array, tolerance: float | None) -> list[Rules]:
        """The rules that describe the points in the fewest bits, and shorter ones. None memorises noise."""
        fullest = self._fit(points, readings)
        rules = self._rules(fullest)
        least = len(checks.mistakes(rules, points, readings)) / len(points)
        if tolerance:
            # The margins are for the luck of both samples.
            spread = math.sqrt(tolerance * (1 - tolerance) / len(points))
            aims = [tolerance - margin * spread for margin in (4, 2)]
        else:
            aims = [least * factor + 1 / len(points) for factor in (1.4, 2)]
        shorter = [self._fit(points, readings, aim, fullest) for aim in aims if least < aim < 1]
        return [self._sharpened(rules, points, readings), *map(self._rules, shorter)]

    def _sharpened(self, rules: Rules, points: Array, readings: Array) -> Rules:
        """Refits short rules to points ever nearer their boundaries, for as long as they grow no longer.

        A random sample places a boundary only to within the gaps between its points.
        """
        atoms, wrong = count_atoms(rules.values()), len(checks.mistakes(rules, points, readings))
        asked, answers = points, readings
        for _ in range(_SHARPENINGS if 0 < atoms <= _SHARPENED_ATOMS else 0):
            count = self._affordable(_POINTS_PER_ATOM * atoms, share=0.1)
            near = near_boundaries(rules.values(), points, count, self._rng)
            asked = np.concatenate([asked, near])
            answers = np.concatenate([answers, checks.readings_at(self._driver, near)])
            sharper = self._rules(self._fit(asked, answers))
            worse = len(checks.mistakes(sharper, points, readings)) > wrong + 2 + math.sqrt(wrong)
            if worse or count_atoms(sharper.values()) > atoms or sharper == rules:
                break
            rules = sharper
        return rules

    def _fit(
        self, points: Array, readings: Array, aim: float | None = None, *starts: DecisionList
    ) -> DecisionList:
        places = self._places()
        labels = np.array([places[reading] for reading in readings.tolist()])
        rows = points_of(self._setting.space, points.tolist(), self._setting.degree)
        deadline = monotonic() + min(_FIT_SECONDS, self._budget.remaining / 6)
        search = ListSearch(rows, labels, len(places), aim, self._budget.check)
        return search.fit(np.ones(len(labels), dtype=bool), self._setting.seed, deadline, starts)

    def _places(self) -> dict[Answer, int]:
        """The search's number for each reading. A value met later gets a later number."""
        outcome = self._driver.outcome
        return {
            value: place for place, value in enumerate(outcome.reading if outcome.several else (False, True))
        }

    def _rules(self, found: DecisionList) -> Rules:
        shapes, places = found.shapes(), self._places()
        return {
            value: Rule.from_shape(self._setting.space, shapes.get(places[value], ([], False)))
            for value in self._driver.outcome.targets
        }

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
