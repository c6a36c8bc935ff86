"""Options that more than one kind of input takes. Each is named as the Python function names it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

DOMAINS = "0..120, 0.. (no upper end), 0..99.99:0.01 (with a step), int, bool or red,green,blue"


def given(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Only the options that the user gave."""
    chosen = {
        name: value for name, value in settings.items() if value not in (None, ()) and value is not False
    }
    if "space" in chosen:
        from facetry.cli.variables import parse_space

        chosen["space"] = parse_space(chosen["space"])
    return chosen


OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)

VAR = click.Option(
    ["--var", "space"],
    multiple=True,
    metavar="NAME=DOMAIN",
    help=f"A variable's values: {DOMAINS}.",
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
IGNORE = click.Option(["--ignore"], multiple=True, metavar="COLUMN", help="Leave this column out.")
SHEET = click.Option(["--sheet"], metavar="NAME", help="The sheet of a workbook (default: the largest).")
DECIMAL = click.Option(
    ["--decimal"], metavar="MARK", help="A table's decimal mark, if it is in doubt: . or ,"
)
