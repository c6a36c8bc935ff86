"""Shortens a right formula by putting one new comparison in the place of two, or of a dearer one."""

import math
from collections.abc import Iterator
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry.symbolic.algebra import nonnegative, replace, zero
from facetry.symbolic.measures import cost
from facetry.symbolic.nodes import FALSE, TRUE, Atom, Formula, Linear, Node, atoms_of, evaluate
from facetry.symbolic.problem import Problem
from facetry.symbolic.spelling import window

#: Pairs of atoms grow with the square of a formula's length.
_MAX_ATOMS = 24
_MAX_OFFERS_FOR_A_PLACE = 12
_EFFORT_OF_A_TRY = 300


def merge(problem: Problem) -> None:
    """Makes such changes until none is left."""
    merger = _Merger(problem)
    while problem.size.atoms <= _MAX_ATOMS and any(merger.refill(*place) for place in _places(problem.best)):
        pass


def _places(formula: Formula) -> Iterator[tuple[Formula, Atom, float]]:
    """Formulas to complete, the atom to choose anew in each, and a cost for the new one to beat."""
    atoms = sorted(atoms_of(formula), key=cost, reverse=True)
    for dropped in atoms:
        for constant in (TRUE, FALSE):
            shorter = replace(formula, {dropped: constant})
            left = atoms_of(shorter)
            if len(left) >= len(atoms) - 3:
                yield from ((shorter, atom, math.inf) for atom in left)
    yield from ((formula, atom, cost(atom) - 0.01) for atom in atoms)


class _Merger:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._cycles = problem.hints.cycles()
        costs = problem.hints.directions
        self._directions = sorted(costs, key=costs.__getitem__)
        self._costs = np.array([costs[terms] for terms in self._directions])
        self._ranks: NDArray[Any] = np.zeros((len(costs), 0))
        self._signs: dict[Node, Any] = {}

    def refill(self, formula: Formula, atom: Atom, limit: float) -> bool:
        """Tries comparisons in the atom's place. Each that fails leaves a point that rules it out."""
        problem, before = self._problem, self._problem.best
        for _ in range(_MAX_OFFERS_FOR_A_PLACE):
            problem.solver.charge(_EFFORT_OF_A_TRY)
            wrong_on, wrong_off = (self._wrong(formula, atom, value) for value in (True, False))
            if (wrong_on & wrong_off).any():
                break
            form, literal = self._separating(wrong_off, wrong_on, limit)
            candidate = None if literal is None else replace(formula, {atom: literal})
            if candidate is None or not problem.improves(candidate):
                break
            wrong = problem.offer(candidate)
            if wrong is None:
                break
            off = replace(formula, {atom: FALSE})
            if form is not None and evaluate([off, problem.target], wrong)[off] != wrong[problem.target]:
                problem.push(form, wrong, off)
        return problem.best is not before

    def _wrong(self, formula: Formula, atom: Atom, value: bool) -> NDArray[np.bool_]:
        """Where the formula is wrong if the atom is given this value."""
        samples = self._problem.samples
        if self._ranks.shape[1] != len(samples.points):
            columns = [*map(samples.values, self._directions), *starmap(samples.residues, self._cycles)]
            ranks = [np.unique(column, return_inverse=True)[1] for column in columns]
            self._ranks = np.array(ranks, dtype=np.int32).reshape(len(ranks), len(samples.points))
            self._signs = {}
        self._signs |= {each: samples.signs(each) for each in atoms_of(formula) if each not in self._signs}
        return np.asarray(evaluate([formula], self._signs | {atom: value})[formula] != samples.labels)

    def _separating(
        self, inside: NDArray[np.bool_], outside: NDArray[np.bool_], limit: float
    ) -> tuple[Linear | None, Formula | None]:
        """The cheapest literal that holds inside and not outside, after the form that it bounds, if any."""
        if not inside.any() or not outside.any():
            return None, TRUE if inside.any() else FALSE
        ranks = self._ranks[: len(self._directions)]
        ins, outs = ranks[:, inside], ranks[:, outside]
        low, high, other_low, other_high = ins.min(1), ins.max(1), outs.min(1), outs.max(1)
        above, below = low > other_high, high < other_low
        equal = (low == high) & (outs != low[:, None]).all(1)
        unequal = (other_low == other_high) & (ins != other_low[:, None]).all(1)
        for index in np.flatnonzero((above | below | equal | unequal) & (self._costs < limit)):
            form, values = (
                Linear(self._directions[index]),
                self._problem.samples.values(self._directions[index]),
            )
            if above[index] or below[index]:
                form, least = (
                    (form, int(values[inside].min())) if above[index] else (-form, -int(values[inside].max()))
                )
                if abs(least) < self._problem.far:
                    return form, nonnegative(form - least)
            else:
                equation = zero(form - int(values[inside if equal[index] else outside][0]))
                return None, equation if equal[index] else ~equation
        return None, self._window(inside, outside) if limit == math.inf else None

    def _window(self, inside: NDArray[np.bool_], outside: NDArray[np.bool_]) -> Formula | None:
        """A window of remainders that holds the one set of points and none of the other."""
        ranks = self._ranks[len(self._directions) :]
        for own, other in (inside, outside), (outside, inside):
            low, high = ranks[:, own].min(1, keepdims=True), ranks[:, own].max(1, keepdims=True)
            for index in np.flatnonzero(((ranks[:, other] < low) | (ranks[:, other] > high)).all(1)):
                terms, modulus = self._cycles[index]
                taken = self._problem.samples.residues(terms, modulus)[own]
                start, end = int(taken.min()), int(taken.max())
                found = window(Linear(terms), modulus, start, end - start + 1)
                return found if own is inside else ~found
        return None
