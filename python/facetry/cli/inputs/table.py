"""`facetry learn loans.csv --label approved`."""

from collections.abc import Mapping
from typing import Any

import click

from facetry.cli import options
from facetry.cli.inputs.kind import Input
from facetry.errors import InputError
from facetry.learners import Result
from facetry.sources.tables import is_table_file
from facetry.sources.tables.fit import fit


def _accepts(target: str | None, given: Mapping[str, Any]) -> bool:
    return target is not None and ("label" in given or is_table_file(target))


def _run(target: str, *, label: str | None = None, **given: Any) -> Result:
    if label is None:
        raise InputError(f"say which column of {target} to explain, with --label COLUMN")
    return fit(target, label, **given)


TABLE = Input(
    noun="a table",
    example="loans.csv --label approved",
    options=[
        options.TIMEOUT,
        options.DEGREE,
        options.SEED,
        options.POSITIVE,
        options.TOLERANCE,
        options.LABEL,
        click.Option(["--column", "columns"], multiple=True, metavar="NAME", help="Use only such columns."),
        click.Option(["--ignore"], multiple=True, metavar="NAME", help="Leave this column out."),
        options.SHEET,
        options.DECIMAL,
    ],
    accepts=_accepts,
    run=_run,
)
