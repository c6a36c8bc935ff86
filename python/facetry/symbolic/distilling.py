"""Finds the few atoms of a long formula that matter: those that change where the formula does."""

import numpy as np

from facetry.space import Codes
from facetry.symbolic.algebra import nonnegative
from facetry.symbolic.compiled import Compiled
from facetry.symbolic.measures import cost, size
from facetry.symbolic.nodes import FALSE, Atom, Formula, atom_of, evaluate
from facetry.symbolic.problem import Problem
from facetry.symbolic.shapes import writable_among
from facetry.symbolic.solver import GaveUp

_MAX_ATOMS = 48
#: Random points refute most fits, and cost far less than the solver does on a long formula.
_TRIALS, _DRAWS = 128, 6
_LESSONS = 8
_ATOMS_OF_A_CROSSING = 6


def distil(problem: Problem) -> None:
    """Fits a formula over those atoms, until it is right or no longer short."""
    _Distiller(problem).run()


class _Distiller:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._samples = problem, problem.samples
        self._own = writable_among(problem.atoms) if problem.has_choices else problem.atoms
        self._costs: dict[Atom, float] = {}
        self._bits = max([abs(atom.form.constant).bit_length() for atom in problem.atoms]) + 2
        self._trials: list[Codes] = []
        self._labels = np.zeros(0, dtype=bool)

    def run(self) -> None:
        problem, candidate = self._problem, FALSE
        self._samples.keep([(0,) * len(problem.variables)])
        self._samples.keep(self._samples.scattered(_LESSONS, self._bits) if self._samples.rows else [])
        while size(candidate).atoms <= min(_MAX_ATOMS, problem.size.atoms):
            wrong = self._refuting(candidate) if self._samples.rows else []
            if not wrong:
                point = problem.offer(candidate)
                if point is None:
                    return
                wrong = [self._samples.row(point)]
            self._samples.keep(wrong)
            for row in wrong:
                self._cross_from(self._samples.rows.index(row))
            self._part_twins()
            candidate = problem.fit(self._costs)

    def _refuting(self, candidate: Formula) -> list[Codes]:
        """Some trial points at which the candidate is wrong. New ones are drawn if the old show none."""
        compiled = Compiled(self._problem.variables, [candidate], self._problem.solver.budget.check)
        wrong = np.flatnonzero(compiled.truths(self._trials)[:, 0] != self._labels)
        for _ in range(_DRAWS):
            if len(wrong):
                break
            rows = self._samples.scattered(_TRIALS, self._bits)
            labels, allowed = self._samples.ask(rows)
            self._problem.solver.charge(_TRIALS * (self._samples.compiled.gates // 16 + 40))
            self._trials += [rows[index] for index in np.flatnonzero(allowed)]
            self._labels = np.concatenate([self._labels, labels[allowed]])
            wrong = np.flatnonzero(compiled.truths(self._trials)[:, 0] != self._labels)
        return [self._trials[index] for index in wrong[:: len(wrong) // _LESSONS + 1]]

    def _signs(self) -> np.ndarray:
        columns = [self._samples.signs(atom) for atom in self._costs]
        return np.array(columns, dtype=bool).reshape(len(columns), len(self._samples.rows)).T

    def _cross_from(self, index: int) -> None:
        """Walks to the boundary, towards the point of the other label whose signs are most alike."""
        signs, labels, rows = self._signs(), self._samples.labels, self._samples.rows
        others = np.flatnonzero(labels != labels[index])
        if len(others):
            twin = others[(signs[others] != signs[index]).sum(axis=1).argmin()]
            pair = self._samples.compiled.crossing(rows[index], rows[twin])
            if self._samples.ask(pair)[1].all():
                self._admit(pair)
                self._samples.keep(pair)

    def _part_twins(self) -> None:
        """Adds atoms until no two points of different labels have the same signs."""
        while True:
            first: dict[bytes, int] = {}
            twins = np.array([first.setdefault(row.tobytes(), i) for i, row in enumerate(self._signs())])
            clashes = np.flatnonzero(self._samples.labels[twins] != self._samples.labels)
            if not len(clashes):
                return
            known, rows = len(self._costs), self._samples.rows
            self._cross_from(clashes[0])
            if len(self._costs) == known:
                self._admit([rows[clashes[0]], rows[twins[clashes[0]]]])
            if len(self._costs) == known:
                raise GaveUp("no atom that a rule can hold tells two points apart")

    def _admit(self, pair: list[Codes]) -> None:
        """Adds the cheapest atoms that tell two rows apart. An equation brings the bounds on either side."""
        first, second = self._samples.compiled.truths(pair, self._own)
        changed = [self._own[index] for index in np.flatnonzero(first != second)]
        points = [self._samples.point(row) for row in pair]
        for atom in [atom for point in points for atom in self._problem.atoms_at(point)]:
            if len({evaluate([atom], point)[atom] for point in points}) > 1:
                changed.append(atom)
        for atom in sorted(writable_among(changed), key=cost)[:_ATOMS_OF_A_CROSSING]:
            bounds = [atom_of(nonnegative(atom.form - k)) for k in (0, 1)] if atom.equation else []
            self._costs |= {each: cost(each) for each in [atom, *bounds] if each is not None}
