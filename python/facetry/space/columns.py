"""Many points at once: arrays and data frames of users' values to and from columns of codes."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from facetry.errors import InputError, OutsideSpaceError
from facetry.space.space import Space
from facetry.space.variables import Number, Variable

#: int64 where that holds the values, else Python objects.
Array: TypeAlias = NDArray[Any]


def integer_array(values: Any) -> Array:
    """Integers as int64 if they all fit, else as Python integers."""
    try:
        return np.array(values, dtype=np.int64)
    except OverflowError:
        return np.array(values, dtype=object)


def encode_columns(space: Space, points: Any) -> list[Array]:
    """A column of codes for each variable, from rows, a (count, d) array, a frame or a mapping of columns."""
    return [
        _encode(variable, column)
        for variable, column in zip(space.variables, _split(space, points), strict=True)
    ]


def _split(space: Space, points: Any) -> list[Array]:
    if isinstance(points, Mapping) or hasattr(points, "columns"):
        present = list(getattr(points, "columns", points))
        if absent := [name for name in space.names if name not in present]:
            raise OutsideSpaceError(f"the table has no column named {', '.join(absent)}")
        return [np.asarray(points[name], dtype=object) for name in space.names]
    # Left to guess a type, numpy would round large integers that stand beside floats.
    rows = points if isinstance(points, np.ndarray) else np.array(points, dtype=object)
    if rows.shape == (0,):
        rows = rows.reshape(0, len(space))
    if rows.ndim != 2 or rows.shape[1] != len(space):
        raise InputError(f"expected points of shape (count, {len(space)}), not {rows.shape}")
    return list(rows.T)


def _encode(variable: Variable, column: Array) -> Array:
    plain = isinstance(variable, Number) and variable.plain
    if plain and column.dtype == np.int64 and len(column):
        variable.encode(int(column.min()))
        variable.encode(int(column.max()))
        return column
    codes = []
    for row, value in enumerate(column):
        try:
            codes.append(variable.encode(value))
        except OutsideSpaceError as error:
            raise OutsideSpaceError(f"at index {row}, {error}") from None
    return np.array(codes, dtype=object)
