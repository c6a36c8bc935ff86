"""Finds the table among the rows of a file: its header, and the rows that hold no data."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from facetry._core import Cells, split_columns
from facetry.errors import InputError
from facetry.sources.tables.table import MAX_CELLS, check_size, name_rows

HEADER_SEARCH_ROWS = 200

_NUMBER = re.compile(r"\s*[-+]?[\d.,]+\s*")
_TOTAL = re.compile(r"\s*((grand )?totals?|sum):?\s*", re.IGNORECASE)
_REMARKS = ("#", "```", "sep=")


@dataclass(frozen=True)
class Grid:
    """The cells of a table before they are given a meaning."""

    names: list[str]
    columns: list[Cells]
    rows: NDArray[np.intp]
    notes: list[str]
    whole: bool = True


def find_grid(rows: Iterator[list[str]]) -> Grid:
    """The header and the data in a file's rows, which are numbered from 1."""
    top = list(islice(rows, HEADER_SEARCH_ROWS))
    start = _header_index(top)
    names = top[start]
    check_size(1, len(names))
    body = islice(chain(top[start + 1 :], rows), MAX_CELLS // len(names) + 1)
    columns, lengths, reaches = split_columns(body, len(names))
    check_size(len(lengths), len(names))
    numbers = np.arange(len(lengths)) + start + 2

    kept = reaches > 0
    skipped = [index + 1 for index, row in enumerate(top[:start]) if _filled(row)]
    notes = [f"Skipped {name_rows(skipped)}, above the header."] if skipped else []
    remarks = [row for row in np.flatnonzero(reaches == 1) if columns[0][row].startswith(_REMARKS)]
    if remarks and len(names) > 1:
        kept[remarks] = False
        notes.append(f"Skipped the comment in {name_rows(numbers[remarks])}.")
    if not kept.any():
        raise InputError("the table has a header and no rows")
    last = np.flatnonzero(kept)[-1]
    if _is_total(columns, last):
        kept[last] = False
        notes.append(f"Skipped the totals in row {numbers[last]}.")

    named = max(index for index, name in enumerate(names) if name.strip()) + 1
    ragged = np.flatnonzero(kept & ((lengths < named) | (reaches > len(names))))
    if len(ragged):
        others = f" (see also {name_rows(numbers[ragged[1:]])})" if len(ragged) > 1 else ""
        raise InputError(
            f"row {numbers[ragged[0]]} has {lengths[ragged[0]]} cells, "
            f"but the header in row {start + 1} has {named}{others}"
        )
    if not kept.all():
        columns = [column.select(kept) for column in columns]
    return Grid(names, columns, numbers[kept], notes)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _has_number(row: list[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row)


def _header_index(rows: list[list[str]]) -> int:
    """The first row as full as most rows are. Titles, comments and group names fill fewer cells."""
    filled = {index: count for index, row in enumerate(rows) if (count := _filled(row))}
    if not filled:
        raise InputError("the table is empty")
    tally = Counter(filled.values())
    usual = max(tally, key=lambda count: (tally[count] * count, count))
    first = next(index for index, count in filled.items() if count >= usual)
    above = max((index for index in filled if index < first), default=None)
    if above is None or 2 * filled[above] <= usual or rows[above][0].startswith(_REMARKS):
        return first
    # A header may leave columns unnamed, as data frames do their index.
    unnamed_index = filled[above] == usual - 1 and not rows[above][0].strip()
    over_data = _has_number(rows[first]) or not any(map(_has_number, rows[first:]))
    return above if _has_number(rows[first]) or (unnamed_index and over_data) else first


def _is_total(columns: list[Cells], row: int) -> bool:
    """Whether the row opens with a word like `Total` that its column has nowhere else."""
    column = next(column for column in columns if column[row].strip())
    return bool(_TOTAL.fullmatch(column[row])) and column.tolist().count(column[row]) == 1
