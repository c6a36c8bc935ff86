"""How a result is shown and kept."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from facetry.errors import FacetryError
from facetry.learners.result import Result
from facetry.rules import Rule
from facetry.rules.exports import python, smtlib, sql
from facetry.rules.rule import decision_of


def _rule_json(rule: Rule) -> dict[str, Any]:
    return {"text": str(rule), "smtlib": rule.to_smtlib(), "atoms": len(rule.atoms)}


def _json(result: Result) -> str:
    fields = {"status": result.status, "evidence": result.evidence, "queries": asdict(result.queries)}
    rules = {"rules": {str(label): _rule_json(rule) for label, rule in result.rules.items()}}
    return json.dumps(fields | {"rule": _rule_json(result.rule)} | (rules if result.rules else {}))


_WRITERS: dict[str, Callable[[Result], str]] = {
    "text": lambda result: "\n".join(result._lines()),
    "json": _json,
    "smtlib": lambda result: smtlib.script(decision_of(result._labelled)),
    "python": lambda result: python.function(decision_of(result._labelled)),
    "sql": lambda result: sql.condition(decision_of(result._labelled)),
}


def show(result: Result, form: str, save: Path | None, plot: Path | None) -> None:
    """The rule goes to standard output, and the evidence to standard error."""
    try:
        click.echo(_WRITERS[form](result).rstrip("\n").encode(errors="backslashreplace"))
        click.echo(f"{result.status}: {result.evidence}", err=True)
    except FacetryError:
        click.echo(result, err=True)  # a format that fails must not cost the rule
        raise
    finally:
        if save is not None:
            result.save(save)
    if plot is not None:
        from facetry.rules.plots.drawing import write

        write(plot, decision_of(result._labelled), [rule.seen for rule in result._labelled.values()])
