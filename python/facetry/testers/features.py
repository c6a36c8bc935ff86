"""Users' arrays and tables as the columns and labels that the testers work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from facetry import _core, exact
from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.oracles import labels as answers
from facetry.sources.tables import Categories, Numbers, read_table
from facetry.testers.arrays import Floats, Indices, Labels


@dataclass(frozen=True, eq=False)
class Features:
    """`columns[axis, row]`. An unordered column holds the codes of categories."""

    columns: Floats
    unordered: Labels

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, rows: Indices | slice) -> Self:
        return replace(self, columns=np.ascontiguousarray(self.columns[:, rows]))

    def point_numbers(self) -> Indices:
        """A number for each row, which equal rows share, counted in the order of first occurrence."""
        # Adding zero turns -0.0 into 0.0.
        return _core.cell_numbers(np.add(self.columns.T, 0.0, order="C").view(np.uint64))


def read_features(points: Any) -> Features:
    """The features of a data frame, of a (rows, d) array, or of one column of numbers."""
    if isinstance(points, Features):
        return points
    if hasattr(points, "columns"):
        return table_features([column.values() for column in read_table(points).columns])
    try:
        array = np.asarray(points)
    except ValueError:
        raise InputError("the rows of X differ in length") from None
    if array.ndim == 0:
        raise InputTypeError(f"X is {shown(points)}; expected an array or a data frame")
    if array.ndim > 2 or array.size == 0:
        raise InputError(
            f"X has the shape {array.shape}; expected (rows, columns), with at least one of each"
        )
    if np.ma.is_masked(points):
        raise InputError("X has masked values; drop or fill their rows")
    array = array.reshape(len(array), -1)
    columns = np.empty(array.shape[::-1])
    for axis, column in enumerate(array.T):
        columns[axis] = _numbers(column, axis)
    return Features(columns, np.zeros(len(columns), dtype=bool))


def table_features(table: Sequence[Numbers | Categories]) -> Features:
    """The features of a table's columns."""
    columns = [values.codes if isinstance(values, Categories) else _ordered(values) for values in table]
    unordered = [isinstance(values, Categories) and len(values.names) > 2 for values in table]
    return Features(np.array(columns, dtype=np.float64), np.array(unordered))


def _ordered(numbers: Numbers) -> Floats:
    return _as_floats(numbers.units()) if _may_round(numbers.floats) else numbers.floats


def _may_round(floats: NDArray[Any]) -> bool:
    return bool(np.abs(floats).max() >= 2**53)


def _numbers(column: NDArray[Any], axis: int) -> Floats:
    if column.dtype.kind not in "biuf":
        numbers = np.array([exact.number(value) for value in column.tolist()], dtype=object)
        faulty = np.array([number is None for number in numbers])
    else:
        numbers, faulty = column, ~np.isfinite(column)
    if faulty.any():
        row = int(faulty.argmax())
        value = "NaN" if str(column[row]) == "nan" else shown(column[row])
        raise InputError(
            f"X has {value} in row {row}, column {axis}; expected a finite number"
            " (drop or fill missing values, and give categories in a data frame)"
        )
    return numbers.astype(np.float64) if numbers.dtype.kind in "bf" else _as_floats(numbers)


def _as_floats(numbers: NDArray[Any]) -> Floats:
    """Exact numbers as floats in the same order. Rounding must not make two of them equal."""
    if not _may_round(numbers):
        return numbers.astype(np.float64)
    distinct, ranks = np.unique(numbers, return_inverse=True)
    offsets = distinct.astype(object) - distinct.tolist()[0]
    floats = (offsets / offsets[-1]).astype(np.float64) if len(offsets) > 1 else np.zeros(1)
    return (floats if np.diff(floats).all() else np.arange(len(floats), dtype=np.float64))[ranks]


def read_labels(given: Any, rows: int, positive: Any) -> Labels:
    """Which rows have the label `positive`. Without one, either of two will do, by symmetry."""
    if np.ma.is_masked(given):
        raise InputError("y has masked labels; drop their rows")
    # Beside text, numpy would turn NaN into the label "nan".
    array = np.array(given, dtype=object) if isinstance(given, list | tuple) else np.asarray(given)
    if array.ndim == 0 or array.size != len(array):
        raise InputError(f"y has the shape {array.shape}; expected one label for each row of X")
    if len(array) != rows:
        raise InputError(f"X has {rows:,} rows but y has {len(array):,} labels; the lengths must match")
    if array.dtype == bool and positive is None:
        return array.ravel()
    values = array.ravel().tolist()
    first = _matches(values, values[0] if positive is None else positive)
    if positive is not None and not first.any():
        raise InputError(f"no row has the label {shown(positive)}")
    if positive is None and not first.all():
        second = values[first.argmin()]
        if not (known := first | _matches(values, second)).all():
            raise InputError(
                f"there are more than two labels: {shown(values[0])}, {shown(second)} and a third,"
                f" {shown(values[known.argmin()])};"
                " name the one that counts as true with positive= or --positive"
            )
    return first


def _matches(values: list[Any], label: Any) -> Labels:
    reader = answers.Labels(label)
    found: list[bool] = []
    try:
        found += map(reader.read, values)
    except answers.NotALabel:
        value = "NaN" if str(values[len(found)]) == "nan" else shown(values[len(found)])
        raise InputError(f"y has {value} in row {len(found)}, where a label is missing") from None
    return np.array(found)
