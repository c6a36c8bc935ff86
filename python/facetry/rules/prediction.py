"""A rule's labels on many points, worked out by the core."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from facetry import _core
from facetry.errors import OutsideSpaceError
from facetry.rules.terms import Division, Polynomial, Shape, Span, Term, variables_in
from facetry.space import Space
from facetry.space.columns import Array, BadCell, Scaled, encode_column, split_columns
from facetry.space.variables import refusal


def predict(space: Space, shape: Shape, assumption: Shape | None, points: Any) -> NDArray[np.bool_]:
    """The labels of points in the user's values, each of which must be in the space."""
    count, values = split_columns(space, points)
    atoms: list[Any] = [*shape[0], *(assumption[0] if assumption else ())]
    used = {index for polynomial, _, _ in atoms for index in variables_in(polynomial)}
    try:
        columns = [encode_column(space, index, column, index in used) for index, column in enumerate(values)]
        labels = label_codes(shape, count, columns, space.bounds)
    except BadCell as cell:
        row, index = cell.args
        raise refusal(space.variables[index], values[index][row], row) from None
    if assumption and not (allowed := label_codes(assumption, count, columns)).all():
        raise OutsideSpaceError("the rule's assumption does not hold", int(allowed.argmin()))
    return labels


def label_codes(
    shape: Shape, count: int, columns: Sequence[Scaled], bounds: Sequence[Span] = ()
) -> NDArray[np.bool_]:
    """The labels of points given as columns of codes. Raises `BadCell` for a code outside `bounds`."""
    places: dict[Term, int] = {index: index for index in range(len(columns))}
    divisions: list[tuple[Any, int, bool]] = []

    def place(term: Term) -> int:
        if term not in places:
            assert isinstance(term, Division)
            divisions.append(
                (
                    as_sum(tuple((c, (inner,)) for c, inner in term.form), term.constant),
                    term.divisor,
                    term.operator == "%",
                )
            )
            places[term] = len(places)
        return places[term]

    def as_sum(polynomial: Polynomial, constant: int) -> tuple[list[tuple[int, list[int]]], int]:
        """The polynomial plus the constant, times a positive number that clears the denominators."""
        below = [math.prod(columns[t].denominator for t in m if isinstance(t, int)) for _, m in polynomial]
        common = math.lcm(*below)
        products = [(c * common // d, [*map(place, m)]) for (c, m), d in zip(polynomial, below, strict=True)]
        return products, constant * common

    comparisons: Sequence[Any] = shape[0]
    atoms = [(as_sum(polynomial, -bound), relation == "==") for polynomial, relation, bound in comparisons]
    given = [_in_place(codes) if codes.dtype == np.int64 else codes.tolist() for codes, _ in columns]
    labels, outside = _core.label_points(count, given, bounds, divisions, atoms, shape[1])
    if labels is None:
        raise BadCell(*outside)
    return labels


def _in_place(column: Array) -> tuple[Array, int]:
    """The words from the column's first to its last, and its stride: a matrix need not be copied."""
    stride, rest = divmod(column.strides[0], column.itemsize)
    if stride <= 1 or rest or not len(column):
        return np.ascontiguousarray(column), 1
    return as_strided(column, ((len(column) - 1) * stride + 1,), (column.itemsize,), writeable=False), stride
