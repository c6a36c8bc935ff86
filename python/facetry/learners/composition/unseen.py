"""From the table to a hypothesis. The theorem lets a cell with no example have either label."""

from collections.abc import Callable

import numpy as np

from facetry import _core
from facetry.learners.composition.table import Table
from facetry.oracles.budget import Stop
from facetry.rules import Shape
from facetry.rules.formulas import gate, leaves

#: The most comparisons written out in a hypothesis that lists its cells.
MAX_LITERALS = 200_000


def listed(table: Table, check: Callable[[], None]) -> Shape:
    """The paper's H: true in the cells of the true examples, and nowhere else."""
    rows = [row for row in table.cells.values() if table.labels[row]]
    if len(rows) * len(table.columns) > MAX_LITERALS:
        raise Stop(f"{len(rows):,} true cells of {len(table.columns):,} hypotheses are too many to list")
    cells = []
    for signs in table.signs[rows].tolist():
        check()
        cells.append(gate("and", [i if sign else ("not", i) for i, sign in enumerate(signs)]))
    return table.shape(gate("or", cells), range(len(table.columns)))


class Fitted:
    """A short formula over a few of the columns, which agrees with every labelled cell."""

    def __init__(self) -> None:
        self._chosen: list[int] = []

    def __call__(self, table: Table, check: Callable[[], None]) -> Shape:
        signs, labels, chosen = table.signs, np.array(table.labels, dtype=bool), self._chosen
        while True:
            check()
            cells: dict[bytes, int] = {}
            keys = map(bytes, np.packbits(signs[:, chosen], axis=1))
            firsts = np.array([cells.setdefault(key, row) for row, key in enumerate(keys)], dtype=np.intp)
            clashes = np.flatnonzero(labels != labels[firsts])
            if not len(clashes):
                break
            row = clashes[-1]
            opposed = (firsts == firsts[row]) & (labels != labels[row])
            chosen.append(int((signs[opposed] ^ signs[row]).sum(axis=0).argmax()))
        rows = list(cells.values())
        costs = [float(len(table.columns[column].comparisons)) for column in chosen]
        formula = _core.fit_formula(signs[rows][:, chosen].tolist(), labels[rows].tolist(), costs, check)
        self._chosen = [chosen[index] for index in sorted(set(leaves(formula)))]
        return table.shape(formula, chosen)
