"""Treats a formula as a black box, to find the slanted or curved boundaries that its atoms do not show."""

from collections.abc import Sequence
from functools import reduce

from facetry import _core
from facetry.rules import Shape
from facetry.space import Codes
from facetry.symbolic.algebra import choice, flag, nonnegative, number, product, zero
from facetry.symbolic.measures import size
from facetry.symbolic.nodes import Formula, Linear, atoms_of
from facetry.symbolic.problem import Problem, formula_of

#: What the engine spends on its first point, in the solver's units. Later ones cost it more.
_EFFORT_OF_A_POINT = 50
_MAX_ATOMS = 16


def probe(problem: Problem, degree: int) -> None:
    """Has the probing engine propose formulas, with the solver as its teacher, while they are short."""
    samples, solver = problem.samples, problem.solver
    calls_before = solver.budget.calls

    def ask(rows: Sequence[Codes]) -> list[bool]:
        solver.charge(len(rows) * (_EFFORT_OF_A_POINT + (solver.budget.calls - calls_before) // 4))
        return [bool(label) for label in samples.ask(rows)[0]]

    try:
        prober = _core.Prober(samples.sides, degree, problem.seed, False)
    except ValueError:  # the lift has more monomials than the engine takes
        return
    while True:
        try:
            candidate = _formula(prober.propose(ask, solver.budget.check), problem)
        except _core.TooComplex:
            return
        if size(candidate).atoms > min(_MAX_ATOMS, problem.size.atoms + 2):
            return
        wrong = problem.offer(candidate)
        if wrong is None:
            problem.hints.add_with_kin(atoms_of(candidate))
            return
        row = samples.row(wrong)
        prober.tell(row, *ask([row]))


def _formula(shape: Shape, problem: Problem) -> Formula:
    forms = [choice(flag(v), number(1), number(0)) if v.boolean else Linear.of(v) for v in problem.variables]
    atoms = []
    for polynomial, relation, bound in shape[0]:
        monomials = [
            (reduce(product, [forms[index] for index in indices if isinstance(index, int)], number(1)), c)
            for c, indices in polynomial
        ]
        atoms.append((zero if relation == "==" else nonnegative)(Linear.combine(monomials, -bound)))
    return formula_of(shape[1], atoms)
