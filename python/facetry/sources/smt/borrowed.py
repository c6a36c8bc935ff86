"""What Z3's own quantifier elimination makes of a formula. It can be wrong, so it is only ever a hint."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import z3

from facetry.errors import InputError
from facetry.sources.smt.reader import read_over
from facetry.symbolic.nodes import Formula, age
from facetry.symbolic.solver import Solver
from facetry.symbolic.translation import new_context


def eliminations(formula: Formula, solver: Solver, effort: int) -> Iterator[Formula]:
    """The quantifier-free results that Z3's two tactics reach within the effort."""
    variables = sorted(formula.free, key=age)
    declarations = "".join([solver.translation.expression(v).decl().sexpr() for v in variables])
    for name in "qe2", "qe":
        context = new_context(rlimit=effort)
        goal = z3.Goal(ctx=context)
        goal.add(solver.translation.expression(formula).translate(context))
        with suppress(z3.Z3Exception, InputError):
            goals = solver.watched(
                partial(z3.Tactic(name, context).apply, goal, ctrl_c=False), context.interrupt
            )
            result = read_over(f"{declarations}(assert {goals.as_expr().sexpr()})", variables)
            if not result.quantified:
                yield result
