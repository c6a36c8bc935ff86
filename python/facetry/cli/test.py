"""`facetry test`: its options. `testing` does the work."""

from typing import Any

import click

from facetry.cli import options

_EXAMPLES = """\b
Examples:
  facetry test loans.csv --label approved --leaves 32
  facetry test pricing.py:approve --var income=0..100_000 --var debt=0..100_000
  facetry test --leaves 1000 --dimensions 5
"""


@click.command(
    "test",
    params=[
        options.LABEL,
        options.IGNORE,
        options.POSITIVE,
        options.SHEET,
        options.DECIMAL,
        options.VAR,
        options.SEED,
    ],
    epilog=_EXAMPLES,
    no_args_is_help=True,
)
@click.argument("target", required=False)
@click.option("--leaves", type=int, metavar="N", help="Does a decision tree with N leaves fit?")
@click.option("--intervals", type=int, metavar="N", help="Do N intervals of the one feature fit?")
@click.option("--units", type=int, metavar="N", help="Does a majority vote of N thresholds fit?")
@click.option("--tolerance", type=float, metavar="SHARE", help="Errors that a fit may make (default 0.05).")
@click.option("--level", type=float, metavar="CHANCE", help="The chance of a false verdict (default 0.05).")
@click.option("-d", "--dimensions", "d", type=int, metavar="D", help="The function takes D floats in [0, 1).")
@click.option("--max-calls", type=int, metavar="N", help="Call the function at most N times.")
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop, undecided, after this long.")
@click.option(
    "--drop-missing/--refuse-missing",
    "drop_missing",
    default=None,
    help="Test only the complete rows of a table (default), or refuse one that lacks a value.",
)
@click.option("--uniform", is_flag=True, help="The table's rows were drawn uniformly from [0, 1)^d.")
@click.option("--format", "form", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
def complexity(target: str | None, form: str, drop_missing: bool | None, **settings: Any) -> None:
    """Test how complicated TARGET is: a table, or a function as file.py:name.

    With a size, the verdict is no, yes or undecided. Without one, test for structure and bound the leaves
    from below. Without TARGET, estimate the labels that a size takes.
    """
    from facetry.cli.testing import run_tests

    missing = {} if drop_missing is None else {"drop_missing": drop_missing}
    run_tests(target, form, options.given(settings) | missing)
