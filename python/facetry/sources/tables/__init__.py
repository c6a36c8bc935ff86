"""Tables from text files, workbooks and data frames, as columns of exact numbers or categories."""

from facetry.sources.tables.columns import Categories, Column, Numbers
from facetry.sources.tables.reading import is_table_file, read_table
from facetry.sources.tables.table import Table, name_rows

__all__ = ["Categories", "Column", "Numbers", "Table", "is_table_file", "name_rows", "read_table"]
