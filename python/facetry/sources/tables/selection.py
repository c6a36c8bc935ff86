"""Which of a table's rows and columns can explain its label."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from facetry.errors import InputError, InputTypeError
from facetry.exact import shown
from facetry.sources.tables.columns import Categories, Column, Numbers
from facetry.sources.tables.table import Table, name_rows

#: Text with more values than this, and a new one in most rows, names rows rather than describing them.
FEW_CATEGORIES = 20

_IDENTIFIER = re.compile(r"(.*[ _.-])?(?i:id)|.*[a-z]I[dD]|(?i:index|row|unnamed:? \d+)")


@dataclass(frozen=True, eq=False)
class Selection:
    """The complete rows of the label and of the columns that describe them."""

    label: Column
    values: dict[str, Numbers | Categories]
    #: The names among `values` of columns that only number the rows, and must explain nothing.
    counters: list[str]
    #: For each column that lacks values: which rows, as a clause.
    gaps: list[str]
    #: What was left out or assumed, in sentences.
    notes: list[str]


def select(table: Table, label: Any, columns: Any, ignore: Any) -> Selection:
    """A column named in `columns` is always used."""
    target, notes = table.column(str(label)), list(table.notes)
    skipped = [target, *_named(table, "ignore", ignore)]
    chosen = table.columns if columns is None else dict.fromkeys(_named(table, "columns", columns))
    used = [column for column in chosen if column not in skipped]
    if columns is None:
        reasons = {column: reason for column in used if (reason := _unusable(column))}
        notes += [f"Left out column {column.name!r}, which {reason}." for column, reason in reasons.items()]
        used = [column for column in used if column not in reasons]

    lacking = [column for column in (*used, target) if column.missing.any()]
    gaps = [f"{name_rows(c.rows[c.missing])}, where {c.name!r} is missing" for c in lacking]
    notes += [f"Left out {gap}." for gap in gaps]
    complete = ~np.any([column.missing for column in (target, *lacking)], axis=0)
    if not complete.any():
        raise InputError(" ".join(["no row has all its values.", *notes]))
    target, *used = Table((target, *used)).select(complete).columns

    values = {column.name: column.values() for column in used}
    for name, cells in values.items():
        if isinstance(cells, Categories) and cells.respelled:
            pairs = [f"{rare!r} as {usual!r}" for rare, usual in cells.respelled.items()]
            notes.append(f"In column {name!r}, read {', '.join(pairs[:5])}{' and so on' * (len(pairs) > 5)}.")
    counters = [name for name in values if columns is None and _numbers_rows(name, values[name])]
    notes += [f"Did not use column {name!r}, which only numbers the rows." for name in counters]
    if len(counters) == len(values):
        raise InputError(" ".join([f"the table has no column to explain {target.name!r} by.", *notes]))
    return Selection(target, values, counters, gaps, notes)


def _named(table: Table, option: str, names: Any) -> list[Column]:
    if names is None or isinstance(names, str):
        names = [] if names is None else [names]
    if not isinstance(names, Iterable):
        raise InputTypeError(f"{option} is {shown(names)}; expected a list of column names")
    return [table.column(str(name)) for name in names]


def _unusable(column: Column) -> str | None:
    """Why the column cannot describe the rows, if it cannot."""
    present = int((~column.missing).sum())
    if 2 * present < len(column.rows):
        return "is mostly empty" if present else "is empty"
    if column.notation is None and len(column.cells.distinct()[0]) > max(FEW_CATEGORIES, present / 2):
        return "has another text in most rows"
    return None


def _numbers_rows(name: str, cells: Numbers | Categories) -> bool:
    """A table sorted by its label would be explained perfectly, and uselessly, by such a column."""
    if isinstance(cells, Categories) or cells.places or not _IDENTIFIER.fullmatch(name):
        return False
    return len(cells.cells.distinct()[0]) == len(cells.floats)
