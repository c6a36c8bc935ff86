"""`learn`: checks its arguments, and puts an engine, an oracle and a check into the loop."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from facetry import arguments
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.learners.approximation import Approximator
from facetry.learners.engine import Engine, Setting
from facetry.learners.examples import read_examples
from facetry.learners.loop import Loop
from facetry.learners.methods import METHODS
from facetry.learners.panel import Panel
from facetry.learners.patience import Patience
from facetry.learners.progress import progress_line
from facetry.learners.result import Result
from facetry.learners.revision import Revision
from facetry.oracles import checks
from facetry.oracles.audit import Audit
from facetry.oracles.budget import Budget
from facetry.oracles.calling import BlackBox
from facetry.oracles.constants import constants, fingerprint
from facetry.oracles.dispatch import Dispatcher, Spreader
from facetry.oracles.driver import Driver
from facetry.oracles.journal import Journal
from facetry.oracles.labels import Labels
from facetry.oracles.outcome import Outcome
from facetry.oracles.probes import first_probes
from facetry.oracles.seal import seal
from facetry.oracles.watchdog import watchdog
from facetry.space import Number, Space, SpaceLike

#: The width taken for an executor that does not tell its own, and that of a fitted model.
_EXECUTOR_WORKERS = 8
_ESTIMATOR_WORKERS = 16
#: Showing a smaller error would take millions of samples.
_LEAST_TOLERANCE = 1e-5


def learn(
    oracle: Any,
    space: SpaceLike,
    *,
    teacher: checks.Teacher | None = None,
    degree: int = 1,
    method: str | Callable[[Setting], Engine] = "auto",
    examples: Any = None,
    positive: Any = None,
    max_queries: int | None = None,
    max_calls: int | None = None,
    timeout: float | None = None,
    tolerance: float | None = None,
    rng: Any = 0,
    journal: str | PathLike[str] | None = None,
    trust_journal: bool = False,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Learns the rule of a yes/no function, or a rule for each value of an outcome with several.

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
        tolerance: Seek the shortest rule that is wrong on at most this share of random points. By default
            the rule is exact unless that would not be short; 0 insists for as long as the engine can.
        rng: A seed or a numpy generator. The same inputs give the same rule.
        journal: A file that keeps each answer, so that a later run need not pay for it again.
        trust_journal: Vouches that the oracle still gives the journal's answers, so they count as evidence.
        executor: Calls the oracle, several points at a time. It is left running.
        workers: How many points the oracle labels in the time of one; by default, the executor's width.
        progress: Whether to show progress on standard error; by default, if that is a terminal.
    """
    space = learnable(space)
    if teacher is not None and not callable(teacher):
        raise InputTypeError(f"the teacher must be a function of a rule, not {shown(teacher)}")
    build = METHODS.get(method) if isinstance(method, str) else method
    if not callable(build):
        raise InputError(f"method is {shown(method)}; expected one of {', '.join(map(repr, METHODS))}")
    degree = arguments.whole("degree", degree, 1)
    generator = arguments.generator(rng)
    seed = int(generator.integers(2**63))
    timeout, tolerance = arguments.seconds("timeout", timeout), _tolerance(tolerance)
    claims = read_examples(space, examples)
    automatic = method == "auto" and oracle is not None
    if oracle is None and (journal is not None or executor is not None):
        raise InputError("journal and executor serve an oracle, and there is none")
    if trust_journal and journal is None:
        raise InputError("there is no journal to trust; name one with journal= or --journal")
    if tolerance and not automatic:
        raise InputError("tolerance needs an oracle, and method='auto'")
    box = None if oracle is None else BlackBox(oracle, space, positive)
    setting = Setting(space, degree, seed, box is not None, False, _workers(workers, executor, box))

    with ExitStack() as stack:
        budget = Budget(
            timeout=timeout,
            max_calls=arguments.limit("max_calls", max_calls),
            max_queries=arguments.limit("max_queries", max_queries),
            report=stack.enter_context(progress_line(progress)),
        )
        driver = approximator = patience = None
        if box is not None:
            stack.enter_context(watchdog(timeout, [BlackBox.answer, BlackBox.answers]))
            record = None
            if journal is not None:
                record = stack.enter_context(
                    closing(Journal(journal, space, fingerprint(box), seal(box.oracle)))
                )
            dispatcher = (
                Dispatcher(box, budget)
                if executor is None
                else Spreader(box, budget, executor, setting.workers)
            )
            outcome = Outcome(box, may_split=teacher is None)
            driver = Driver(
                box,
                budget,
                dispatcher,
                outcome,
                seed,
                journal=record,
                trusted=trust_journal,
                steady=not tolerance,
            )
        witnessed = checks.Witnessed(space, driver, Labels(positive) if box is None else box.reader)
        if teacher is not None:
            check: checks.Check = checks.TeacherCheck(teacher, witnessed)
        elif driver is not None:
            own = _own_check(driver, budget, setting.workers, tolerance, generator)
            check = Audit(own, driver, tolerance) if driver.doubted else own
            setting = replace(setting, alone=isinstance(own, checks.SamplingCheck))
        else:
            raise InputError("there is nothing to learn from: give an oracle, a teacher or both")
        if automatic and driver is not None:
            found = constants(driver.box, glance=teacher is not None)
            setting = replace(setting, moduli=tuple(found.moduli))
            if setting.alone:
                probes = first_probes(space, found, generator)
                claims += [(point, None) for point in probes[: int(min(len(probes), budget.max_calls / 8))]]
            approximator = Approximator(driver, budget, setting, generator)
            if tolerance or (tolerance is None and teacher is None):
                patience = Patience(budget, driver)
                build = patience.limiting(build)
        panel = Panel(build, setting, driver)
        revision = Revision(setting, check, budget) if method == "auto" and oracle is None else None
        return Loop(
            panel, check, budget, witnessed, claims, driver, approximator, patience, tolerance, revision
        ).run()


def _own_check(
    driver: Driver, budget: Budget, workers: int, tolerance: float | None, rng: np.random.Generator
) -> checks.ExhaustiveCheck | checks.SamplingCheck:
    size = driver.box.space.size
    small = size is not None and size <= min(checks.EXHAUSTIVE_LIMIT, budget.max_calls)
    kind = checks.ExhaustiveCheck if small else checks.SamplingCheck
    return kind(driver, rng, workers, min(checks.ERROR_BOUND, tolerance or 1))


def _tolerance(given: Any) -> float | None:
    tolerance = arguments.share("tolerance", given)
    if tolerance and tolerance < _LEAST_TOLERANCE:
        raise InputError(f"tolerance is {tolerance:g}; expected 0, or at least {_LEAST_TOLERANCE:g}")
    return tolerance


def _workers(given: Any, executor: Executor | None, box: BlackBox | None) -> int:
    if executor is not None and not isinstance(executor, Executor):
        hint = "; for a Dask client, give client.get_executor()" * hasattr(executor, "get_executor")
        raise InputTypeError(f"executor must be a concurrent.futures.Executor, not {shown(executor)}{hint}")
    if given is not None:
        return arguments.whole("workers", given, 1)
    if executor is not None:
        return getattr(executor, "_max_workers", _EXECUTOR_WORKERS)
    return _ESTIMATOR_WORKERS if box is not None and box.estimator else 1


def learnable(given: SpaceLike) -> Space:
    """The space, if a rule can be learned on it."""
    space = Space.of(given)
    if not space:
        raise InputError("the space has no variables")
    for variable in space.variables:
        if isinstance(variable, Number) and variable.dense:
            raise InputError(
                f"{variable.name} takes any number, but learning needs a step: (low, high, '0.01')"
            )
    return space
