"""The table M: the label of each cell in which the pool's hypotheses have met an example."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from facetry.oracles.budget import Stop
from facetry.rules import Formula, Rule, Shape
from facetry.rules.formulas import substitute
from facetry.rules.terms import Comparison
from facetry.space import Codes
from facetry.space.columns import integer_array

#: One byte each. The store doubles as it grows, so it can take a few times this much.
MAX_SIGNS = 100_000_000


class Table:
    """A row of signs for each example, under a column for each distinct hypothesis."""

    def __init__(self) -> None:
        self.points: list[Codes] = []
        self.labels: list[bool] = []
        self.columns: list[Rule] = []
        self._known: set[Shape] = set()
        self._store = np.zeros((0, 0), dtype=bool)
        #: The first row in each cell.
        self.cells: dict[bytes, int] = {}
        self._filed = 0

    @property
    def signs(self) -> NDArray[np.bool_]:
        """By row, then by column."""
        return self._store[: len(self.points), : len(self.columns)]

    def add_example(self, point: Codes, label: bool) -> None:
        self._reserve(len(self.points) + 1, len(self.columns))
        self._store[len(self.points), : len(self.columns)] = [rule.holds_at(point) for rule in self.columns]
        self.points.append(point)
        self.labels.append(label)

    def add_hypotheses(self, rules: Iterable[Rule], check: Callable[[], None]) -> None:
        """Constants, repeats and complements split no cell, so they get no column."""
        points = (
            np.stack([integer_array(column) for column in zip(*self.points, strict=True)], axis=1)
            if self.points
            else None
        )
        for rule in rules:
            key = rule.comparisons, 0 if len(rule.comparisons) == 1 else rule.formula
            if rule.comparisons and key not in self._known:
                check()
                self._reserve(len(self.points), len(self.columns) + 1)
                if points is not None:
                    self._store[: len(points), len(self.columns)] = rule.holds_on(points)
                self._known.add(key)
                self.columns.append(rule)
                self.cells, self._filed = {}, 0

    def conflict(self) -> tuple[Codes, Codes] | None:
        """Two examples in one cell with different labels, if there are any."""
        for row in range(self._filed, len(self.points)):
            first = self.cells.setdefault(np.packbits(self.signs[row]).tobytes(), row)
            if self.labels[first] != self.labels[row]:
                return self.points[row], self.points[first]
            self._filed += 1
        return None

    def shape(self, formula: Formula, columns: Sequence[int]) -> Shape:
        """Spells out a formula whose atom i stands for the hypothesis of `columns[i]`."""
        atoms: list[Comparison] = []
        parts = []
        for column in columns:
            rule = self.columns[column]
            parts.append(substitute(rule.formula, len(atoms).__add__))
            atoms += rule.comparisons
        return atoms, substitute(formula, parts.__getitem__)

    def _reserve(self, rows: int, columns: int) -> None:
        if rows * columns > MAX_SIGNS:
            raise Stop(f"the table of {rows:,} examples by {columns:,} hypotheses has grown too large")
        growth = [
            (0, max(need, 2 * have) - have if need > have else 0)
            for need, have in zip((rows, columns), self._store.shape, strict=True)
        ]
        if any(more for _, more in growth):
            self._store = np.pad(self._store, growth)
