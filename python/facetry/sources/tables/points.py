"""A table's rows as points of a given space."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from facetry import exact
from facetry.errors import OutsideSpaceError
from facetry.sources.tables.columns import Column, Notation
from facetry.space import Number, Variable
from facetry.space.spelling import tidy


def read_values(column: Column, variable: Variable) -> NDArray[Any]:
    """The cells as `predict` takes them. One that cannot be read stays text, or is None if blank."""
    if isinstance(variable, Number):
        return _numbers(column)
    texts, codes = column.cells.distinct()
    comma = column.notation is not None and column.notation.comma
    values = [(text.replace(",", ".") if comma else text) if tidy(text) else None for text in texts]
    return np.array(values, dtype=object)[codes]


class _Unreadable:
    """A cell that is no number in its column's notation, although Python might take it for one."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return repr(self._text)


def _numbers(column: Column) -> NDArray[Any]:
    notation = column.notation or Notation()
    readable = ~np.isnan(column.cells.numbers(notation.comma, notation.unit)[0])
    if not readable.all():
        values = np.full(len(readable), None)
        texts = map(tidy, column.cells.select(~readable).tolist())
        values[~readable] = [_Unreadable(text) if text else None for text in texts]
        values[readable] = _numbers(column.select(readable)) if readable.any() else []
        return values
    numbers = column.numbers()
    if not numbers.places:
        return numbers.units()
    if np.abs(numbers.floats).max() < 10.0 ** (exact.FLOAT_DIGITS - numbers.places):
        return numbers.floats
    return np.array([exact.to_decimal(units, numbers.places) for units in numbers.units().tolist()])


def taken(variable: Variable, values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of the values the variable takes."""

    def takes(value: Any) -> bool:
        try:
            variable.encode(value)
        except OutsideSpaceError:
            return False
        return True

    listed = values.tolist()
    verdicts = {value: takes(value) for value in set(listed)}
    return np.fromiter(map(verdicts.__getitem__, listed), bool, len(listed))
