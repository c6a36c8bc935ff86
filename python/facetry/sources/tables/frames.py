"""The cells of a data frame."""

from typing import Any

import numpy as np

from facetry._core import Cells
from facetry.errors import InputError, InputTypeError
from facetry.sources.tables.layout import Grid
from facetry.sources.tables.table import check_size


def read_frame(source: Any) -> Grid:
    """Any frame that narwhals knows. A float means the shortest decimal that gives it back."""
    import narwhals as nw

    try:
        frame = nw.from_native(source, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"the frame repeats a column name: {error}") from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        raise InputTypeError(f"expected the path of a table or a data frame, not {type(source).__name__}")
    if 0 in frame.shape:
        raise InputError("the frame is empty")
    check_size(*frame.shape)
    columns = [_cells(series) for series in frame.iter_columns()]
    return Grid([str(name) for name in frame.columns], columns, np.arange(len(frame)), [])


def _cells(series: Any) -> Cells:
    missing = series.is_null().to_numpy()
    # numpy would turn integers with gaps into floats, and round the long ones.
    if series.dtype.is_float() or (series.dtype.is_integer() and not missing.any()):
        array = series.to_numpy()
        if array.dtype in (np.float64, np.float32):
            return Cells(array)
        if array.dtype.kind in "iu" and np.can_cast(array.dtype, np.int64):
            return Cells(array.astype(np.int64))
    return Cells(["" if gap else str(value) for value, gap in zip(series.to_list(), missing, strict=True)])
