"""Treats a formula as a black box, to find the slanted or curved boundaries that its atoms do not show."""

from collections.abc import Sequence
from functools import reduce
from itertools import compress, islice

from facetry import _core
from facetry.rules import Division, Shape
from facetry.rules.terms import Term
from facetry.space import Codes
from facetry.symbolic.algebra import (
    all_of,
    choice,
    disjuncts,
    flag,
    nonnegative,
    number,
    product,
    quotient,
    remainder,
    zero,
)
from facetry.symbolic.boxes import box, hull, rows_of
from facetry.symbolic.compiled import Compiled
from facetry.symbolic.measures import size
from facetry.symbolic.nodes import Formula, Linear, Variable, age
from facetry.symbolic.problem import Problem, formula_of
from facetry.symbolic.pruning import prune
from facetry.symbolic.ranges import joined

#: What the engine spends on its first point, in the solver's units. Later ones cost it more.
_EFFORT_OF_A_POINT = 300
_MAX_ATOMS = 16
_TRIALS, _CROSSINGS = 200, 24


def walls(formula: Formula) -> list[Formula]:
    """The bounds on single numbers that each of the formula's disjuncts asserts outright."""
    numbers = sorted([variable for variable in formula.free if not variable.boolean], key=age)
    sides = hull([box(numbers, part) for part in disjuncts(formula)])
    return [nonnegative(row) for row in rows_of(numbers, sides)]


def looks_straight(problem: Problem) -> bool:
    """Whether one plane parts some points on both sides of the boundary, within the formula's own bounds."""
    samples, check = problem.samples, problem.solver.budget.check
    within = Compiled(problem.variables, [all_of([problem.context, *walls(problem.best)])], check)
    rows = samples.rows + samples.scattered(_TRIALS, problem.far.bit_length() // 2) if samples.rows else []
    rows = list(compress(rows, within.truths(rows)[:, 0]))
    labels = samples.ask(rows)[0]
    pairs = zip(compress(rows, labels), compress(rows, ~labels), strict=False)
    rows += [row for pair in islice(pairs, _CROSSINGS) for row in samples.compiled.crossing(*pair)]
    return not rows or _core.separate(rows, samples.ask(rows)[0].tolist(), True, check)[0] is not None


def probe(problem: Problem, degree: int) -> None:
    """Has the probing engine propose formulas, with the solver as its teacher, while they are short.

    The engine is kept within the formula's own bounds, so it need not learn them.
    """
    samples, solver, bounds = problem.samples, problem.solver, walls(problem.best)
    calls_before = solver.budget.calls

    def ask(rows: Sequence[Codes]) -> list[bool]:
        solver.charge(len(rows) * (_EFFORT_OF_A_POINT + solver.budget.calls - calls_before))
        return [bool(label) for label in samples.ask(rows)[0]]

    try:
        prober = _core.Prober(box(problem.variables, problem.context, *bounds), degree, problem.seed, False)
    except ValueError:  # the box is empty, or the lift has more monomials than the engine takes
        return
    while True:
        try:
            inside = _formula(prober.propose(ask, solver.budget.check), problem.variables)
        except _core.TooComplex:
            return
        if size(inside).atoms > min(_MAX_ATOMS, problem.size.atoms + 2):
            return
        wrong = problem.offer(candidate := all_of([*bounds, inside]))
        if wrong is None:
            if problem.improves(pruned := joined(prune(candidate, problem.context, solver))):
                problem.offer(pruned)
            return
        row = samples.row(wrong)
        prober.tell(row, *ask([row]))


def _formula(shape: Shape, variables: list[Variable]) -> Formula:
    def form_of(term: Term) -> Linear:
        if isinstance(term, Division):
            dividend = Linear.combine([(form_of(inner), c) for c, inner in term.form], term.constant)
            return (remainder if term.operator == "%" else quotient)(dividend, term.divisor)
        variable = variables[term]
        return choice(flag(variable), number(1), number(0)) if variable.boolean else Linear.of(variable)

    atoms = []
    for polynomial, relation, bound in shape[0]:
        monomials = [(reduce(product, map(form_of, terms), number(1)), c) for c, terms in polynomial]
        atoms.append((zero if relation == "==" else nonnegative)(Linear.combine(monomials, -bound)))
    return formula_of(shape[1], atoms)
