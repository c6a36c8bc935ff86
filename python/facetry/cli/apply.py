"""`facetry apply`: its options. `labelling` does the work."""

from pathlib import Path
from typing import Any

import click

from facetry.cli.options import DECIMAL, OUTPUT, SHEET


@click.command(params=[SHEET, DECIMAL], no_args_is_help=True)
@click.argument("rule", type=Path)
@click.argument("table", type=Path)
@click.option("-o", "--output", type=OUTPUT, help="Write to this CSV or TSV file, not to standard output.")
@click.option("--column", "name", default="rule", metavar="NAME", help="Name the new column (default rule).")
@click.option("--keep-going", is_flag=True, help="Leave the label empty where the rule is not known.")
def apply(**settings: Any) -> None:
    """Print TABLE as CSV, with a column for the labels that the saved RULE gives."""
    from facetry.cli.labelling import label_table

    label_table(**settings)
