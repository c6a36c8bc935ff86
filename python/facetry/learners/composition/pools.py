"""The memories whose hypotheses make the columns of the table M, and how a conflict adds to them."""

from collections.abc import Callable, Iterator, Sequence

from facetry.learners.composition.bounded import Example, Memory, SpaceBoundedLearner, rule_of, updated
from facetry.oracles.budget import Stop
from facetry.rules import Rule
from facetry.space import Codes


class ReachablePool:
    """The memories that a run could reach, were each point of a conflict a counterexample."""

    def __init__(self, learners: Sequence[SpaceBoundedLearner], max_states: int) -> None:
        self._learners = learners
        self._max_states = max_states
        self._states: dict[tuple[SpaceBoundedLearner, Memory], Rule | None] = {}
        #: How many of the states each point has already been offered to.
        self._offered: dict[Codes, int] = {}
        self._shared: dict[Rule, Rule] = {}

    def __len__(self) -> int:
        return len(self._states)

    def grow(self, conflict: Sequence[Codes], check: Callable[[], None]) -> list[Rule]:
        """Adds the states that the points of a conflict lead to, and returns their hypotheses.

        With no points, it adds the initial states.
        """
        hypotheses = []
        for learner, memory in self._candidates(conflict):
            check()
            # Two memories with one hypothesis can have different futures, so both are kept.
            if memory is None or (learner, memory) in self._states:
                continue
            if len(self) >= self._max_states:
                raise Stop(f"the composition needs more than max_states={self._max_states:,} learner states")
            rule = rule_of(learner, memory)
            if rule is not None:
                hypotheses.append(rule := self._shared.setdefault(rule, rule))
            self._states[learner, memory] = rule
        return hypotheses

    def _candidates(self, conflict: Sequence[Codes]) -> Iterator[tuple[SpaceBoundedLearner, Memory | None]]:
        states = list(self._states.items())
        yield from ((learner, learner.initial()) for learner in self._learners)
        for point in conflict:
            for (learner, memory), rule in states[self._offered.get(point, 0) :]:
                if rule is not None:
                    yield learner, updated(learner, memory, (point, not rule.holds_at(point)))
            self._offered[point] = len(states)


class FullPool(ReachablePool):
    """The paper's pool: every memory made of points from conflicts, each point with either label."""

    def __init__(self, learners: Sequence[SpaceBoundedLearner], max_states: int) -> None:
        super().__init__(learners, max_states)
        self._examples: dict[Example, None] = {}

    def _candidates(self, conflict: Sequence[Codes]) -> Iterator[tuple[SpaceBoundedLearner, Memory | None]]:
        self._examples |= dict.fromkeys((point, label) for point in conflict for label in (False, True))
        for learner in self._learners:
            for examples in learner.arrangements(list(self._examples)):
                yield from ((learner, Memory(examples, phase)) for phase in learner.phases)
