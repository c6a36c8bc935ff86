"""From a quantifier-free formula to the shortest equal one that the searches find."""

from collections.abc import Iterator
from contextlib import suppress

from facetry.symbolic.choices import unfolded
from facetry.symbolic.guessing import guess
from facetry.symbolic.merging import merge
from facetry.symbolic.nodes import Formula
from facetry.symbolic.problem import Problem
from facetry.symbolic.pruning import prune
from facetry.symbolic.solver import GaveUp, Solver


def shorter(target: Formula, context: Formula, solver: Solver, original: Formula) -> Iterator[Formula]:
    """Ever shorter formulas that equal the target wherever the context holds. `original` lends its atoms."""
    plain = unfolded(target, solver)
    yield plain
    pruned = prune(plain, context, solver)
    yield pruned
    if not pruned.free:
        return
    problem = Problem(pruned, context, solver, plain, original)
    for search in guess, merge:
        with suppress(GaveUp):
            search(problem)
        yield problem.best
