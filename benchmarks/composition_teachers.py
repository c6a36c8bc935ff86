"""Exact teachers that are quick enough for the thousands of queries of the paper's learners."""

import time

import numpy as np
from teachers import SolverTeacher


def timed(teacher):
    """The teacher, and a list whose one entry is its CPU time so far."""
    spent = [0.0]

    def ask(rule):
        start = time.process_time()
        try:
            return teacher(rule)
        finally:
            spent[0] += time.process_time() - start

    return ask, spent


class HuggingTeacher(SolverTeacher):
    """Answers with a point next to a boundary of the proposed rule, which reveals the least.

    It samples lines across that boundary. Failing that, it slides Z3's counterexample towards it.
    To a constant it answers with a corner.
    """

    def _choose(self, hypothesis):
        d, n = self._target.d, self._target.n
        if not hypothesis.atoms:
            corners = n * np.indices((2,) * d).reshape(d, -1).T
            wrong = self._wrong(hypothesis, self._rng.permutation(corners))
            return tuple(map(int, wrong[0])) if len(wrong) else None
        atom = hypothesis.atoms[self._rng.integers(len(hypothesis.atoms))]
        normal = np.array([atom.coefficients.get(f"x{i}", 0) for i in range(d)], dtype=object)
        axis = np.abs(normal).argmax()
        for count in (16, 256, 16384) if d > 1 else (16,):
            points = self._rng.integers(0, n, (count, d), endpoint=True).astype(object)
            points[:, axis] = 0
            rest = (atom.bound - points @ normal) * (1 if normal[axis] > 0 else -1) - int(normal[axis] > 0)
            points[:, axis] = rest // abs(normal[axis]) + self._rng.integers(0, 2, count)
            inside = points[(points[:, axis] >= 0) & (points[:, axis] <= n)].astype(np.int64)
            if len(inside) and len(wrong := self._wrong(hypothesis, inside)):
                return tuple(map(int, wrong[0]))
        point = super()._choose(hypothesis)
        return point and self._slide(hypothesis, point, normal, atom.bound)

    def _slide(self, hypothesis, point, normal, bound):
        """Moves a counterexample along each axis towards the boundary, while it stays one."""
        for axis in np.argsort(-np.abs(normal)):
            slack = normal @ point - bound
            room = (slack if slack >= 0 else -1 - slack) // max(abs(normal[axis]), 1)
            step = -1 if (slack >= 0) == (normal[axis] > 0) else 1
            moved = list(point)
            moved[axis] = min(max(point[axis] + step * room, 0), self._target.n)
            if hypothesis(*moved) != self._target(moved):
                point = tuple(moved)
        return point


class UniformTeacher:
    """Answers with a uniformly random counterexample: on a line of any length, or on a small grid."""

    def __init__(self, target, seed=0):
        self._target = target
        self._rng = np.random.default_rng(seed)

    def __call__(self, hypothesis):
        target = self._target
        if target.d == 1 and target.degree == 1:
            edges = {0, target.n + 1} | {atom.bound + step for atom in hypothesis.atoms for step in (0, 1)}
            edges |= {atom.bound // atom.terms[0][0] + step for atom in target.atoms for step in (0, 1)}
            edges = np.array(sorted(edge for edge in edges if 0 <= edge <= target.n + 1))
            starts, widths = edges[:-1, None], np.diff(edges)
        else:
            for count in (64, 2048):
                points = self._rng.integers(0, target.n, (count, target.d), endpoint=True)
                if len(wrong := points[hypothesis.predict(points) != target.predict(points)]):
                    return tuple(map(int, wrong[0])), target(wrong[0])
            starts = np.indices((target.n + 1,) * target.d).reshape(target.d, -1).T
            widths = np.ones(len(starts), dtype=np.int64)
        ends = np.cumsum(widths * (hypothesis.predict(starts) != target.predict(starts)))
        if not ends[-1]:
            return None
        place = self._rng.integers(ends[-1])
        index = np.searchsorted(ends, place, side="right")
        point = tuple(map(int, starts[index] + ends[index] - 1 - place))
        return point, target(point)
