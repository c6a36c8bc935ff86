"""Turns a path or a data frame into a table."""

import math
import os
from collections import Counter
from pathlib import Path

import numpy as np

from facetry.errors import InputError
from facetry.files import path_of
from facetry.sources.tables.columns import Column, readings
from facetry.sources.tables.files import check_bytes, read_text, read_workbook
from facetry.sources.tables.frames import read_frame
from facetry.sources.tables.layout import Grid
from facetry.sources.tables.table import Table
from facetry.space.spelling import tidy

_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def is_table_file(path: str | os.PathLike[str]) -> bool:
    """Whether the name ends as a table's does."""
    return Path(path).suffix.lower() in _TEXT_SUFFIXES + _WORKBOOK_SUFFIXES


def read_table(
    source: object, *, sheet: str | None = None, decimal: str | None = None, deadline: float = math.inf
) -> Table:
    """Reads a text file, a workbook or a data frame.

    `sheet` names a workbook's sheet. `decimal` is "." or ",", for columns that can be read either way.
    A long text file is read only until `monotonic()` reaches the deadline.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
    if not isinstance(source, str | os.PathLike):
        return _interpret(read_frame(source), decimal, ",")
    path = path_of("the table", source)
    try:
        check_bytes(path.stat().st_size)
        if path.suffix.lower() in _WORKBOOK_SUFFIXES:
            return _interpret(read_workbook(path, sheet), decimal, None)
        grid, separator = read_text(path, deadline)
        return _interpret(grid, decimal, separator)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _interpret(grid: Grid, decimal: str | None, separator: str | None) -> Table:
    named = [
        (tidy(name) or f"unnamed {index + 1}", cells)
        for index, (name, cells) in enumerate(zip(grid.names, grid.columns, strict=True))
        if tidy(name) or any(text.strip() for text in cells.distinct()[0])
    ]
    name, count = Counter(name for name, _ in named).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are named {name!r}; the header row must give each its own name")

    options = [readings(name, cells, grid.rows) for name, cells in named]
    certain = (fits[0].notation for fits in options if len(fits) == 1)
    marks = {decimal == ","} if decimal else {notation.comma for notation in certain if notation}
    columns, notes = [], list(grid.notes)
    for fits in options:
        column = fits[0]
        if len(fits) == 2 and (row := _first_ambiguous(*fits)) is not None:
            cell = column.cells[row]
            if len(marks) != 1 and (separator == ";" or (separator != "," and "," in cell)):
                raise InputError(
                    f"the mark in {cell!r} (row {grid.rows[row]}, column {column.name!r}) may stand for "
                    "decimals or thousands; give the decimal mark with decimal= or --decimal"
                )
            comma = marks == {True}
            column = fits[comma]
            if ("." if comma else ",") in cell:
                notes.append(f"Read {cell!r} in column {column.name!r} as thousands.")
        if column.notation and column.notation.unit:
            notes.append(f"Column {column.name!r} is in {column.notation.unit}.")
        columns.append(column)
    return Table(tuple(columns), tuple(notes), grid.whole)


def _first_ambiguous(point: Column, comma: Column) -> int | None:
    """The first row, if any, whose number depends on the decimal mark."""
    differs = np.abs(point.floats - comma.floats) > 0
    return int(differs.argmax()) if differs.any() else None
