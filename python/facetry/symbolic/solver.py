"""Z3, asked only whether quantifier-free formulas have a common solution."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import reduce
from typing import Any, TypeAlias, TypeVar

import z3

from facetry.oracles.budget import Budget, Stop
from facetry.symbolic.algebra import all_of, nonnegative
from facetry.symbolic.boxes import finite_box
from facetry.symbolic.compiled import Compiled
from facetry.symbolic.nodes import Formula, Linear, Node, Product, Variable, age, descendants, evaluate
from facetry.symbolic.translation import Translation

T = TypeVar("T")
#: A value for each variable, to which `evaluate` adds those of other nodes.
Point: TypeAlias = dict[Node, Any]

#: Effort is counted in Z3's resource units, not in seconds, so that a rule does not depend on the machine.
_FIRST_EFFORT = 50_000
#: Each time that a formula has this many nodes, it gets the effort once more.
_NODES = 200
#: What a question costs apart from the search, and how many gates the core evaluates for a unit.
_EFFORT_OF_ASKING, _GATES_PER_UNIT = 1_000, 60
#: Integer arithmetic is heavy-tailed: what one strategy never finishes, another settles at once.
_STRATEGIES: Sequence[tuple[Sequence[str], dict[str, int]]] = (
    (("smt",), {"arith.solver": 2}),
    (("simplify", "solve-eqs", "smt"), {}),
    (("qflia",), {}),
    (("smt",), {"arith.solver": 6}),
)
_NONLINEAR: tuple[Sequence[str], dict[str, int]] = ("qfnia",), {}
_GROWTH = 4
_PULSE = 0.05
#: How many times every strategy is tried, for a question that may be dropped and for one that may not.
BRIEF, THOROUGH = 2, 6
_UNKNOWN = object()


class GaveUp(Stop):
    """The solver could not answer within its effort."""


class Solver:
    """Finds points. Questions that begin with the same formulas share the work on them."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.translation = Translation()
        #: Whether an exhaustive search has had to stand in for Z3.
        self.searched = False
        self._begin()
        self._refuted: set[tuple[Formula, ...]] = set()
        self._worker = ThreadPoolExecutor(1)
        self._allowance, self._left, self._counted = math.inf, math.inf, 0

    def _begin(self) -> None:
        self._incremental = z3.SimpleSolver(self.translation.context)
        self._incremental.set(rlimit=_FIRST_EFFORT, ctrl_c=False)
        self._stack: list[Formula] = []

    def close(self) -> None:
        """Ends the thread in which Z3 runs."""
        self._worker.shutdown(wait=False)

    @contextmanager
    def allowing(self, effort: int) -> Iterator[None]:
        """Gives up on the enclosed work once it has spent this much since it began or was renewed."""
        self._allowance = self._left = effort
        try:
            yield
        finally:
            self._allowance = self._left = math.inf

    def renew(self) -> None:
        """Restores the allowance, for work that is getting somewhere."""
        self._left = self._allowance

    def charge(self, effort: int) -> None:
        """Counts work against the allowance, and checks the budget."""
        self.budget.check()
        self._left -= effort
        if self._left < 0:
            raise GaveUp("the search was in vain")

    def find(self, *formulas: Formula, rounds: int = BRIEF) -> Point | None:
        """A point at which all the formulas hold, or None if there is none. May raise `GaveUp`."""
        found = self._satisfied(formulas, rounds)
        if found is None or isinstance(found, dict):
            return found
        model = found.model()
        return {variable: self.translation.value(model, variable) for variable in _variables(formulas)}

    def possible(self, *formulas: Formula, rounds: int = BRIEF) -> bool:
        """Whether `find` would give a point."""
        return self._satisfied(formulas, rounds) is not None

    def has_refuted(self, *formulas: Formula) -> bool:
        """Whether these formulas, in this order, were already found to have no point."""
        return formulas in self._refuted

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

    def watched(self, work: Callable[[], T], interrupt: Callable[[], object]) -> T:
        """Runs Z3 in another thread. This one stays free to see Ctrl-C and the deadline, and to end it."""
        future = self._worker.submit(work)
        try:
            while wait([future], _PULSE).not_done:
                self.budget.check()
        finally:
            while not future.done():
                interrupt()
                wait([future], _PULSE)
        return future.result()

    def _satisfied(self, formulas: tuple[Formula, ...], rounds: int) -> Any:
        """A point, a Z3 solver that holds a model, or None."""
        if formulas in self._refuted:
            return None
        self.budget.check()  # telling Z3 a long formula takes a while
        self._restack(formulas)
        found = self._check(self._incremental)
        if found is _UNKNOWN:
            found = next((each for each in self._retries(formulas, rounds) if each is not _UNKNOWN), found)
        if found is _UNKNOWN:
            raise GaveUp("Z3 gave up")
        if found is None:
            self._refuted.add(formulas)
        return found

    def _retries(self, formulas: Sequence[Formula], rounds: int) -> Iterator[Any]:
        nodes, context = descendants(formulas), self.translation.context
        nonlinear = any(isinstance(node, Product) for node in nodes)
        sides = finite_box(_variables(formulas), all_of(formulas), self.budget.check)
        for turn in range(rounds):
            effort = int(min(_FIRST_EFFORT * _GROWTH**turn, max(self._left, 1)))
            yield self._search(formulas, sides, effort) if sides else _UNKNOWN
            if (scale := len(nodes) // _NODES) > 0:
                yield self._resume(effort * (scale + 1))
            if len(nodes) * _NODES > effort:
                continue
            for names, options in [_NONLINEAR, _STRATEGIES[1]] if nonlinear else _STRATEGIES:
                tactics = [z3.Tactic(name, context) for name in names]
                tactics[-1] = z3.With(tactics[-1], random_seed=turn, **options)
                solver = reduce(z3.AndThen, tactics).solver()
                solver.set(rlimit=effort, ctrl_c=False)
                solver.add([self.translation.expression(formula) for formula in formulas])
                yield self._check(solver)

    def _resume(self, effort: int) -> Any:
        """A long formula is better gone on with than begun afresh."""
        self._incremental.set(rlimit=min(effort, 2**32 - 1))
        try:
            return self._check(self._incremental)
        finally:
            self._incremental.set(rlimit=_FIRST_EFFORT)

    def _search(self, formulas: Sequence[Formula], sides: list[tuple[int, int]], effort: int) -> Any:
        """Z3 is weak on products and remainders, but the core can go through a box."""
        variables = _variables(formulas)
        compiled = Compiled(variables, [all_of(formulas)], self.budget.check)
        finished, row = compiled.search(sides, effort * _GATES_PER_UNIT)
        if not finished:
            self.charge(effort)
            return _UNKNOWN
        self.searched |= row is None
        return None if row is None else dict(zip(variables, row, strict=True))

    def _restack(self, formulas: Sequence[Formula]) -> None:
        kept = 0
        for old, new in zip(self._stack, formulas, strict=False):
            if old is not new:
                break
            kept += 1
        if kept < len(self._stack):
            self._incremental.pop(len(self._stack) - kept)
            del self._stack[kept:]
        terms = [self.translation(formula) for formula in formulas[kept:]]
        context = self.translation.context

        def tell() -> None:
            for term in terms:
                self._incremental.push()
                z3.Z3_solver_assert(context.ref(), self._incremental.solver, term)

        try:
            # Z3 digests what it was told at the next push, which for a large formula can take minutes.
            self.watched(tell, context.interrupt) if terms and len(self.translation) > _NODES else tell()
        except BaseException:
            self._begin()
            self._incremental.check()  # an interrupted context refuses every push until its next check
            raise
        self._stack += formulas[kept:]

    def _check(self, solver: Any) -> Any:
        self.charge(_EFFORT_OF_ASKING)
        handles = self.translation.context.ref(), solver.solver
        verdict = self.watched(lambda: z3.Z3_solver_check(*handles), lambda: z3.Z3_solver_interrupt(*handles))
        counted, self._counted = self._counted, _effort_so_far(solver)
        self._left -= (self._counted - counted) % 2**32
        return solver if verdict == z3.Z3_L_TRUE else None if verdict == z3.Z3_L_FALSE else _UNKNOWN


def _variables(formulas: Sequence[Formula]) -> list[Variable]:
    return sorted(frozenset().union(*[formula.free for formula in formulas]), key=age)


def _effort_so_far(solver: Any) -> int:
    """Z3's count for the whole context, which stands near the end of its statistics."""
    statistics = solver.statistics()
    entries = (statistics[index] for index in reversed(range(len(statistics))))
    return next((int(value) for key, value in entries if key == "rlimit count"), 0)
