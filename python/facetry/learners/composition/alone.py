"""Runs one space-bounded learner as an engine."""

from collections.abc import Callable

from facetry.errors import InputError
from facetry.learners.composition.bounded import Example, SpaceBoundedLearner, checked_by, rule_of, updated
from facetry.learners.engine import Ask
from facetry.learners.result import Storage
from facetry.oracles.budget import Stop
from facetry.rules import Rule, Shape
from facetry.space import Codes


class Alone:
    """Keeps nothing but the learner's memory, and the examples that the user gave beforehand."""

    def __init__(self, learner: SpaceBoundedLearner) -> None:
        self._learner = learner
        self._memory = learner.initial()
        self._rule = self._hypothesis()
        self._given: list[Example] = []
        self._counterexample: Example | None = None
        self._begun = False
        #: An earlier memory, renewed after 1, 2, 4... updates: Brent's way to notice a cycle.
        self._landmark, self._updates = self._memory, 0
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
        return self._rule.shape

    def best(self) -> Shape:
        return self._rule.shape

    def storage(self) -> Storage:
        return Storage(self._most_stored)

    def _learn_from(self, example: Example) -> None:
        memory = updated(self._learner, self._memory, example)
        if memory is None:
            raise Stop(f"the answers fit no {self._learner.concept}")
        if memory in (self._memory, self._landmark):
            raise InputError(
                f"the learner goes in circles: the counterexample {example} led back to {memory}"
            )
        self._updates += 1
        if self._updates.bit_count() == 1:
            self._landmark = memory
        self._memory, self._counterexample = memory, None
        self._most_stored = max(self._most_stored, memory.stored)
        self._rule = self._hypothesis()

    def _hypothesis(self) -> Rule:
        rule = rule_of(self._learner, self._memory)
        if rule is None:
            raise InputError(f"the learner reached {self._memory}, for which it has no hypothesis")
        return rule

    def _refutes(self, example: Example) -> bool:
        return self._rule.holds_at(example[0]) != example[1]
