"""Z3, asked only whether quantifier-free formulas have a common solution."""

import threading
from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

import z3

from facetry.oracles.budget import Budget, Stop
from facetry.symbolic.algebra import nonnegative
from facetry.symbolic.nodes import (
    Formula,
    Linear,
    Node,
    Variable,
    age,
    evaluate,
)
from facetry.symbolic.translation import Translation

#: A value for each variable, to which `evaluate` adds those of other nodes.
Point: TypeAlias = dict[Node, Any]

#: Effort is counted in Z3's resource units, not in seconds, so that a rule does not depend on the machine.
_FIRST_EFFORT = 100_000
#: Integer arithmetic is heavy-tailed: what one strategy never finishes, another settles at once.
_STRATEGIES: Sequence[tuple[Sequence[str], dict[str, int]]] = (
    (("smt",), {"arith.solver": 2}),
    (("simplify", "solve-eqs", "smt"), {}),
    (("qflia",), {}),
    (("smt",), {"arith.solver": 6}),
)
_GROWTH = 4
#: How many times every strategy is tried, for a question that may be dropped and for one that may not.
BRIEF, THOROUGH = 1, 5


class GaveUp(Stop):
    """The solver could not answer within its effort."""


class Solver:
    """Finds points. Questions that begin with the same formulas share the work on them."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.translation = Translation()
        self._incremental = self._configured(z3.SimpleSolver(self.translation.context), _FIRST_EFFORT)
        self._stack: list[Formula] = []

    def find(self, *formulas: Formula, rounds: int = BRIEF) -> Point | None:
        """A point at which all the formulas hold, or None if there is none. May raise `GaveUp`."""
        solver = self._satisfied(formulas, rounds)
        if solver is None:
            return None
        model = solver.model()
        variables = sorted(frozenset().union(*[formula.free for formula in formulas]), key=age)
        return {variable: self.translation.value(model, variable) for variable in variables}

    def possible(self, *formulas: Formula, rounds: int = BRIEF) -> bool:
        """Whether `find` would give a point."""
        return self._satisfied(formulas, rounds) is not None

    def lowest(self, form: Linear, start: Point, *formulas: Formula, enough: int | None = None) -> Point:
        """The point of the formulas at which the form is least, or one where it is `enough` or less.

        `start` is one of their points. Without `enough`, the form must have a least value.
        """
        variables = {node: value for node, value in start.items() if isinstance(node, Variable)}
        best, value = start, form.value(evaluate(form.parts, start))
        floor: int | None = None
        goal, step = value - 1, 1
        while (floor is None or floor < value) and (enough is None or value > enough):
            found = self.find(*formulas, nonnegative(-form + goal))
            if found is None:
                floor = goal + 1
            else:
                best = variables | found
                value = form.value(evaluate(form.parts, best))
            step = step * step + 1
            if floor is None:
                goal, step = (value - step, step) if enough is None else (enough, 1)
            elif found is not None and value < goal:
                goal = value - 1  # a point that overshoots is often a corner
            else:
                goal = max((floor + value - 1) // 2, value - step)
            step = min(step, abs(value) + abs(goal) + 2)
        return best

    def _satisfied(self, formulas: Sequence[Formula], rounds: int) -> Any:
        """A Z3 solver that holds a model, or None."""
        self._restack(formulas)
        solver = self._incremental
        verdict = self._check(solver)
        for attempt in range(rounds * len(_STRATEGIES)):
            if verdict != z3.unknown:
                break
            solver = self._afresh(attempt)
            solver.add([self.translation.expression(formula) for formula in formulas])
            verdict = self._check(solver)
        if verdict == z3.unknown:
            raise GaveUp("Z3 gave up")
        return solver if verdict == z3.sat else None

    def _restack(self, formulas: Sequence[Formula]) -> None:
        kept = 0
        for old, new in zip(self._stack, formulas, strict=False):
            if old is not new:
                break
            kept += 1
        if kept < len(self._stack):
            self._incremental.pop(len(self._stack) - kept)
            del self._stack[kept:]
        for formula in formulas[kept:]:
            term = self.translation(formula)
            self._incremental.push()
            z3.Z3_solver_assert(self.translation.context.ref(), self._incremental.solver, term)
            self._stack.append(formula)

    def _afresh(self, attempt: int) -> Any:
        turn, strategy = divmod(attempt, len(_STRATEGIES))
        names, options = _STRATEGIES[strategy]
        context = self.translation.context
        tactics = [z3.Tactic(name, context) for name in names]
        tactics[-1] = z3.With(tactics[-1], random_seed=turn, **options)
        return self._configured(reduce(z3.AndThen, tactics).solver(), _FIRST_EFFORT * _GROWTH**turn)

    def _configured(self, solver: Any, effort: int) -> Any:
        # Z3 catches Ctrl-C for the whole process, which only the main thread should do.
        solver.set(rlimit=effort, ctrl_c=threading.current_thread() is threading.main_thread())
        return solver

    def _check(self, solver: Any) -> Any:
        self.budget.check()
        if self.budget.remaining < 1e6:
            solver.set(timeout=max(1, int(self.budget.remaining * 1000) + 1))
        verdict = z3.CheckSatResult(z3.Z3_solver_check(self.translation.context.ref(), solver.solver))
        if verdict == z3.unknown:
            if "keyboard" in solver.reason_unknown():
                raise KeyboardInterrupt
            self.budget.check()
        return verdict
