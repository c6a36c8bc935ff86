"""The rows of a delimited text file or a workbook."""

import csv
import io
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from time import monotonic
from typing import TextIO

from facetry.errors import InputError
from facetry.files import decoded
from facetry.sources.tables.layout import Grid, find_grid
from facetry.sources.tables.table import check_size

MAX_FILE_BYTES = 2**30
SEPARATORS = [",", ";", "\t", "|"]
_DIALECT_SAMPLE = 8_000
_BLOCK = 2**24
#: A deadline is looked at after every so many rows.
_BATCH_ROWS = 20_000


def check_bytes(size: int) -> None:
    """Refuses a file past the limit."""
    if size > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_FILE_BYTES:,} bytes")


def read_text(path: Path, deadline: float) -> tuple[Grid, str]:
    """The table in a text file, and its separator."""
    with path.open("rb") as stream:  # it may be a pipe, with no size and no second reading
        content = b"".join(islice(iter(partial(stream.read, _BLOCK), b""), MAX_FILE_BYTES // _BLOCK + 1))
    check_bytes(len(content))
    text, encoding = decoded(content, "the file")
    separator = _separator(text[:_DIALECT_SAMPLE].replace("\0", ""))
    del text
    with io.TextIOWrapper(io.BytesIO(content), encoding, newline="") as file:
        records = _records(file, separator)
        grid = find_grid(
            records if deadline == math.inf else chain.from_iterable(_batches(records, deadline))
        )
        return replace(grid, whole=not any(map(str.strip, file))), separator


def _separator(sample: str) -> str:
    if not any(mark in sample for mark in SEPARATORS[1:]):
        return ","
    import clevercsv  # takes longer to load than a small table does to fit

    dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS) if sample.strip() else None
    return (dialect and dialect.delimiter) or ","


def _batches(records: Iterator[list[str]], deadline: float) -> Iterator[Iterator[list[str]]]:
    for first in records:
        yield chain([first], islice(records, _BATCH_ROWS))
        if monotonic() > deadline:
            return


def _records(file: TextIO, separator: str) -> Iterator[list[str]]:
    done = 0
    try:
        # Without `strict`, a quote left open would swallow the rest of the file.
        for record in csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True):
            done += 1
            yield record
    except csv.Error as error:
        raise InputError(f"row {done + 1} cannot be split into cells; check its quotes ({error})") from None


def read_workbook(path: Path, sheet: str | None) -> Grid:
    """The table on the named sheet, or else on the visible sheet with the most cells."""
    import python_calamine as calamine

    try:
        with calamine.CalamineWorkbook.from_path(path) as book:
            if sheet is not None and sheet not in book.sheet_names:
                raise InputError(f"the workbook has no sheet {sheet!r}; its sheets are {book.sheet_names}")
            visible = [s.name for s in book.sheets_metadata if s.visible == calamine.SheetVisibleEnum.Visible]
            names = visible if sheet is None else [sheet]
            sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
            chosen = max(sheets, key=lambda sheet: sheet.height * sheet.width)
            check_size(chosen.total_height, chosen.total_width)
            values = chosen.to_python(skip_empty_area=False)
    except calamine.CalamineError as error:
        raise InputError(f"the file is not a readable workbook ({error})") from None
    grid = find_grid([_as_shown(value) for value in row] for row in values)
    return replace(grid, notes=[f"Read the sheet {chosen.name!r}."] * (len(sheets) > 1) + grid.notes)


def _as_shown(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    # A spreadsheet keeps 15 digits; the rest is what binary arithmetic left over.
    return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"
