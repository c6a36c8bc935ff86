"""Points of a formula with their labels, and columns of values over them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry.oracles.budget import Budget
from facetry.space.columns import integer_array
from facetry.symbolic.nodes import Atom, Formula, Linear, Node, Terms, Variable, descendants, evaluate
from facetry.symbolic.solver import Point

#: A few neighbours across the boundary show which atoms meet there; more would only slow the fit.
_MAX_NEIGHBOURS = 3


class Samples:
    """Points at which the context holds, labelled by the target."""

    def __init__(self, variables: list[Variable], target: Formula, context: Formula, budget: Budget) -> None:
        self._variables, self._target, self._context, self._budget = variables, target, context, budget
        self._nodes = descendants([target, context])
        self._known: set[tuple[int, ...]] = set()
        self._columns: dict[Terms, NDArray[Any]] = {}
        self.points: list[Point] = []
        self.labels: NDArray[np.bool_] = np.zeros(0, dtype=bool)

    def add(self, found: Point) -> Point:
        """Adds a point and some neighbours of the other label. Gives the point with its nodes' values."""
        point = self._evaluated({variable: found.get(variable, 0) for variable in self._variables})
        if not self._keep(point):
            return point
        start, kept = len(self.points), 0
        for offset in range(len(self._variables)):
            variable = self._variables[(start + offset) % len(self._variables)]
            value = point[variable]
            for moved in (1 - value,) if variable.boolean else (value - 1, value + 1):
                near = self._evaluated({other: point[other] for other in self._variables} | {variable: moved})
                kept += near[self._target] != point[self._target] and self._keep(near)
            if kept >= _MAX_NEIGHBOURS or offset * len(self._nodes) > 5000:
                break
        return point

    def values(self, terms: Terms) -> NDArray[Any]:
        """The form's value at each point."""
        column = self._columns.get(terms, np.zeros(0, dtype=np.int64))
        if len(column) < len(self.points):
            form = Linear(terms)
            inner = descendants(form.parts, lambda node: not isinstance(node, Variable))
            new = [form.value(evaluate(inner, p) if inner else p) for p in self.points[len(column) :]]
            column = self._columns[terms] = np.concatenate([column, integer_array(new)])
        return column

    def signs(self, atom: Atom) -> NDArray[np.bool_]:
        """Whether the atom holds at each point."""
        values, bound = self.values(atom.form.terms), -atom.form.constant
        return np.asarray(values == bound if atom.equation else values >= bound, dtype=bool)

    def _evaluated(self, point: dict[Any, Any]) -> Point:
        self._budget.take_calls(1)
        values: dict[Node, Any] = point
        for node in self._nodes:
            values[node] = node.value(values)
        return values

    def _keep(self, point: Point) -> bool:
        key = tuple([point[variable] for variable in self._variables])
        if not point[self._context] or key in self._known:
            return False
        self._known.add(key)
        self.points.append(point)
        self.labels = np.append(self.labels, point[self._target])
        return True
