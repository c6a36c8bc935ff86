"""Equivalence queries. A check returns a counterexample, or says what it has shown."""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from facetry.errors import InconsistentOracleError, OutsideSpaceError, TeacherError
from facetry.exact import shown
from facetry.oracles.budget import Stop
from facetry.oracles.driver import Driver
from facetry.oracles.labels import Labels, NotALabel
from facetry.rules import Rule
from facetry.space import Codes, Space, sampling
from facetry.space.columns import Array, integer_array

#: The most points that are checked one by one, for a proof without a teacher.
EXHAUSTIVE_LIMIT = 100_000
#: A sampled rule is wrong on less than this share of points, with this confidence.
ERROR_BOUND = 0.002
CONFIDENCE = 0.95


class Counterexample(NamedTuple):
    """A point that the rule gets wrong, and its true label."""

    point: Codes
    label: bool


class Acceptance(NamedTuple):
    """What a check that found no counterexample has shown."""

    status: Literal["proved", "sampled"]
    evidence: str
    error_bound: float | None = None
    confidence: float | None = None


Check: TypeAlias = Callable[[Rule], Counterexample | Acceptance]
Teacher: TypeAlias = Callable[[Rule], Any]


class Witnessed:
    """Takes labelled points from the user, and holds them against the oracle or against one another."""

    def __init__(self, space: Space, driver: Driver | None, reader: Labels) -> None:
        self.space = space
        self._driver = driver
        self._reader = reader
        self._claimed: dict[Codes, bool] = {}

    def read(self, label: Any) -> bool:
        """A Boolean is the rule's own value; any other label is read as the oracle's are."""
        return bool(label) if isinstance(label, bool | np.bool_) else self._reader.read(label)

    def confirm(self, point: Codes, label: bool, source: str) -> None:
        """Raises `InconsistentOracleError` if the point is known to have the other label."""
        if self._driver is None:
            known, witness = self._claimed.setdefault(point, label), "an earlier answer was"
        else:
            known, witness = self._driver.ask([point])[0], "the oracle answered"
        if known != label:
            raise InconsistentOracleError(
                f"at {self.space.show(point)} {source} says {label}, but {witness} {known}",
                self.space.decode(point),
                (known, label),
            )


class TeacherCheck:
    """Asks the user's teacher, and takes nothing that it says on trust but its acceptance."""

    def __init__(self, teacher: Teacher, witnessed: Witnessed) -> None:
        self._teacher = teacher
        self._witnessed = witnessed

    def __call__(self, rule: Rule) -> Counterexample | Acceptance:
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


class _Survey:
    """Points labelled for earlier checks, which test each later rule at no cost."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._points = np.empty((0, len(driver.box.space)), dtype=np.int64)
        self._labels = np.empty(0, dtype=bool)

    def __len__(self) -> int:
        return len(self._labels)

    def refute(self, rule: Rule, fresh: Array) -> Counterexample | None:
        """Tries the old points, then the fresh ones in growing batches, so a bad rule costs few calls."""
        checked, done = 0, 0
        while True:
            wrong = np.flatnonzero(rule.holds_on(self._points[checked:]) != self._labels[checked:]) + checked
            if len(wrong):
                return Counterexample(tuple(self._points[wrong[0]].tolist()), bool(self._labels[wrong[0]]))
            if done == len(fresh):
                return None
            batch = fresh[done : done + max(16, done // 2)]
            checked, done = len(self), done + len(batch)
            self._labels = np.append(self._labels, self._driver.ask(list(map(tuple, batch.tolist()))))
            self._points = np.concatenate([self._points, batch])


class ExhaustiveCheck:
    """Tries every point of a small space, in random order so that a mistake shows early."""

    def __init__(self, driver: Driver, rng: np.random.Generator) -> None:
        self._survey = _Survey(driver)
        bounds: list[Any] = driver.box.space.bounds
        places = rng.permutation(driver.box.space.size or 0)
        columns = []
        for low, high in bounds:
            places, offsets = np.divmod(places, high - low + 1)
            columns.append(integer_array(range(low, high + 1))[offsets])
        self._points = np.stack(columns, axis=1)

    def __call__(self, rule: Rule) -> Counterexample | Acceptance:
        return self._survey.refute(rule, self._points[len(self._survey) :]) or Acceptance(
            "proved",
            f"The rule agrees with the oracle on all {len(self._points):,} points"
            f" of the space: {rule.space}.",
        )


class SamplingCheck:
    """Tries fresh random points.

    The k-th rule that is sampled passes with an error of `ERROR_BOUND` or more with probability at most
    `(1 - CONFIDENCE) / (k * (k + 1))`. These add up to `1 - CONFIDENCE`, however many rules are tried.
    """

    def __init__(self, driver: Driver, rng: np.random.Generator) -> None:
        self._driver = driver
        self._survey = _Survey(driver)
        self._rng = rng
        self._rounds = 0

    def __call__(self, rule: Rule) -> Counterexample | Acceptance:
        space = rule.space
        if known := self._survey.refute(rule, np.empty(0)):
            return known
        self._rounds += 1
        risk = (1 - CONFIDENCE) / (self._rounds * (self._rounds + 1))
        count = math.ceil(math.log(risk) / math.log1p(-ERROR_BOUND))
        if fresh := self._survey.refute(rule, sampling.draw(space, self._rng, count)):
            return fresh
        labels = set(self._driver.known.values())
        if len(labels) == 1:
            raise Stop(
                f"all {len(self._driver.known):,} points tried were {labels.pop()}, and a thin set can"
                " hide from sampling; give a point of the other label in examples, or a teacher"
            )
        evidence = (
            f"The rule agrees with the oracle on {count:,} fresh random points"
            f" ({sampling.distribution(space)}),"
            f" so with {CONFIDENCE:.0%} confidence it is wrong on under {ERROR_BOUND:.1%} of such points."
            f" This is no proof: thin sets can hide from sampling. The space: {space}."
        )
        return Acceptance("sampled", evidence, ERROR_BOUND, CONFIDENCE)
