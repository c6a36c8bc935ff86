"""How a result is shown."""

import json
from collections.abc import Callable
from dataclasses import asdict

import click

from facetry.learners import Result
from facetry.rules import Rule


def _smtlib(rule: Rule) -> str:
    return rule.to_smtlib(script=True)


_WRITERS: dict[str, Callable[[Rule], str]] = {
    "text": str,
    "smtlib": _smtlib,
    "python": Rule.to_python,
}
FORMATS = ["json", *_WRITERS]


def show(result: Result, form: str) -> None:
    """The rule goes to standard output, and the evidence to standard error."""
    click.echo(_as_json(result) if form == "json" else _WRITERS[form](result.rule).rstrip("\n"))
    click.echo(f"{result.status}: {result.evidence}", err=True)


def _as_json(result: Result) -> str:
    rule = result.rule
    return json.dumps(
        {
            "status": result.status,
            "evidence": result.evidence,
            "queries": asdict(result.queries),
            "rule": {"text": str(rule), "smtlib": rule.to_smtlib(), "atoms": len(rule.atoms)},
        }
    )
