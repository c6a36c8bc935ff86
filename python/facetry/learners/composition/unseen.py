"""From the table to a hypothesis. The theorem lets a cell with no example have either label."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from facetry import _core
from facetry.learners.composition.table import Table
from facetry.oracles.budget import Stop
from facetry.rules import Formula, Shape
from facetry.rules.formulas import gate

#: The most comparisons written out in a hypothesis that lists its cells.
MAX_LITERALS = 200_000
#: Over more columns than this, the search for a short formula would dwarf the rest of a query.
_TIDY_COLUMNS = 20


def listed(table: Table, check: Callable[[], None]) -> Shape:
    """The paper's H: true in the cells of the true examples, and nowhere else."""
    rows = [row for row in table.cells.values() if table.labels[row]]
    if len(rows) * len(table.columns) > MAX_LITERALS:
        raise Stop(f"{len(rows):,} true cells of {len(table.columns):,} hypotheses are too many to list")
    cells = []
    for signs in table.signs[rows].tolist():
        check()
        cells.append(_all_of(enumerate(signs)))
    return table.shape(gate("or", cells), range(len(table.columns)))


def fitted(table: Table, check: Callable[[], None]) -> Shape:
    """A formula over a few of the columns, which agrees with every labelled cell."""
    signs, labels = table.signs, np.array(table.labels, dtype=bool)
    paths = list(_true_leaves(signs, labels, check))
    columns = sorted({column for path in paths for column, _ in path})
    signs = signs[:, columns]
    if len(columns) <= _TIDY_COLUMNS:
        formula = _core.fit_formula(signs.tolist(), labels.tolist(), [1.0] * len(columns), check)
    elif len(offsets := set((np.logical_xor.reduce(signs, axis=1) ^ labels).tolist())) == 1:
        formula = gate("xor", [*range(len(columns)), *offsets])
    else:
        place = {column: index for index, column in enumerate(columns)}
        formula = gate("or", [_all_of((place[column], sign) for column, sign in path) for path in paths])
    return table.shape(formula, columns)


def _true_leaves(
    signs: NDArray[np.bool_], labels: NDArray[np.bool_], check: Callable[[], None]
) -> Iterator[list[tuple[int, bool]]]:
    """The columns and signs on the way to each true leaf of a greedy decision tree."""
    pending: list[tuple[list[tuple[int, bool]], list[NDArray[np.intp]]]] = [
        ([], [np.flatnonzero(~labels), np.flatnonzero(labels)])
    ]
    while pending:
        check()
        path, by_label = pending.pop()
        if not all(map(len, by_label)):
            yield from [path] if len(by_label[True]) else []
            continue
        held = np.array(
            [signs[rows].view(np.uint8).sum(axis=0, dtype=np.uint32) for rows in by_label], dtype=float
        )
        rest = np.array([[len(rows)] for rows in by_label]) - held
        doubt = np.sqrt(held.prod(axis=0)) + np.sqrt(rest.prod(axis=0))
        column = int(np.where(held.any(axis=0) & rest.any(axis=0), doubt, np.inf).argmin())
        for sign in (False, True):
            pending.append(
                ([*path, (column, sign)], [rows[signs[rows, column] == sign] for rows in by_label])
            )


def _all_of(literals: Iterable[tuple[int, bool]]) -> Formula:
    return gate("and", [index if sign else ("not", index) for index, sign in literals])
