"""A table: named columns over numbered rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from facetry.errors import InputError
from facetry.sources.tables.columns import Column
from facetry.space.spelling import name_key

MAX_COLUMNS = 16_384
MAX_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """At least one column. `notes` says, in sentences, what the reader skipped or assumed."""

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    #: False if time ran out before the file did.
    whole: bool = True

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def rows(self) -> NDArray[np.intp]:
        """Each row's number: as a spreadsheet shows it for a file, and its position from 0 for a frame."""
        return self.columns[0].rows

    def column(self, name: str) -> Column:
        """The column of this name or, failing that, the only one that differs in case and spacing."""
        found = [column for column in self.columns if column.name == name]
        found = found or [column for column in self.columns if name_key(column.name) == name_key(name)]
        if len(found) == 1:
            return found[0]
        names = ", ".join(repr(column.name[:40]) for column in self.columns[:30])
        more = ", ..." * (len(self.columns) > 30)
        raise InputError(f"the table has no column {name!r}; its header row names {names}{more}")

    def select(self, mask: NDArray[np.bool_]) -> "Table":
        """The rows where the mask is true, under their old numbers."""
        if mask.all():
            return self
        return replace(self, columns=tuple(column.select(mask) for column in self.columns))


def check_size(rows: int, columns: int) -> None:
    """Refuses a table past the limits."""
    if columns > MAX_COLUMNS:
        raise InputError(f"the table has {columns:,} columns; the limit is {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise InputError(f"the table has more than the limit of {MAX_CELLS:,} cells")


def name_rows(rows: Sequence[int] | NDArray[np.intp], most: int = 10) -> str:
    """`row 3`, `rows 3 and 8`, or the first few and a count of the rest."""
    names = [str(row) for row in rows[:most]]
    if len(rows) > most:
        names.append(f"{len(rows) - most:,} more")
    return f"row {names[0]}" if len(names) == 1 else f"rows {', '.join(names[:-1])} and {names[-1]}"
