"""The values that an oracle is given for points of a space."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from facetry.exact import FLOAT_DIGITS
from facetry.space import Boolean, Category, Codes, Number, Space, Variable
from facetry.space.columns import Array, integer_array


class Amount(Decimal):
    """An exact decimal that also mixes with floats, reading each as it is written.

    A plain `Decimal` refuses `price * 0.8`, and finds `Decimal("0.1") >= 0.1` false.
    """

    __slots__ = ()
    __hash__ = Decimal.__hash__


def _mixing(name: str) -> Callable[..., Any]:
    method = getattr(Decimal, name)

    def mixed(*operands: Any) -> Any:
        result = method(*(Decimal(str(value)) if isinstance(value, float) else value for value in operands))
        return Amount(result) if isinstance(result, Decimal) else result

    return mixed


_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_OTHERS = ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "abs", "round")
for _name in (*_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC), *_OTHERS):
    setattr(Amount, f"__{_name}__", _mixing(f"__{_name}__"))


def arguments(space: Space, codes: Sequence[int]) -> tuple[Any, ...]:
    """A point as a function gets it."""
    return tuple([Amount(value) if isinstance(value, Decimal) else value for value in space.decode(codes)])


def columns(space: Space, points: Sequence[Codes] | Array) -> list[Array]:
    """A column for each variable, in a machine type where one holds the values."""
    codes = integer_array(points).reshape(len(points), len(space))
    return [_column(variable, column) for variable, column in zip(space.variables, codes.T, strict=True)]


def matrix(space: Space, points: Sequence[Codes] | Array) -> Array:
    """Points as a (count, d) array: int64 where that holds the values, else float64, else objects."""
    parts = columns(space, points)
    kinds = {part.dtype.kind for part in parts}
    if "O" not in kinds:
        joined = np.stack(parts, axis=1)
        if "f" not in kinds:
            return joined.astype(np.int64)
        if np.abs(joined).max(initial=0) < 2**53:
            return joined
    return np.stack([part.astype(object) for part in parts], axis=1)


def _column(variable: Variable, codes: Array) -> Array:
    if isinstance(variable, Boolean):
        return codes.astype(bool)
    values: list[Any] = [variable.decode(code) for code in codes.tolist()]
    if isinstance(variable, Category):
        kinds = {type(category) for category in variable.categories}
        return (
            integer_array(values)
            if kinds == {int}
            else np.array(values, dtype=object if str in kinds else None)
        )
    assert isinstance(variable, Number)
    if variable.whole:
        return integer_array(values)
    if all(len(value.as_tuple().digits) <= FLOAT_DIGITS for value in values):
        return np.array(values, dtype=np.float64)
    return np.array([Amount(value) for value in values], dtype=object)
