"""Cuts from a formula each part that the rest makes redundant, after Dillig, Dillig and Aiken (SAS 2010)."""

from facetry.symbolic.algebra import all_of, differ
from facetry.symbolic.measures import size
from facetry.symbolic.nodes import FALSE, TRUE, And, Formula, Not, Recursion, Xor, unwind
from facetry.symbolic.solver import GaveUp, Solver

#: After this many questions that the solver gave up on, what is left is kept.
_PATIENCE = 4


def prune(formula: Formula, context: Formula, solver: Solver) -> Formula:
    """A formula with fewer parts that is the same wherever the context holds."""
    pruner = _Pruner(solver)
    if not pruner.possible([context, formula]):
        return FALSE
    if not pruner.possible([context, ~formula]):
        return TRUE
    return unwind(pruner.pruned(formula, [context]))


class _Pruner:
    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._patience = _PATIENCE

    def possible(self, formulas: list[Formula]) -> bool:
        try:
            return not self._patience or self._solver.possible(*formulas)
        except GaveUp:
            self._patience -= 1
            return True

    def pruned(self, formula: Formula, context: list[Formula]) -> Recursion[Formula]:
        """The formula must be able both to hold and to fail in the context."""
        if isinstance(formula, Not):
            operand: Formula = yield self.pruned(formula.operand, context)
            return ~operand
        if isinstance(formula, Xor):
            sides = []
            for side in formula.parts:
                holds, fails = self.possible([*context, side]), self.possible([*context, ~side])
                sides.append(
                    (yield self.pruned(side, context)) if holds and fails else TRUE if holds else FALSE
                )
            return differ(*sides)
        if isinstance(formula, And):
            longest_first = sorted(formula.parts, key=size, reverse=True)
            kept = dict(zip(longest_first, (yield self._each(longest_first, context)), strict=True))
            return all_of([kept[part] for part in formula.parts])
        return formula

    def _each(self, parts: list[Formula], context: list[Formula]) -> Recursion[list[Formula]]:
        """Prunes each conjunct given the others. By halves, the solver is told each only log n times."""
        if len(parts) == 1:
            needed = self.possible([*context, ~parts[0]])
            return [(yield self.pruned(parts[0], context)) if needed else TRUE]
        middle = len(parts) // 2
        first: list[Formula] = yield self._each(parts[:middle], [*context, all_of(parts[middle:])])
        second: list[Formula] = yield self._each(parts[middle:], [*context, all_of(first)])
        return first + second
