"""Equivalence queries. A check returns a counterexample, or says what it has shown."""

import math
from collections.abc import Callable, Mapping
from decimal import ROUND_CEILING, Context
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from facetry.errors import InconsistentOracleError, OutsideSpaceError, TeacherError
from facetry.exact import shown
from facetry.oracles.budget import Stop
from facetry.oracles.driver import Driver
from facetry.oracles.labels import Answer, Labels, NotALabel, plain
from facetry.rules import Rule
from facetry.space import Codes, Space, sampling
from facetry.space.columns import Array, integer_array

#: The most points that are checked one by one, for a proof without a teacher.
EXHAUSTIVE_LIMIT = 100_000
#: A sampled rule is wrong on less than this share of points, with this confidence.
ERROR_BOUND = 0.002
CONFIDENCE = 0.95

_UPWARDS = Context(prec=2, rounding=ROUND_CEILING)


class Counterexample(NamedTuple):
    """A point that a rule gets wrong, and the true reading there."""

    point: Codes
    reading: Answer


class Acceptance(NamedTuple):
    """What a check that found no counterexample has shown."""

    status: Literal["proved", "sampled"]
    evidence: str
    error_bound: float | None = None
    confidence: float | None = None


#: Where each value is the outcome. A yes/no outcome has one rule, for True.
Rules: TypeAlias = Mapping[Answer, Rule]
Check: TypeAlias = Callable[[Rules], Counterexample | Acceptance]
Teacher: TypeAlias = Callable[[Rule], Any]


class Witnessed:
    """Takes labelled points from the user, and holds them against the oracle or against one another."""

    def __init__(self, space: Space, driver: Driver | None, reader: Labels) -> None:
        self.space = space
        self._driver = driver
        self._reader = reader
        self._claimed: dict[Codes, Answer] = {}

    def read(self, label: Any) -> Any:
        """A Boolean is the rule's own value; any other label is read as the oracle's are."""
        if self._driver is not None and self._driver.outcome.several:
            return plain(label)
        return bool(label) if isinstance(label, bool | np.bool_) else self._reader.read(label)

    def confirm(self, point: Codes, label: Answer, source: str) -> None:
        """Raises `InconsistentOracleError` if the point is known to have the other label."""
        if self._driver is None:
            known, witness = self._claimed.setdefault(point, label), "an earlier answer was"
        else:
            known, witness = self._driver.ask([point])[0], "the oracle answered"
            if known != label:  # the journal may be to blame
                self._driver.ask_afresh([point])
        if known != label:
            raise InconsistentOracleError(
                f"at {self.space.show(point)} {source} says {shown(label)}, but {witness} {shown(known)}",
                self.space.decode(point),
                (known, label),
            )


class TeacherCheck:
    """Asks the user's teacher, and takes nothing that it says on trust but its acceptance."""

    def __init__(self, teacher: Teacher, witnessed: Witnessed) -> None:
        self._teacher = teacher
        self._witnessed = witnessed

    def __call__(self, rules: Rules) -> Counterexample | Acceptance:
        rule = rules[True]
        space, answer = rule.space, self._teacher(rule)
        if answer is None:
            return Acceptance("proved", f"The teacher accepted this rule on the whole space: {space}.")
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise TeacherError(f"the teacher returned {shown(answer)}; expected None or (point, true_label)")
        try:
            point = space.encode(answer[0])
            label = self._witnessed.read(answer[1])
        except OutsideSpaceError as error:
            raise TeacherError(
                f"the teacher returned {shown(answer[0])}, not a point of the space: {error}"
            ) from None
        except NotALabel as error:
            raise TeacherError(f"at {space.show(point)} the teacher returned {error}") from None
        if rule.holds_at(point) == label:
            raise TeacherError(
                f"the teacher returned {space.show(point)} with the label {label}, which is no"
                f" counterexample: the rule {rule} gives {label} there too"
            )
        self._witnessed.confirm(point, label, "the teacher")
        return Counterexample(point, label)


def mistakes(rules: Rules, points: Array, readings: Array) -> Array:
    """The indices of the points that some rule gets wrong."""
    wrong = np.zeros(len(points), dtype=bool)
    for value, rule in rules.items():
        wrong |= rule.holds_on(points) != (readings == value)
    return np.flatnonzero(wrong)


def readings_at(driver: Driver, points: Array, *, afresh: bool = False) -> Array:
    """`driver.ask` or `driver.ask_afresh`, for arrays."""
    readings = (driver.ask_afresh if afresh else driver.ask)(list(map(tuple, points.tolist())))
    return np.array(readings, dtype=object if driver.outcome.several else bool)


def agreeing(rules: Rules) -> str:
    """How the evidence begins."""
    return f"{'The rules agree' if len(rules) > 1 else 'The rule agrees'} with the oracle"


def round_risk(number: int) -> float:
    """The chance that a check may take on its first sample, its second and so on.

    These add up to `1 - CONFIDENCE`, however many rules are tried.
    """
    return (1 - CONFIDENCE) / (number * (number + 1))


def sample_size(bound: float, risk: float) -> int:
    """How many random points all miss a set of this share with at most this chance."""
    return math.ceil(math.log(risk) / math.log1p(-bound))


def sampled(rules: Rules, count: int, bound: float) -> Acceptance:
    """What so many random points without a mistake show."""
    space = next(iter(rules.values())).space
    evidence = (
        f"{agreeing(rules)} on {count:,} fresh random points ({sampling.distribution(space)}),"
        f" so with {CONFIDENCE:.0%} confidence the error is under {percent(bound)} of such points."
        f" This is no proof: thin sets can hide from sampling. The space: {space}."
    )
    return Acceptance("sampled", evidence, bound, CONFIDENCE)


def percent(share: float) -> str:
    """A bound on a share, rounded up to two digits."""
    return f"{_UPWARDS.create_decimal(repr(share)).scaleb(2):f}%"


class _Survey:
    """Points labelled for earlier checks, which test each later rule at no cost."""

    def __init__(self, driver: Driver, workers: int) -> None:
        self._driver = driver
        self._least = max(16, workers)
        self._points = np.empty((0, len(driver.box.space)), dtype=np.int64)
        self._readings = np.empty(0, dtype=bool)

    def __len__(self) -> int:
        return len(self._readings)

    def refute(self, rules: Rules, fresh: Array) -> Counterexample | None:
        """Tries the old points, then the fresh ones in growing batches, so a bad rule costs few calls."""
        if self._driver.outcome.several and self._readings.dtype == bool:  # they were read as yes or no
            self._readings = readings_at(self._driver, self._points)
        checked, done = 0, 0
        while True:
            wrong = mistakes(rules, self._points[checked:], self._readings[checked:]) + checked
            if len(wrong):
                return Counterexample(tuple(self._points[wrong[0]].tolist()), self._readings.item(wrong[0]))
            if done == len(fresh):
                return None
            batch = fresh[done : done + self._least * max(1, done // (2 * self._least))]
            checked, done = len(self), done + len(batch)
            self._readings = np.append(self._readings, readings_at(self._driver, batch))
            self._points = np.concatenate([self._points, batch])


class ExhaustiveCheck:
    """Tries every point of a small space, in random order so that a mistake shows early."""

    def __init__(self, driver: Driver, rng: np.random.Generator, workers: int, bound: float) -> None:
        self._driver, self._rng, self._bound = driver, rng, bound
        self._survey = _Survey(driver, workers)
        bounds: list[Any] = driver.box.space.bounds
        places = rng.permutation(driver.box.space.size or 0)
        columns = []
        for low, high in bounds:
            places, offsets = np.divmod(places, high - low + 1)
            columns.append(integer_array(range(low, high + 1))[offsets])
        self._points = np.stack(columns, axis=1)

    def __call__(self, rules: Rules) -> Counterexample | Acceptance:
        if found := self._survey.refute(rules, self._points[len(self._survey) :]):
            return found
        self._driver.outcome.require_variety()
        where = f"all {len(self._points):,} points of the space: {self._driver.box.space}"
        return Acceptance("proved", f"{agreeing(rules)} on {where}.")

    def trial(self) -> tuple[Array, float]:
        """Random points that played no part in making the accepted rules, and the risk to take on them."""
        risk = round_risk(1)
        return sampling.draw(self._driver.box.space, self._rng, sample_size(self._bound, risk)), risk


class SamplingCheck:
    """Tries fresh random points.

    The k-th rule that is sampled passes with an error of `bound` or more with probability at most
    `round_risk(k)`.
    """

    def __init__(self, driver: Driver, rng: np.random.Generator, workers: int, bound: float) -> None:
        self._driver = driver
        self._survey = _Survey(driver, workers)
        self._rng = rng
        self._bound = bound
        self._rounds = 0
        self._sample = np.empty(0)

    def __call__(self, rules: Rules) -> Counterexample | Acceptance:
        driver, space = self._driver, self._driver.box.space
        if known := self._survey.refute(rules, np.empty(0)):
            return known
        self._rounds += 1
        self._sample = sampling.draw(space, self._rng, sample_size(self._bound, round_risk(self._rounds)))
        if fresh := self._survey.refute(rules, self._sample):
            return fresh
        require_two_labels(driver)
        return sampled(rules, len(self._sample), self._bound)

    def trial(self) -> tuple[Array, float]:
        """The accepted rules' sample, latest point first, and the risk that was taken on it."""
        return self._sample[::-1], round_risk(self._rounds)


def require_two_labels(driver: Driver) -> None:
    """Stops a run that has sampled only one label."""
    driver.outcome.require_variety()
    if len(labels := set(driver.outcome.reading.values())) == 1:
        raise Stop(
            f"all {len(driver.known):,} points tried were {labels.pop()}, and a thin set can"
            " hide from sampling; give a point of the other label in examples, or a teacher"
        )
