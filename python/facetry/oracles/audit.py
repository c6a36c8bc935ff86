"""Keeps a resumed run's claim from resting on a journal's answers, which the oracle may no longer give."""

import math

import numpy as np

from facetry.oracles import checks
from facetry.oracles.budget import Stop
from facetry.oracles.checks import Acceptance, Counterexample, ExhaustiveCheck, Rules, SamplingCheck
from facetry.oracles.driver import Driver
from facetry.rules.formulas import evaluate
from facetry.rules.terms import holds, polynomial_value
from facetry.space import Codes
from facetry.space.columns import integer_array

#: A claim rests on a random point for every so many answers in doubt, and on at least so many points.
_SAVING, _LEAST = 10, 30


class Audit:
    """A check whose acceptance claims only what the oracle has said in this run."""

    def __init__(
        self, check: ExhaustiveCheck | SamplingCheck, driver: Driver, tolerance: float | None
    ) -> None:
        self._check, self._driver, self._tolerance = check, driver, tolerance

    def __call__(self, rules: Rules) -> Counterexample | Acceptance:
        driver, accepted = self._driver, self._check(rules)
        if isinstance(accepted, Counterexample):
            return accepted
        doubted = [point for point in driver.known if point in driver.doubted]
        sample, risk = self._check.trial()
        trial: list[Codes] = list(map(tuple, sample.tolist()))
        grounds = doubted if accepted.status == "proved" else trial
        self._confirm(rules, _pins(rules, doubted))
        if len(driver.doubted.intersection(grounds)) > _LEAST:
            needed = checks.sample_size(self._tolerance, risk) if self._tolerance else 0
            self._confirm(rules, trial[: max(_LEAST, len(doubted) // _SAVING, needed)])
        if len(driver.doubted.intersection(grounds)) <= _LEAST:
            self._confirm(rules, grounds)
            return accepted
        # A bound from the points before the first doubted one is as sound as from a number fixed beforehand.
        count = next((place for place, point in enumerate(trial) if point in driver.doubted), len(trial))
        weaker = checks.sampled(rules, count, -math.expm1(math.log(risk) / count))
        return weaker._replace(
            evidence=f"{weaker.evidence} Only answers of this run count, since the oracle may have changed;"
            " if it has not, trust_journal=True or --trust-journal counts the journal's too."
        )

    def _confirm(self, rules: Rules, points: list[Codes]) -> None:
        if points:
            codes = integer_array(points)
            if len(checks.mistakes(rules, codes, checks.readings_at(self._driver, codes, afresh=True))):
                raise Stop("the oracle no longer gives the journal's answers")


def _pins(rules: Rules, points: list[Codes]) -> list[Codes]:
    """For each comparison, the nearest point on either side of it among those where it decides the rule."""
    pins = []
    columns = list(np.array(points, dtype=object).T)
    for rule in rules.values() if points else ():
        signs = [holds(comparison, columns) for comparison in rule.comparisons]
        labels = evaluate(rule.formula, signs)
        for place, (polynomial, _, bound) in enumerate(rule.comparisons):
            decides = labels != evaluate(rule.formula, [*signs[:place], ~signs[place], *signs[place + 1 :]])
            distances = np.abs(polynomial_value(polynomial, columns) - bound)
            for side in np.flatnonzero(decides & signs[place]), np.flatnonzero(decides & ~signs[place]):
                pins += [points[side[distances[side].argmin()]]] if len(side) else []
    return pins
