"""Columns that should not be used to explain a label."""

import re

from facetry.sources.tables.columns import Categories, Column, Numbers

#: Text with more values than this, and a new one in most rows, names rows rather than describing them.
FEW_CATEGORIES = 20

_IDENTIFIER = re.compile(r"(.*[ _.-])?(?i:id)|.*[a-z]I[dD]|(?i:index|row|unnamed:? \d+)")


def unusable(column: Column) -> str | None:
    """Why the column cannot describe the rows, if it cannot."""
    present = int((~column.missing).sum())
    if 2 * present < len(column.rows):
        return "is mostly empty" if present else "is empty"
    if column.notation is None and len(column.cells.distinct()[0]) > max(FEW_CATEGORIES, present / 2):
        return "has another text in most rows"
    return None


def numbers_rows(name: str, cells: Numbers | Categories) -> bool:
    """A table sorted by its label would be explained perfectly, and uselessly, by such a column."""
    if isinstance(cells, Categories) or cells.places or not _IDENTIFIER.fullmatch(name):
        return False
    return len(cells.cells.distinct()[0]) == len(cells.floats)
