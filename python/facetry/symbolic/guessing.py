"""Fits a formula to the points so far, asks the solver where it is wrong, and fits again."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from facetry import _core
from facetry.symbolic.algebra import all_of, any_of, differ, nonnegative, truth, zero
from facetry.symbolic.hints import atom_of, congruences
from facetry.symbolic.measures import cost, size
from facetry.symbolic.nodes import FALSE, Atom, Formula, Linear, Terms, atoms_of
from facetry.symbolic.problem import Problem

#: A fit to few points can be long by chance, so a few that are no shorter than the best are let pass.
_PATIENCE = 4
_MAX_ROUNDS = 400
#: A label that takes no more values than this along a variable may be a list of them.
_FEW_VALUES = 4
#: What a bound costs extra while only the data vouches for it.
_DOUBT = 0.05

#: A direction, a sign that turns it, and a label: the least value that the label takes that way.
Extreme = tuple[Terms, int, bool]


def guess(problem: Problem) -> None:
    """Looks for a short formula over the hinted atoms, and over bounds that one label keeps to."""
    for label in (True, False):
        problem.hints.add_equations(_equations(problem, label))
    settled: set[Extreme] = set()
    patience = _PATIENCE
    for _ in range(_MAX_ROUNDS):
        bounds = dict(_bounds(problem))
        candidate = _fit(problem, [*bounds, *_patterns(problem)])
        doubtful = [
            bounds[atom] for atom in atoms_of(candidate) if atom not in problem.hints.atoms and atom in bounds
        ]
        if doubtful := [extreme for extreme in doubtful if extreme not in settled]:
            for terms, sign, label in doubtful:
                values, own = (
                    problem.samples.values(terms) * sign,
                    np.flatnonzero(problem.samples.labels == label),
                )
                start = problem.samples.points[own[values[own].argmin()]]
                problem.push(Linear(terms) * sign, start, truth(not label))
            settled.update(doubtful)
            continue
        patience -= size(candidate) >= problem.size
        if candidate is problem.best or not patience or problem.offer(candidate) is None:
            return


def formula_of(shape: Any, leaves: Sequence[Formula]) -> Formula:
    """The formula that the core writes as nested tuples."""
    if isinstance(shape, int):
        return truth(shape) if isinstance(shape, bool) else leaves[shape]
    operands = [formula_of(operand, leaves) for operand in shape[1:]]
    if shape[0] == "xor":
        result = FALSE
        for operand in operands:
            result = differ(result, operand)
        return result
    return any_of(operands) if shape[0] == "or" else all_of(operands) if shape[0] == "and" else ~operands[0]


def _fit(problem: Problem, doubtful: list[Atom]) -> Formula:
    costs = {atom: cost(atom) + _DOUBT for atom in doubtful} | problem.hints.atoms
    columns: dict[bytes, Atom] = {}
    for atom in sorted(costs, key=costs.__getitem__):
        signs = problem.samples.signs(atom)
        if signs.any() and not signs.all():
            columns.setdefault((signs ^ signs[0]).tobytes(), atom)
    atoms = list(columns.values())
    labels = problem.samples.labels
    rows = np.array([problem.samples.signs(atom) for atom in atoms]).reshape(len(atoms), len(labels)).T
    shape = _core.fit_formula(
        rows.tolist(), labels.tolist(), [costs[atom] for atom in atoms], problem.solver.budget.check
    )
    return formula_of(shape, atoms)


def _bounds(problem: Problem) -> Iterator[tuple[Atom, Extreme]]:
    """For each direction, the bounds that all points of one label keep to and some others break."""
    labels = problem.samples.labels
    if labels.all() or not labels.any():
        return
    for terms in list(problem.hints.directions):
        values = problem.samples.values(terms)
        ends = {
            label: (int(values[labels == label].min()), int(values[labels == label].max()))
            for label in (True, False)
        }
        for label, (low, high) in ends.items():
            for sign, least, rival in (1, low, ends[not label][0]), (-1, -high, -ends[not label][1]):
                if rival < least and abs(least) < problem.far:
                    atom = atom_of(nonnegative(Linear(terms) * sign - least))
                    yield from [(atom, (terms, sign, label))] if atom else []


def _patterns(problem: Problem) -> Iterator[Atom]:
    """The few values that one label takes along a direction, and the remainder that its many values share."""
    for terms in problem.hints.periodic:
        for label in (True, False):
            values = sorted(set(problem.samples.values(terms)[problem.samples.labels == label].tolist()))
            if len(values) <= _FEW_VALUES:
                found = [zero(Linear(terms) - value) for value in values]
            elif (period := math.gcd(*[value - values[0] for value in values])) > 1:
                found = list(congruences(Linear(terms) - values[0], period))
            else:
                continue
            yield from filter(None, map(atom_of, found))


def _equations(problem: Problem, label: bool) -> list[Linear]:
    """A basis of the equations that hold at every point of one label."""
    numbers = [variable for variable in problem.variables if not variable.boolean]
    side = problem.target if label else ~problem.target
    check = problem.solver.budget.check
    equations = [Linear((), 1)]
    while equations:
        points = [
            p for p, own in zip(problem.samples.points, problem.samples.labels, strict=True) if own == label
        ]
        if points:
            origin = points[0]
            steps = [[point[v] - origin[v] for v in numbers] for point in points]
            normals = _core.null_space(steps, check) if numbers else []
            forms = [Linear.combine(zip(map(Linear.of, numbers), normal, strict=True)) for normal in normals]
            equations = [form - form.value(origin) for form in forms]
        outside = (
            problem.solver.find(problem.context, side, ~all_of(map(zero, equations))) if equations else None
        )
        if outside is None:
            return equations if points else []
        problem.add(outside)
    return []
