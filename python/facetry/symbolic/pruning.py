"""Cuts from a formula each part that the rest makes redundant, after Dillig, Dillig and Aiken (SAS 2010)."""

from facetry.oracles.budget import Stop
from facetry.symbolic.algebra import all_of, conjuncts, differ
from facetry.symbolic.measures import cost, totals
from facetry.symbolic.nodes import FALSE, TRUE, And, Formula, Not, Recursion, Xor, unwind
from facetry.symbolic.solver import GaveUp, Solver

#: After this many questions that the solver gave up on, what is left is kept.
_PATIENCE = 4
_WIDE = 32


def prune(formula: Formula, context: Formula, solver: Solver) -> Formula:
    """A formula with fewer parts that is the same wherever the context holds."""
    pruner = _Pruner(formula, solver)
    if not pruner.possible([context, formula]):
        return FALSE
    if not pruner.possible([context, ~formula]):
        return TRUE
    return unwind(pruner.pruned(formula, [context]))


def sift(formula: Formula, context: Formula, solver: Solver) -> Formula:
    """A wide conjunction or disjunction without the operands that shorter ones make redundant.

    The solver is told only those that are kept, so this is quick if most go. If most stay, it ends early.
    """
    if isinstance(formula, Not):
        return ~sift(formula.operand, context, solver)
    if len(conjuncts(formula)) <= _WIDE:
        return formula
    pruner, kept = _Pruner(formula, solver), list[Formula]()
    parts = sorted(conjuncts(formula), key=pruner.length)
    for index, part in enumerate(parts):
        if len(kept) > 2 * _WIDE + index // 2:
            return all_of([*kept, *parts[index:]])
        if pruner.possible([context, *kept, ~part]):
            kept.append(part)
    return all_of(kept)


class _Pruner:
    def __init__(self, formula: Formula, solver: Solver) -> None:
        self._solver = solver
        self.length = totals(formula, lambda atom: round(1000 * cost(atom))).__getitem__
        self._patience = _PATIENCE

    def possible(self, formulas: list[Formula]) -> bool:
        try:
            if not self._patience or self._solver.possible(*formulas):
                return True
        except Stop as stop:
            self._patience = self._patience - 1 if isinstance(stop, GaveUp) else 0
            return True
        self._solver.renew()
        return False

    def pruned(self, formula: Formula, context: list[Formula]) -> Recursion[Formula]:
        """The formula must be able both to hold and to fail in the context."""
        if not self._patience:
            return formula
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
            longest_first = sorted(formula.parts, key=self.length, reverse=True)
            return all_of((yield self._each(longest_first, context)))
        return formula

    def _each(self, parts: list[Formula], context: list[Formula]) -> Recursion[list[Formula]]:
        """Prunes each conjunct given the others. By halves, the solver is told each only log n times."""
        if not self._patience:
            return parts
        if len(parts) == 1:
            needed = self.possible([*context, ~parts[0]])
            return [(yield self.pruned(parts[0], context)) if needed else TRUE]
        middle = len(parts) // 2
        first: list[Formula] = yield self._each(parts[:middle], [*context, all_of(parts[middle:])])
        second: list[Formula] = yield self._each(parts[middle:], [*context, all_of(first)])
        return first + second
