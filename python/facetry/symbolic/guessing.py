"""Fits a formula to the points so far, asks the solver where it is wrong, and fits again."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from facetry import _core
from facetry.symbolic.algebra import all_of, nonnegative, truth, zero
from facetry.symbolic.measures import cost, size
from facetry.symbolic.nodes import Atom, Formula, Linear, Terms, atom_of, atoms_of
from facetry.symbolic.problem import Problem
from facetry.symbolic.spelling import window

#: A fit to few points can be long by chance, so a few that are no shorter than the best are let pass.
_PATIENCE = 4
#: A label that takes no more values than this along a variable may be a list of them.
_FEW_VALUES = 4
#: What a bound costs extra while only the data vouches for it.
_DOUBT = 0.05
#: Remainders show only in many points, and count only if chance would seldom put them so close together.
_SCATTERED, _CHANCE = 48, 1e-3

#: A direction, a sign that turns it, and a label: the least value that the label takes that way.
Extreme = tuple[Terms, int, bool]


def guess(problem: Problem) -> None:
    """Looks for a short formula over the hinted atoms, and over bounds that one label keeps to."""
    for label in (True, False):
        problem.hints.add_equations(_equations(problem, label))
    if problem.hints.cycles() or len(problem.variables) == 1:
        problem.samples.keep(problem.samples.scattered(_SCATTERED, max(2, problem.far.bit_length() - 12)))
    settled: set[Extreme] = set()
    seen = 0
    patience = _PATIENCE
    while True:
        for point in problem.samples.points[seen:]:
            problem.hints.add_with_kin(problem.atoms_at(point))
        seen = len(problem.samples.points)
        bounds = dict(_bounds(problem))
        shown = [*bounds, *filter(None, map(atom_of, [*_patterns(problem), *_windows(problem)]))]
        candidate = problem.fit({atom: cost(atom) + _DOUBT for atom in shown} | problem.hints.atoms)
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


def _patterns(problem: Problem) -> Iterator[Formula]:
    """The few values that one label takes along a direction, and the remainder that its many values share."""
    for terms in problem.hints.periodic:
        for label in (True, False):
            values = sorted(set(problem.samples.values(terms)[problem.samples.labels == label].tolist()))
            if len(values) <= _FEW_VALUES:
                yield from [zero(Linear(terms) - value) for value in values]
            elif (period := math.gcd(*[value - values[0] for value in values])) > 1:
                yield window(Linear(terms), period, values[0], 1)


def _windows(problem: Problem) -> Iterator[Formula]:
    """The narrow windows of remainders that all points of one label keep to."""
    samples = problem.samples
    for terms, modulus in problem.hints.cycles():
        residues, values = samples.residues(terms, modulus), samples.values(terms)
        for own in samples.labels, ~samples.labels:
            if taken := sorted(set(residues[own].tolist())):
                gap, start = max([(b - a, b) for a, b in pairwise([taken[-1] - modulus, *taken])])
                turns = len({value // modulus for value in values[own].tolist()})
                if ((modulus - gap + 1) / modulus) ** (turns - 1) < _CHANCE:
                    yield window(Linear(terms), modulus, start, modulus - gap + 1)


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
