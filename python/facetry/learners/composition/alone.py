"""Runs one space-bounded learner as an engine."""

from collections.abc import Callable

from facetry.errors import InputError
from facetry.learners.composition.bounded import Example, SpaceBoundedLearner, checked_by
from facetry.learners.engine import Ask
from facetry.learners.result import Storage
from facetry.oracles.budget import Stop
from facetry.rules import Shape
from facetry.rules.formulas import evaluate
from facetry.rules.terms import Comparison, holds
from facetry.space import Codes


class Alone:
    """Keeps nothing but the learner's memory, and the examples that the user gave beforehand."""

    def __init__(self, learner: SpaceBoundedLearner) -> None:
        self._learner = learner
        self._memory = learner.initial()
        self._shape = self._hypothesis()
        self._given: list[Example] = []
        self._counterexample: Example | None = None
        self._begun = False
        self._most_stored = self._memory.stored

    def tell(self, point: Codes, label: bool) -> None:
        if self._begun:
            self._counterexample = point, label
        else:
            self._given.append((point, label))

    def propose(self, _ask: Ask, check: Callable[[], None]) -> Shape:
        self._begun = True
        while example := self._counterexample or next(filter(self._refutes, self._given), None):
            check()
            with checked_by(check):
                self._learn_from(example)
        return self._shape

    def best(self) -> Shape:
        return self._shape

    def storage(self) -> Storage:
        return Storage(self._most_stored)

    def _learn_from(self, example: Example) -> None:
        memory = self._learner.update(self._memory, example)
        if memory is None:
            raise Stop(f"the answers fit no {self._learner.concept}")
        if memory == self._memory:
            raise InputError(f"the learner's memory is unchanged by the counterexample {example}")
        self._memory, self._counterexample = memory, None
        self._most_stored = max(self._most_stored, memory.stored)
        self._shape = self._hypothesis()

    def _hypothesis(self) -> Shape:
        shape = self._learner.hypothesis(self._memory)
        if shape is None:
            raise InputError(f"the learner reached {self._memory}, for which it has no hypothesis")
        return shape

    def _refutes(self, example: Example) -> bool:
        (atoms, formula), (point, label) = self._shape, example
        signs = [holds(Comparison(*atom), point) for atom in atoms]  # type: ignore[arg-type]
        return bool(evaluate(formula, signs) != label)
