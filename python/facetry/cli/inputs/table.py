"""`facetry learn loans.csv --label approved`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from facetry.cli import options
from facetry.cli.inputs.kind import Input
from facetry.errors import InputError

if TYPE_CHECKING:
    from facetry.learners.result import Result


def _accepts(target: str | None, given: Mapping[str, Any]) -> bool:
    from facetry.sources.tables import is_table_file

    return target is not None and ("label" in given or is_table_file(target))


def _run(target: str, *, label: str | None = None, **given: Any) -> "Result":
    from facetry.sources.tables.fit import fit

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
        options.IGNORE,
        options.SHEET,
        options.DECIMAL,
    ],
    accepts=_accepts,
    run=_run,
)
