"""Formulas in SMT-LIB. The solver is loaded only when one is simplified."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from facetry import arguments
from facetry.learners.progress import progress_line
from facetry.oracles.budget import Budget, Stop
from facetry.space import SpaceLike

if TYPE_CHECKING:
    from facetry.sources.smt.proof import Simplification


def simplify(
    formula: Any,
    space: SpaceLike | None = None,
    *,
    assuming: Any = None,
    eliminate: Any | Iterable[Any] = (),
    query: int | None = None,
    degree: int = 1,
    max_queries: int | None = None,
    max_calls: int | None = None,
    timeout: float | None = None,
    rng: Any = 0,
    progress: bool | None = None,
) -> "Simplification":
    """Finds a short, quantifier-free rule that is equivalent to a formula of integer arithmetic.

    Args:
        formula: A path, SMT-LIB text, or a Z3 expression, solver, goal or list of expressions.
        space: Bounds for some of the variables. The rule need only be right within them.
        assuming: A condition under which the rule must be right, or a list of them: an SMT-LIB term,
            a Python expression, a Z3 expression or a `Rule`.
        eliminate: Variables to project away. The rule holds where some values of them satisfy the formula.
        query: Which query to take, counting from 1, from a script that holds several.
        degree: The highest degree of the comparisons that are looked for beyond those the formula suggests.
        max_queries: The most candidate rules to give the solver.
        max_calls: The most points at which to evaluate the formula.
        timeout: The most seconds to take.
        rng: A seed or a numpy generator. The same inputs give the same rule.
        progress: Whether to show progress on standard error; by default, if that is a terminal.
    """
    from facetry.sources.smt.run import run, unread
    from facetry.sources.smt.task import read_task

    degree = arguments.whole("degree", degree, 1)
    seed = int(arguments.generator(rng).integers(2**63))
    query = None if query is None else arguments.whole("query", query, 1)
    with progress_line(progress) as report:
        budget = Budget(
            timeout=arguments.seconds("timeout", timeout),
            max_calls=arguments.limit("max_calls", max_calls),
            max_queries=arguments.limit("max_queries", max_queries),
            report=report,
        )
        try:
            task = read_task(formula, space, assuming, eliminate, query, budget.check)
        except Stop as stop:
            return unread(stop)
        return run(task, budget, degree, seed)
