"""Many points at once: arrays and data frames of users' values, as columns of codes."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from facetry import exact
from facetry._core import Cells
from facetry.errors import InputError, OutsideSpaceError
from facetry.space.space import Space
from facetry.space.spelling import name_key, tidy
from facetry.space.variables import Boolean, Category, Number, Variable

#: int64 where that holds the values, else Python objects.
Array: TypeAlias = NDArray[Any]


class Scaled(NamedTuple):
    """The exact numbers `numerators / denominator`."""

    numerators: Array
    denominator: int = 1


class BadCell(Exception):
    """A value is not one of its variable's. The arguments are its row and the variable's index."""


def integer_array(values: Any) -> Array:
    """Integers as int64 if they all fit, else as Python integers."""
    try:
        return np.array(values, dtype=np.int64)
    except OverflowError:
        return np.array(values, dtype=object)


def split_columns(space: Space, points: Any) -> tuple[int, list[Array]]:
    """The number of points and each variable's values, from rows, an array, a frame or a mapping."""
    labels = list(getattr(points, "columns", points if isinstance(points, Mapping) else ()))
    named: dict[str, list[Any]] = {}
    for label in labels:  # as `fit` names them
        named.setdefault(label if label in space else tidy(str(label)), []).append(label)
    for name in space.keys() - named.keys():
        if alike := [
            label for label in labels if label not in space and name_key(str(label)) == name_key(name)
        ]:
            named[name] = alike
    if any(isinstance(label, str) for label in labels) or (labels and named.keys() >= set(space)):
        for name in space.names:
            if (found := len(named.get(name, ()))) != 1:
                raise OutsideSpaceError(f"the table has {found or 'no'} columns named {name}")
        columns = [_array(points[named[name][0]]) for name in space.names]
        count = len(points[labels[0]])
    elif hasattr(points, "columns"):
        count, columns = len(points), [_array(points[label]) for label in labels]
    else:
        rows = _array(points)
        if rows.ndim == 1 and (len(space) == 1 or not len(rows)):
            rows = rows.reshape(len(rows), len(space))
        if rows.ndim != 2:
            raise InputError(f"expected points of shape (count, {len(space)}), not {rows.shape}")
        count, columns = len(rows), list(rows.T)
    if len(columns) != len(space) or any(column.shape != (count,) for column in columns):
        raise InputError(f"expected {len(space)} columns of equal length: {', '.join(space.names)}")
    return count, columns


def _array(values: Any) -> Array:
    if np.ma.isMaskedArray(values):
        return np.array(values.tolist(), dtype=object)
    # Left to guess a type, numpy would round large integers that stand beside floats.
    return np.asarray(values, dtype=None if hasattr(values, "__array__") else object)


def encode_column(space: Space, index: int, values: Array, used: bool) -> Scaled:
    """The codes of one variable's values, not yet held against its bounds. Raises `BadCell`.

    Only a dense variable's codes have a denominator. If they are not `used`, they are zeros.
    """
    try:
        return _encode(space.variables[index], values, used)
    except BadCell as cell:
        raise BadCell(cell.args[0], index) from None


def _encode(variable: Variable, values: Array, used: bool) -> Scaled:
    if isinstance(variable, Category) or (isinstance(variable, Boolean) and values.dtype.kind in "OUT"):
        return Scaled(_listed(variable, values))
    number = variable if isinstance(variable, Number) else Number(variable.name)
    if number.dense and not used and values.dtype.kind in "iuf":
        _refuse(~np.isfinite(values))
        return Scaled(np.zeros(len(values), dtype=np.int64))
    numerators, denominator = _numbers(values, number.places)
    if denominator == 1 and number.plain:
        return Scaled(numerators)
    # code = (numerators / denominator - offset) / step
    slope, shift = exact.ratio(1, denominator * number.step), exact.ratio(-number.offset, number.step)
    common = math.lcm(slope.denominator, shift.denominator)
    factor, addend = int(slope * common), int(shift * common)
    if numerators.dtype != object and (factor, addend, common) != (1, 0, 1):
        size = max(-int(numerators.min(initial=-1)), int(numerators.max(initial=1)))
        numerators = (
            numerators.astype(object) if max(size * factor + abs(addend), common) >= 2**63 else numerators
        )
    codes = numerators * factor + addend if (factor, addend) != (1, 0) else numerators
    if number.dense or common == 1:
        return Scaled(codes, common)
    _refuse(codes % common != 0)
    return Scaled(codes // common)


def _refuse(faulty: NDArray[np.bool_]) -> None:
    if faulty.any():
        raise BadCell(int(faulty.argmax()))


def _listed(variable: Boolean | Category, values: Array) -> Array:
    """Each distinct value is read once."""
    listed = values.tolist()
    with suppress(OutsideSpaceError, TypeError):
        codes = {value: variable.encode(value) for value in set(listed)}
        return np.fromiter(map(codes.__getitem__, listed), np.int64, len(listed))
    one_by_one = []
    for row, value in enumerate(listed):
        try:
            one_by_one.append(variable.encode(value))
        except OutsideSpaceError:
            raise BadCell(row) from None
    return np.array(one_by_one, dtype=np.int64)


def _numbers(values: Array, places: int) -> Scaled:
    """What `exact.number` makes of each value. `places` is a guess at the digits after the point."""
    if values.dtype == object:
        kinds = set(map(type, values))
        if kinds <= {int, bool}:
            return Scaled(integer_array(values))
        if kinds == {float}:
            values = values.astype(np.float64)
    if np.can_cast(values.dtype, np.int64):
        return Scaled(np.require(values, np.int64, "A"))
    if values.dtype.kind == "u":
        return Scaled(integer_array(values.tolist()))
    if values.dtype in (np.float32, np.float64) and len(values):
        _refuse(~np.isfinite(values))
        # Past this size every float is whole, and stands for itself rather than for how it prints.
        if (size := float(np.abs(values).max())) < 2 ** (np.finfo(values.dtype).nmant + 1):
            return _floats(values, size, places)
    numbers: list[Any] = [exact.number(value) for value in values]
    _refuse(np.array([number is None for number in numbers], dtype=bool))
    common = math.lcm(*{number.denominator for number in numbers})
    return Scaled(integer_array([int(number * common) for number in numbers]), common)


def _floats(values: Array, size: float, places: int) -> Scaled:
    places = max(places, Cells(values[:64].copy()).numbers(False, "")[1])
    if (
        values.dtype == np.float64
        and places <= exact.FLOAT_DIGITS
        and size * 10**places < 10**exact.FLOAT_DIGITS
    ):
        scaled = np.rint(values * 10**places)
        if (scaled / 10**places == values).all():
            return Scaled(scaled.astype(np.int64), 10**places)
    printed = Cells(np.require(values, requirements="A"))
    places = printed.numbers(False, "")[1]
    return Scaled(integer_array(printed.units(False, "", places)), 10**places)
