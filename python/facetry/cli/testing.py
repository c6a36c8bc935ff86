"""Tests how complicated a table's label or a Python function is."""

import json
import math
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

import click
import numpy as np

from facetry import arguments, testers
from facetry.cli.group import STOPPED
from facetry.errors import InputError
from facetry.oracles.budget import Stop
from facetry.oracles.watchdog import Overdue, watchdog
from facetry.sources.code import declared_space, load_oracle, names_code
from facetry.sources.tables import read_table
from facetry.sources.tables.selection import select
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


def run_tests(target: str | None, form: str, given: dict[str, Any]) -> None:
    """Prints a verdict for a size, a survey without one, or an estimate without a target."""
    timeout = arguments.seconds("timeout", given.pop("timeout", None))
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
    results: list[Any] = []
    try:
        with redirect_stdout(sys.stderr), watchdog(timeout, [run_tests], grace=0):
            remark = _test(target, sizes, given, results)
    except (Overdue, Stop):
        stopped = {"verdict": "undecided"} if sizes else {}
        _show(results, form, f"Undecided: the time limit of {timeout:g} s ran out.", **stopped)
        raise click.exceptions.Exit(STOPPED) from None
    _show(results, form, remark)


def _test(target: str, sizes: list[str], given: dict[str, Any], results: list[Any]) -> str:
    """Adds each result as soon as it is known. Returns what must be said of them all."""
    source, remark = (_function(target, sizes, given), "") if names_code(target) else _table(target, given)
    if sizes:
        results.append(_TESTS[sizes[0]](*source, **given))
        return remark
    tolerance, calls = given.pop("tolerance", 0.05), given.pop("max_calls", 2 * DEFAULT_CALLS)
    if calls < 2:
        raise InputError(f"--max-calls is {calls}; the two tests need at least 2")
    results.append(testers.size_bound(*source, tolerance=tolerance, max_calls=calls // 2, **given))
    results.insert(0, testers.structure_test(*source, max_calls=calls - calls // 2, **given))
    return remark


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


def _table(target: str, given: dict[str, Any]) -> tuple[tuple[Any, ...], str]:
    """Complete rows are a fair sample of the complete rows only, so the results must say so."""
    _refuse(given, _FOR_FUNCTIONS, "a table")
    table = read_table(target, sheet=given.pop("sheet", None), decimal=given.pop("decimal", None))
    if "label" not in given:
        raise InputError(f"name the column to test with --label, as in --label {table.columns[-1].name!r}")
    chosen = select(table, given.pop("label"), None, given.pop("ignore", None))
    if not given.pop("drop_missing", True) and chosen.gaps:
        raise InputError(f"--refuse-missing refuses {chosen.gaps[0]}")
    for note in chosen.notes:
        click.echo(note, err=True)
    features = table_features([cells for name, cells in chosen.values.items() if name not in chosen.counters])
    outcomes = chosen.label.categories()
    remark = f"This holds for rows with no missing value, as {len(features):,} of the {len(table):,} are."
    return (features, np.array(outcomes.names, dtype=object)[outcomes.codes]), remark * bool(chosen.gaps)


def _refuse(given: dict[str, Any], flags: dict[str, str], noun: str) -> None:
    for name, flag in flags.items():
        if name in given:
            raise InputError(f"{flag} does not apply to {noun}")


def _show(results: list[Any], form: str, remark: str = "", **more: str) -> None:
    sentences = list(filter(None, [*map(str, results), remark]))
    if form == "text":
        return click.echo("\n".join(sentences))
    # JSON has no infinity, so a size that nothing reaches is null.
    fields = {
        name: None if value == math.inf else value
        for result in results
        for name, value in asdict(result).items()
    }
    click.echo(json.dumps(fields | more | {"evidence": " ".join(sentences)}))
