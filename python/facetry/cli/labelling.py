"""Labels the rows of a table with a saved rule."""

import csv
import io
import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO

import click
import numpy as np
from numpy.typing import NDArray

from facetry.errors import InputError, OutsideSpaceError
from facetry.files import replacing
from facetry.rules import Rule
from facetry.rules.rule import load_rules
from facetry.sources.tables import Column, Table, name_rows, read_table
from facetry.sources.tables.points import read_values, taken

#: What a spreadsheet would run. A lone sign, and a sign before a bare amount, are harmless.
_FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![-\s]*\Z|[$£€]?[\d.,' ]+(?:[eE][-+]?\d+)?[%€]?\Z))")
_SEPARATORS = {".tsv": "\t", ".tab": "\t"}
_BATCH_ROWS = 65_536


def label_table(
    rule: Path, table: Path, output: Path | None, name: str, keep_going: bool, **reading: Any
) -> None:
    """Writes the table with one more column."""
    if output is not None and output.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods"):
        raise InputError(f"--output writes text, so {output} should end in .csv or .tsv")
    if (
        output is not None
        and output.exists()
        and any(p.exists() and output.samefile(p) for p in (rule, table))
    ):
        raise InputError(f"{output} is an input, and would be overwritten")
    rules, read = load_rules(rule), read_table(table, **reading)
    if name in (column.name for column in read.columns):
        raise InputError(f"{table} already has a column {name!r}; name the new one with --column")
    labels = _labels(rules, read, keep_going)
    with nullcontext(sys.stdout.buffer) if output is None else replacing(output) as file:
        marked = _write(
            file, read, name, labels, _SEPARATORS.get(output.suffix.lower() if output else "", ",")
        )
    notes = list(read.notes)
    if (empty := labels == "").any():
        notes.append(f"Left the label empty in {name_rows(read.rows[empty])}, where it is not known.")
    if marked:
        notes.append(f"Put ' before text that a spreadsheet would run as a formula: {marked[0][:40]!r}.")
    for note in notes:
        click.echo(note, err=True)


def _labels(rules: dict[str | None, Rule], table: Table, keep_going: bool) -> NDArray[Any]:
    """Each row's label, as text; empty where it is not known."""
    first = next(iter(rules.values()))
    space, known = first.space, np.ones(len(table), dtype=bool)
    if not space:
        raise InputError("the rule has no variables to read from a table")
    values = {name: read_values(table.column(name), variable) for name, variable in space.items()}
    if keep_going:
        known = np.all([taken(space[name], column) for name, column in values.items()], axis=0)
        if first.assumption is not None:
            known[known.copy()] = first.assumption.predict({n: column[known] for n, column in values.items()})
        values = {name: column[known] for name, column in values.items()}
    names = np.array(["true", "false", ""] if None in rules else [*rules, "", ""], dtype=object)
    try:
        verdicts = [rule.predict(values) for rule in rules.values()]
    except OutsideSpaceError as error:
        raise InputError(
            f"in row {table.rows[error.index]}, {error.reason} (--keep-going leaves such rows unlabelled)"
        ) from None
    chosen: NDArray[np.intp] = np.full(len(table), -1)
    chosen[known] = np.argmax([*verdicts, np.ones_like(verdicts[0])], axis=0)
    return names.take(chosen)


def _write(file: BinaryIO, table: Table, name: str, labels: NDArray[Any], separator: str) -> list[str]:
    """Writes the cells as they were read, and returns those that had to be marked as text."""
    marked: list[str] = []

    def as_text(cells: list[str]) -> list[str]:
        if risky := {cell: f"'{cell}" for cell in dict.fromkeys(cells) if _FORMULA.match(cell)}:
            marked.extend(risky)
            return [risky.get(cell, cell) for cell in cells]
        return cells

    def cells(column: Column) -> list[str]:
        return column.cells.tolist() if column.only_numbers else as_text(column.cells.tolist())

    header = as_text([*(column.name for column in table.columns), name])
    for start in range(0, len(table), _BATCH_ROWS):
        batch = np.zeros(len(table), dtype=bool)
        batch[start : start + _BATCH_ROWS] = True
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        writer.writerows([header] * (not start))
        writer.writerows(
            zip(*map(cells, table.select(batch).columns), as_text(labels[batch].tolist()), strict=True)
        )
        file.write(text.getvalue().encode())
    return marked
