"""`facetry test`: how complicated a table's label or a Python function is."""

import json
import math
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

import click
import numpy as np

from facetry import testers
from facetry.cli import options
from facetry.errors import InputError
from facetry.sources.code import declared_space, load_oracle, names_code
from facetry.sources.tables import Column, Table, name_rows, read_table
from facetry.sources.tables.roles import numbers_rows, unusable
from facetry.testers.features import table_features
from facetry.testers.sizes import DEFAULT_CALLS

_TESTS: dict[str, Any] = {
    "leaves": testers.tree_test,
    "intervals": testers.interval_test,
    "units": testers.voting_test,
}
_FOR_TABLES = {
    name: f"--{name.replace('_', '-')}"
    for name in ("label", "ignore", "drop_missing", "sheet", "decimal", "uniform")
}
_FOR_FUNCTIONS = {"space": "--var", "d": "--dimensions", "max_calls": "--max-calls"}
_EXAMPLES = """\b
Examples:
  facetry test loans.csv --label approved --leaves 32
  facetry test pricing.py:approve --var income=0..100_000 --var debt=0..100_000
  facetry test --leaves 1000 --dimensions 5
"""


@click.command(
    "test",
    params=[options.LABEL, options.POSITIVE, options.SHEET, options.DECIMAL, options.VAR, options.SEED],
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
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column of the table out.")
@click.option("--drop-missing", is_flag=True, help="Leave out the rows that lack a value.")
@click.option("--uniform", is_flag=True, help="The table's rows were drawn uniformly from [0, 1)^d.")
@click.option("--format", "form", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
def complexity(target: str | None, form: str, **settings: Any) -> None:
    """Test how complicated TARGET is: a table, or a function as file.py:name.

    With a size, the verdict is no, yes or undecided. Without one, test for structure and bound the leaves
    from below. Without TARGET, estimate the labels that a size takes.
    """
    given = {
        name: value for name, value in settings.items() if value not in (None, ()) and value is not False
    }
    sizes = [name for name in _TESTS if name in given]
    if len(sizes) > 1:
        raise InputError("give only one of --leaves, --intervals and --units")
    if not sizes and "uniform" in given:
        raise InputError("--uniform needs a size, such as --leaves 32")
    if target is None:
        if not sizes:
            raise click.UsageError("Say what to test, as in: facetry test loans.csv --label approved")
        _refuse(given, _FOR_TABLES, "an estimate")
        return _show([_plan(sizes[0], given)], form)
    with redirect_stdout(sys.stderr):
        source = _function(target, sizes, given) if names_code(target) else _table(target, given)
        results = [_TESTS[sizes[0]](*source, **given)] if sizes else _survey(source, given)
    _show(results, form)


def _plan(size: str, given: dict[str, Any]) -> testers.LabelPlan:
    d = len(given["space"]) if "space" in given else given.get("d", 1 if size == "intervals" else 2)
    shares = {name: given[name] for name in ("tolerance", "level") if name in given}
    return testers.labels_needed(given[size], d=d, **shares)


def _function(target: str, sizes: list[str], given: dict[str, Any]) -> tuple[Any, ...]:
    _refuse(given, _FOR_TABLES, "a function")
    oracle = load_oracle(target)
    if "space" in given and "d" in given:
        raise InputError("give --var or --dimensions, not both")
    if "space" not in given and "d" not in given:
        if (space := declared_space(target)) is not None:
            given["space"] = space
        elif sizes != ["intervals"]:
            raise InputError("give each argument's values with --var NAME=DOMAIN, or use --dimensions")
    if sizes:
        click.echo(_plan(sizes[0], given), err=True)
    return (oracle,)


def _table(target: str, given: dict[str, Any]) -> tuple[Any, ...]:
    _refuse(given, _FOR_FUNCTIONS, "a table")
    table = read_table(target, sheet=given.pop("sheet", None), decimal=given.pop("decimal", None))
    if "label" not in given:
        raise InputError(f"name the column to test with --label, as in --label {table.columns[-1].name!r}")
    label = table.column(given.pop("label"))
    skipped = [label, *map(table.column, given.pop("ignore", ()))]
    for note in table.notes:
        click.echo(note, err=True)
    used = _kept([column for column in table.columns if column not in skipped], unusable)
    label, *used = _complete([label, *used], drop=given.pop("drop_missing", False))
    used = _kept(used, lambda column: "only numbers the rows" * numbers_rows(column.name, column.values()))
    if not used:
        raise InputError(f"the table has no column to explain {label.name!r} by")
    outcomes = label.categories()
    return table_features(used), np.array(outcomes.names, dtype=object)[outcomes.codes]


def _kept(columns: list[Column], objection: Callable[[Column], str | None]) -> list[Column]:
    reasons = {column: reason for column in columns if (reason := objection(column))}
    for column, reason in reasons.items():
        click.echo(f"Left out column {column.name!r}, which {reason}.", err=True)
    return [column for column in columns if column not in reasons]


def _complete(columns: list[Column], *, drop: bool) -> tuple[Column, ...]:
    """Dropping rows changes the population that a verdict is about, so it takes the user's word."""
    missing = np.any([column.missing for column in columns], axis=0)
    if missing.all():
        raise InputError("no row has all its values")
    for column in columns:
        if column.missing.any():
            gap = f"column {column.name!r} has no value in {name_rows(column.rows[column.missing])}"
            if not drop:
                raise InputError(f"{gap}; --drop-missing tests the complete rows only")
            click.echo(f"Left out incomplete rows: {gap}.", err=True)
    return Table(tuple(columns)).select(~missing).columns


def _survey(source: tuple[Any, ...], given: dict[str, Any]) -> list[Any]:
    tolerance, calls = given.pop("tolerance", 0.05), given.pop("max_calls", 2 * DEFAULT_CALLS)
    if calls < 2:
        raise InputError(f"--max-calls is {calls}; the two tests need at least 2")
    bound = testers.size_bound(*source, tolerance=tolerance, max_calls=calls // 2, **given)
    return [testers.structure_test(*source, max_calls=calls - calls // 2, **given), bound]


def _refuse(given: dict[str, Any], flags: dict[str, str], noun: str) -> None:
    for name, flag in flags.items():
        if name in given:
            raise InputError(f"{flag} does not apply to {noun}")


def _show(results: list[Any], form: str) -> None:
    if form == "text":
        return click.echo("\n".join(map(str, results)))
    # JSON has no infinity, so a size that nothing reaches is null.
    fields = {
        name: None if value == math.inf else value
        for result in results
        for name, value in asdict(result).items()
    }
    click.echo(json.dumps(fields | {"evidence": " ".join(map(str, results))}))
