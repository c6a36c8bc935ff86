"""Options that more than one kind of input takes. Each is named as the Python function names it."""

from collections.abc import Sequence
from pathlib import Path

import click

from facetry.cli.variables import FORMS, parse_space
from facetry.space import Space


def _space(_context: click.Context, _option: click.Parameter, declarations: Sequence[str]) -> Space | None:
    return parse_space(declarations) if declarations else None


OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

VAR = click.Option(
    ["--var", "space"],
    multiple=True,
    metavar="NAME=DOMAIN",
    callback=_space,
    help=f"A variable's values: {FORMS}.",
)
TIMEOUT = click.Option(["--timeout"], type=float, metavar="SECONDS", help="Stop with the best rule so far.")
MAX_QUERIES = click.Option(["--max-queries"], type=int, metavar="N", help="Check at most N candidate rules.")
MAX_CALLS = click.Option(["--max-calls"], type=int, metavar="N", help="Ask about at most N points.")
DEGREE = click.Option(["--degree"], type=int, metavar="N", help="Allow products of up to N variables.")
SEED = click.Option(["--seed", "rng"], type=int, metavar="N", help="Seed the random choices (default 0).")
POSITIVE = click.Option(["--positive"], metavar="LABEL", help="The label that counts as true.")
TOLERANCE = click.Option(
    ["--tolerance"], type=float, metavar="SHARE", help="Accept this share of errors for a shorter rule."
)
LABEL = click.Option(["--label"], metavar="COLUMN", help="The column of a table that holds the outcome.")
SHEET = click.Option(["--sheet"], metavar="NAME", help="The sheet of a workbook (default: the largest).")
DECIMAL = click.Option(
    ["--decimal"], metavar="MARK", help="A table's decimal mark, if it is in doubt: . or ,"
)
