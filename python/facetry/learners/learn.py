"""`learn`: checks its arguments, and puts an engine, an oracle and a check into the loop."""

from collections.abc import Callable
from typing import Any

from facetry import arguments
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.learners import loop
from facetry.learners.engine import Engine, Setting
from facetry.learners.examples import labelled
from facetry.learners.methods import METHODS
from facetry.learners.progress import progress_line
from facetry.learners.result import Result
from facetry.oracles.budget import Budget
from facetry.oracles.calling import BlackBox
from facetry.oracles.checks import (
    EXHAUSTIVE_LIMIT,
    Check,
    ExhaustiveCheck,
    SamplingCheck,
    Teacher,
    TeacherCheck,
    Witnessed,
)
from facetry.oracles.driver import Driver
from facetry.oracles.labels import Labels
from facetry.space import Number, Space, SpaceLike


def learn(
    oracle: Any,
    space: SpaceLike,
    *,
    teacher: Teacher | None = None,
    degree: int = 1,
    method: str | Callable[[Setting], Engine] = "auto",
    examples: Any = None,
    positive: Any = None,
    max_queries: int | None = None,
    max_calls: int | None = None,
    timeout: float | None = None,
    rng: Any = 0,
    progress: bool | None = None,
) -> Result:
    """Learns the rule of a yes/no function.

    Args:
        oracle: An object with `predict(points)`, a function of one argument for each variable, or None
            to learn from the teacher's counterexamples alone.
        space: The variables, as a `Space` or the mapping that describes one.
        teacher: A function of a `Rule` that returns None if it is right, else `(point, true_label)`.
            Without one, a small space is checked point by point and a large one by sampling.
        degree: The highest degree of the polynomials that are compared with constants.
        method: The name of an engine, or a function that builds one.
        examples: Points known to matter, each a point or `(point, label)`.
        positive: The oracle's label that counts as true.
        max_queries: The most equivalence queries to make.
        max_calls: The most points to give the oracle.
        timeout: The most seconds to take.
        rng: A seed or a numpy generator. The same inputs give the same rule.
        progress: Whether to show progress on standard error; by default, if that is a terminal.
    """
    space = _learnable(space)
    if teacher is not None and not callable(teacher):
        raise InputTypeError(f"the teacher must be a function of a rule, not {shown(teacher)}")
    build = METHODS.get(method) if isinstance(method, str) else method
    if not callable(build):
        raise InputError(f"method is {shown(method)}; expected one of {', '.join(map(repr, METHODS))}")
    degree = arguments.whole("degree", degree, 1)
    generator = arguments.generator(rng)
    seed = int(generator.integers(2**63))
    with progress_line(progress) as report:
        budget = Budget(
            timeout=arguments.seconds("timeout", timeout),
            max_calls=arguments.limit("max_calls", max_calls),
            max_queries=arguments.limit("max_queries", max_queries),
            report=report,
        )
        driver = None if oracle is None else Driver(BlackBox(oracle, space, positive), budget, seed)
        witnessed = Witnessed(space, driver, Labels(positive) if driver is None else driver.box.reader)
        check: Check
        if teacher is not None:
            check = TeacherCheck(teacher, witnessed)
        elif driver is None:
            raise InputError("there is nothing to learn from: give an oracle, a teacher or both")
        elif space.size is not None and space.size <= min(EXHAUSTIVE_LIMIT, budget.max_calls):
            check = ExhaustiveCheck(driver, generator)
        else:
            check = SamplingCheck(driver, generator)
        engine = build(Setting(space, degree, seed, driver is not None, isinstance(check, SamplingCheck)))
        given = () if examples is None else labelled(examples, witnessed, driver)
        return loop.run(engine, space, check, budget, driver, given)


def _learnable(given: SpaceLike) -> Space:
    space = Space.of(given)
    if not space:
        raise InputError("the space has no variables")
    for variable in space.variables:
        if isinstance(variable, Number) and variable.dense:
            raise InputError(
                f"{variable.name} takes any number, but learning needs a step: (low, high, '0.01')"
            )
    return space
