"""Space-bounded learners: the paper's section 2.2, and what the composition theorem takes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import permutations
from typing import NamedTuple, TypeAlias

from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.rules import Rule, Shape
from facetry.space import Codes, Space, SpaceLike

Example: TypeAlias = tuple[Codes, bool]

#: The run's `check`, for a learner whose single steps can outlast a time limit.
run_check: ContextVar[Callable[[], None] | None] = ContextVar("run_check", default=None)


@contextmanager
def checked_by(check: Callable[[], None]) -> Iterator[None]:
    """Sets `run_check` for a while."""
    token = run_check.set(check)
    try:
        yield
    finally:
        run_check.reset(token)


class Memory(NamedTuple):
    """All that a learner keeps from one query to the next. `None` is a vacant slot."""

    examples: tuple[Example | None, ...] = ()
    phase: int = 0

    @property
    def stored(self) -> int:
        """The number of distinct examples."""
        return len({*self.examples} - {None})


class SpaceBoundedLearner(ABC):
    """A deterministic learner from counterexamples whose whole state is a `Memory`.

    Points and shapes are over the space's codes, which for integer variables are their values.
    """

    #: What it learns, as in "the answers fit no halfspace".
    concept = "concept of the learner's class"

    def __init__(self, space: SpaceLike, *, capacity: int, phases: int = 1) -> None:
        self.space = Space.of(space)
        #: The most examples in a memory: the paper's k1.
        self.capacity = capacity
        #: The values that a memory's phase can take: the paper's 2**k2 of them.
        self.phases = range(phases)

    def initial(self) -> Memory:
        """The memory before any query."""
        return Memory((), self.phases[0])

    @abstractmethod
    def hypothesis(self, memory: Memory, /) -> Shape | None:
        """What to ask. A memory that no run reaches may give None."""

    @abstractmethod
    def update(self, memory: Memory, example: Example, /) -> Memory | None:
        """The memory after a counterexample to its hypothesis, or None (FAIL) if no concept fits."""

    def arrangements(self, examples: Sequence[Example], /) -> Iterator[tuple[Example | None, ...]]:
        """Every way for a memory to hold some of the examples. Only the full pool asks for these."""
        for size in range(self.capacity + 1):
            yield from permutations(examples, size)


def rule_of(learner: SpaceBoundedLearner, memory: Memory) -> Rule | None:
    """The learner's hypothesis, checked, since a user may have written the learner."""
    shape = learner.hypothesis(memory)
    try:
        return None if shape is None else Rule.from_shape(learner.space, shape)
    except InputError as error:
        raise InputError(f"{type(learner).__name__}.hypothesis returned a bad shape: {error}") from error


def updated(learner: SpaceBoundedLearner, memory: Memory, example: Example) -> Memory | None:
    """The learner's next memory, checked likewise."""
    result = learner.update(memory, example)
    if result is None:
        return None
    if not isinstance(result, Memory) or not isinstance(result.examples, tuple):
        raise InputTypeError(
            f"{type(learner).__name__}.update returned {shown(result)};"
            " expected None, or a Memory with a tuple of examples"
        )
    if len(result.examples) > learner.capacity:
        raise InputError(
            f"{type(learner).__name__}.update kept {len(result.examples)} examples,"
            f" but its capacity is {learner.capacity}"
        )
    return result
