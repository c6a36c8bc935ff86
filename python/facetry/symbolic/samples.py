"""Points of a formula with their labels, and columns of values over them."""

import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry.oracles.budget import Budget
from facetry.space import Codes
from facetry.space.columns import integer_array
from facetry.symbolic.boxes import box
from facetry.symbolic.compiled import Compiled
from facetry.symbolic.nodes import Atom, Formula, Linear, Terms, Variable, descendants, evaluate
from facetry.symbolic.solver import Point

#: A few neighbours across the boundary show which atoms meet there; more would only slow the fit.
_MAX_NEIGHBOURS = 3
_MAX_AXES = 16


class Samples:
    """Points at which the context holds, labelled by the target."""

    def __init__(
        self, variables: list[Variable], target: Formula, context: Formula, budget: Budget, seed: int
    ) -> None:
        self._variables, self._budget, self._rng = variables, budget, random.Random(seed)
        self.compiled = Compiled(variables, [target, context], budget.check)
        self.sides = box(variables, context)
        self._columns: dict[Terms, NDArray[Any]] = {}
        self._known: set[Codes] = set()
        self.rows: list[Codes] = []
        self.points: list[Point] = []
        self.labels: NDArray[np.bool_] = np.zeros(0, dtype=bool)

    def row(self, point: Point) -> Codes:
        """The point's values in order. A variable that it leaves open is 0."""
        return tuple([point.get(variable, 0) for variable in self._variables])

    def point(self, row: Codes) -> Point:
        """The inverse of `row`."""
        return dict(zip(self._variables, row, strict=True))

    def ask(self, rows: Sequence[Codes]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Whether the target holds at each row, and whether the context does."""
        wanted = len(rows)
        while wanted:
            wanted -= self._budget.take_calls(wanted)
        labels, allowed = self.compiled.truths(rows).T
        return labels, allowed

    def keep(self, rows: Sequence[Codes]) -> None:
        """Adds the rows that are new and in the context."""
        rows = [row for row in dict.fromkeys(rows) if row not in self._known]
        labels, allowed = self.ask(rows)
        rows = [rows[index] for index in np.flatnonzero(allowed)]
        self._known.update(rows)
        self.rows += rows
        self.points += map(self.point, rows)
        self.labels = np.concatenate([self.labels, labels[allowed]])

    def add(self, row: Codes) -> None:
        """Adds a row, and some points on both sides of the boundary that is next to it."""
        near = []
        for offset in range(min(len(row), _MAX_AXES)):
            axis = (len(self.rows) + offset) % len(row)
            moved = [1 - row[axis]] if self._variables[axis].boolean else [row[axis] - 1, row[axis] + 1]
            near += [(*row[:axis], value, *row[axis + 1 :]) for value in moved]
        labels, allowed = self.ask([row, *near])
        across = [near[index] for index in np.flatnonzero(((labels != labels[0]) & allowed)[1:])]
        if not across and (
            others := [self.rows[index] for index in np.flatnonzero(self.labels != labels[0])]
        ):
            nearest = min(
                others, key=lambda other: sum([abs(a - b) for a, b in zip(row, other, strict=True)])
            )
            across = self.compiled.crossing(row, nearest)
        self.keep([row, *across[:_MAX_NEIGHBOURS]])

    def scattered(self, count: int, bits: int) -> list[Codes]:
        """Random rows up to `2**bits` from those that are known, at every scale. They are not yet asked."""
        rng, rows = self._rng, []
        by_label = [np.flatnonzero(self.labels == label).tolist() for label in set(self.labels.tolist())]
        for _ in range(count):
            row = list(self.rows[rng.choice(rng.choice(by_label))])
            reach = 1 << rng.randint(1, bits)
            for axis in rng.sample(range(len(row)), rng.randint(1, min(len(row), _MAX_AXES))):
                low, high = self.sides[axis]
                least = row[axis] - reach if low is None else max(low, row[axis] - reach)
                most = row[axis] + reach if high is None else min(high, row[axis] + reach)
                row[axis] = least + rng.getrandbits(bits + 8) % (most - least + 1)
            rows.append(tuple(row))
        return rows

    def values(self, terms: Terms) -> NDArray[Any]:
        """The form's value at each point."""
        column = self._columns.get(terms, np.zeros(0, dtype=np.int64))
        if len(column) < len(self.points):
            form = Linear(terms)
            inner = descendants(form.parts, lambda node: not isinstance(node, Variable))
            new = [form.value(evaluate(inner, p) if inner else p) for p in self.points[len(column) :]]
            column = self._columns[terms] = np.concatenate([column, integer_array(new)])
        return column

    def residues(self, terms: Terms, modulus: int) -> NDArray[Any]:
        """The form's remainder at each point."""
        values = self.values(terms)
        return np.asarray((values if modulus < 2**62 else values.astype(object)) % modulus)

    def signs(self, atom: Atom) -> NDArray[np.bool_]:
        """Whether the atom holds at each point."""
        values, bound = self.values(atom.form.terms), -atom.form.constant
        return np.asarray(values == bound if atom.equation else values >= bound, dtype=bool)
