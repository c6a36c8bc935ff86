"""`facetry learn query.smt2`."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facetry.cli import options
from facetry.cli.inputs.kind import Input
from facetry.errors import InputError

if TYPE_CHECKING:
    from facetry.learners.result import Result


def _accepts(target: str | None, _given: Mapping[str, Any]) -> bool:
    """Tools give their queries all manner of names, so this kind is asked last and takes any."""
    return target is not None


def _run(
    target: str,
    *,
    eliminate: Sequence[str] = (),
    proof: Path | None = None,
    proof_steps: Path | None = None,
    **given: Any,
) -> "Result":
    from facetry.files import replacing
    from facetry.sources.smt import simplify
    from facetry.sources.smt.syntax import MAX_CHARACTERS

    if target == "-" and sys.stdin is None:
        raise InputError("standard input is closed")
    source = sys.stdin.buffer.read(MAX_CHARACTERS + 1) if target == "-" else Path(target)
    names = [
        name.strip() for listed in eliminate for name in ([listed] if "|" in listed else listed.split(","))
    ]
    result = simplify(source, eliminate=names, **given)
    for path, write in (proof, result.obligation), (proof_steps, result.steps):
        if path is not None and result.proof is not None:
            try:
                with replacing(path) as file:
                    file.write(write().encode())
            except InputError as error:
                error.result = result  # type: ignore[attr-defined]
                raise
    return result


FORMULA = Input(
    noun="a formula",
    example="query.smt2",
    options=[
        options.VAR,
        options.TIMEOUT,
        options.MAX_QUERIES,
        options.MAX_CALLS,
        options.DEGREE,
        options.SEED,
        click.Option(
            ["--assume", "assuming"],
            multiple=True,
            metavar="CONDITION",
            help="Simplify a formula only where this holds, as in 'x > 0' or '(> x 0)'.",
        ),
        click.Option(["--eliminate"], multiple=True, metavar="NAMES", help="Project these variables away."),
        click.Option(["--query"], type=int, metavar="N", help="Take the Nth of a script's several queries."),
        click.Option(["--proof"], type=options.OUTPUT, help="Write the proof obligation as SMT-LIB."),
        click.Option(["--proof-steps"], type=options.OUTPUT, help="Write the proof's quantifier-free steps."),
    ],
    accepts=_accepts,
    run=_run,
)
