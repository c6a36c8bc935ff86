"""Treats a formula as a black box, to find the slanted or curved boundaries that its atoms do not show."""

from collections.abc import Sequence
from functools import reduce

from facetry import _core
from facetry.rules import Division, Shape
from facetry.rules.terms import Term
from facetry.space import Codes
from facetry.symbolic.algebra import (
    all_of,
    choice,
    conjuncts,
    flag,
    nonnegative,
    number,
    product,
    quotient,
    remainder,
    zero,
)
from facetry.symbolic.boxes import box
from facetry.symbolic.measures import size
from facetry.symbolic.nodes import Formula, Linear, Variable, atom_of
from facetry.symbolic.problem import Problem, formula_of
from facetry.symbolic.pruning import prune

#: What the engine spends on its first point, in the solver's units. Later ones cost it more.
_EFFORT_OF_A_POINT = 300
_MAX_ATOMS = 16


def walls(formula: Formula) -> list[Formula]:
    """The conjuncts that bound one variable."""
    atoms = {part: atom_of(part) for part in conjuncts(formula)}
    return [
        part
        for part, atom in atoms.items()
        if atom and len(atom.parts) == 1 and isinstance(atom.parts[0], Variable) and not atom.equation
    ]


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
            if problem.improves(pruned := prune(candidate, problem.context, solver)):
                problem.offer(pruned)
            return
        row = samples.row(wrong)
        prober.tell(row, *ask([row]))


def _formula(shape: Shape, variables: list[Variable]) -> Formula:
    def form_of(term: Term) -> Linear:
        if isinstance(term, Division):
            dividend = Linear.combine([(form_of(inner), c) for c, inner in term.form], term.constant)
            return (remainder if term.operator == "%" else quotient)(dividend, term.divisor)
        assert isinstance(term, int)
        variable = variables[term]
        return choice(flag(variable), number(1), number(0)) if variable.boolean else Linear.of(variable)

    atoms = []
    for polynomial, relation, bound in shape[0]:
        monomials = [(reduce(product, map(form_of, terms), number(1)), c) for c, terms in polynomial]
        atoms.append((zero if relation == "==" else nonnegative)(Linear.combine(monomials, -bound)))
    return formula_of(shape[1], atoms)
